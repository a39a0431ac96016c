import assert from "node:assert/strict";
import * as fc from "fast-check";
import { InputError } from "../../../kernels/mod.ts";
import { evaluate } from "../../../wgsl/read/template/expression.ts";

function lookup(name: string) {
  if (name === "x") return { shape: [3, 50] };
  if (name === "numel") return 150;
  throw new InputError(`${name} is unknown`);
}

Deno.test("flags' expressions have the usual precedence and real division", () => {
  const expected = {
    "1 + 2 * 3 - 4 - 1": [2],
    "numel/4, numel//4, numel%4, cdiv(numel, 4)": [37.5, 37, 2, 38],
    "-2**2, 2**-1, 2*3**2, 1<<2+1": [-4, 0.5, 18, 8],
    "x.shape, x.shape[-1], x.shape[2-2]": [3, 50, 50, 3],
    "1e-5, .5, 0x1f, 64u, 1.5f, true": [1e-5, 0.5, 31, 64, 1.5, 1],
    "max(1, min(9, 7), 3), 1/sqrt(4), [1, 2]": [7, 0.5, 1, 2],
  };
  for (const [text, values] of Object.entries(expected)) {
    assert.deepEqual(evaluate(text, lookup), values, text);
  }
});

Deno.test("conditions are 1 or 0, and #if divides as integers do", () => {
  assert.deepEqual(evaluate("2 < 3 && 4 >= 5, !0 || 1/0, 6 & 3 == 2, 1 != 1", lookup), [
    0,
    1,
    1,
    0,
  ]);
  assert.deepEqual(evaluate("7 / 2u * 2, vec3<u32>(8, 4, 1).y", lookup, true), [6, 4]);
});

Deno.test("anything else is an input error", () => {
  const faulty = [
    "",
    "1 +",
    "(1",
    "1 2",
    "1/0",
    "x",
    "x.shape[2]",
    "x.constructor",
    "x.shape.length",
  ]
    .concat(
      "Deno.exit(1)",
      "toString(1)",
      "ceil(1, 2)",
      "(".repeat(5000),
      "1e999",
      "9".repeat(400),
    );
  for (const text of faulty) assert.throws(() => evaluate(text, lookup), InputError, text);

  const parts = fc.constantFrom(
    ..."x . shape numel ( ) [ ] , + - * / < 0 2 1.5 min vec2 u32".split(" "),
  );
  fc.assert(
    fc.property(fc.array(parts), (tokens) => {
      try {
        return evaluate(tokens.join(" "), lookup).every(Number.isFinite);
      } catch (error) {
        return error instanceof InputError;
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
