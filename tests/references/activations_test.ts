import assert from "node:assert/strict";
import * as reference from "../../references/activations.ts";
import { assertClose } from "../support/assertions.ts";

const FUNCTIONS = {
  ...reference,
  leakyRelu: (x: number) => reference.leakyRelu(x, 2),
  elu: (x: number) => reference.elu(x, 1.5),
};

// −2.875 and −2.75 lie on either side of the point where erfc changes its method.
const POINTS = [-20, -5.5, -2.875, -2.75, -1, -(2 ** -30), 0.5, 3];

// The textbook formulas, evaluated by mpmath 1.3.0 to 400 digits.
// deno-fmt-ignore
const ANSWERS = {
  relu: [0, 0, 0, 0, 0, 0, 0.5, 3],
  leakyRelu: [-40, -11, -5.75, -5.5, -2, -(2 ** -29), 0.5, 3],
  elu: [-1.4999999969082696, -1.4938698428423038, -1.415375790744334, -1.4041082081899385,
    -0.9481808382428365, -1.3969838612726965e-9, 0.5, 3],
  sigmoid: [2.0611536181902037e-9, 0.004070137715896128, 0.053403329799824234, 0.06008665017400762,
    0.2689414213699951, 0.49999999976716936, 0.6224593312018546, 0.9525741268224333],
  silu: [-4.122307236380407e-8, -0.0223857574374287, -0.15353457317449468, -0.16523828797852097,
    -0.2689414213699951, -4.656612870908988e-10, 0.3112296656009273, 2.8577223804672998],
  gelu: [-3.3754509563109673e-261, -5.9276402638802624e-9, -0.00535726804552451,
    -0.007723144073617969, -0.1588080093917233, -4.65661286961712e-10, 0.34571400982514394,
    2.996362607918227],
  geluErf: [-5.507248237212468e-88, -1.0444259356238245e-7, -0.005807895283594755,
    -0.008194348896400031, -0.15865525393145705, -4.65661286961712e-10, 0.34573123063700656,
    2.99595030590511],
};

Deno.test("activation references are accurate relative to their result, tails included", () => {
  for (const [name, apply] of Object.entries(FUNCTIONS)) {
    const want = ANSWERS[name as keyof typeof ANSWERS];
    assertClose(POINTS.map((x) => apply(x)), want, { rtol: 1e-12 }, name);
  }
});

Deno.test("activation references keep NaN, and give their limits at ±∞", () => {
  const limits: Record<string, number[]> = {
    leakyRelu: [-Infinity, Infinity],
    elu: [-1.5, Infinity],
    sigmoid: [0, 1],
  };
  for (const [name, apply] of Object.entries(FUNCTIONS)) {
    const want = [NaN, ...limits[name] ?? [0, Infinity]];
    assertClose([NaN, -Infinity, Infinity].map((x) => apply(x)), want, {}, name);
  }
  assert.ok(reference.leakyRelu(-Infinity, 0) === 0);
  assert.ok(reference.sigmoid(-720) > 0);
});
