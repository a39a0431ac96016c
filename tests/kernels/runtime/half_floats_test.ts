import assert from "node:assert/strict";
import { fromNumbers, type Gpu, toNumbers } from "../../../kernels/mod.ts";
import { halfFloatSnippet } from "../../../kernels/runtime/program/compose.ts";
import { gpuTest } from "../../support/gpu.ts";
import { series } from "../../support/layouts.ts";
import { planOf } from "./support.ts";

type Half = "f16" | "bf16";

const FORMATS = {
  f16: { fraction: 10, bias: 15, infinity: 0x7c00 },
  bf16: { fraction: 7, bias: 127, infinity: 0x7f80 },
};

/** The value that a magnitude's bits would have if the exponent never ran out. */
function magnitudeOf(bits: number, dtype: Half) {
  const { fraction, bias } = FORMATS[dtype];
  const [exponent, mantissa] = [bits >> fraction, bits % 2 ** fraction / 2 ** fraction];
  return exponent === 0 ? mantissa * 2 ** (1 - bias) : (1 + mantissa) * 2 ** (exponent - bias);
}

function valueOf(bits: number, dtype: Half) {
  const [magnitude, { infinity }] = [bits & 0x7fff, FORMATS[dtype]];
  if (magnitude > infinity) return NaN;
  return (bits >> 15 ? -1 : 1) *
    (magnitude === infinity ? Infinity : magnitudeOf(magnitude, dtype));
}

/** For both signs: every value, every tie, the f32 on each side of it, and the extremes. */
function roundings(dtype: Half) {
  const { infinity } = FORMATS[dtype];
  const bitsOf = (value: number) => new Uint32Array(Float32Array.of(value).buffer)[0];
  const pairs = series(infinity).flatMap((low) => {
    const tie = bitsOf((magnitudeOf(low, dtype) + magnitudeOf(low + 1, dtype)) / 2);
    const exact = bitsOf(magnitudeOf(low, dtype));
    return [[exact, low], [tie - 1, low], [tie, low + low % 2], [tie + 1, low + 1]];
  });
  pairs.push([1, 0], [0x7f7fffff, infinity], [0x7f800000, infinity]);
  pairs.push([0x7fc00000, 0x7fff], [0x7fffffff, 0x7fff]);
  const signed = pairs.flatMap(([from, to]) => [[from, to], [from + 2 ** 31, to + 0x8000]]);
  return {
    singles: Uint32Array.from(signed, ([from]) => from),
    want: signed.map(([, to]) => valueOf(to, dtype)),
  };
}

function assertSame(got: ArrayLike<number>, want: number[], inputs: ArrayLike<number>) {
  const at = want.findIndex((value, index) => !Object.is(value, got[index]));
  assert.equal(at, -1, `0x${inputs[at]?.toString(16)} gave ${got[at]}, not ${want[at]}`);
}

async function assertConverts(gpu: Gpu, dtype: Half) {
  const library = halfFloatSnippet(gpu, dtype);
  const mapped = async (words: Uint32Array, body: string) => {
    const [x, y] = [gpu.tensor(words), gpu.zeros([2 * words.length], "u32")];
    planOf(gpu, [x, y], body, { library }).run({ x, y });
    return await y.read();
  };
  const halves = Uint16Array.from(series(65536).flatMap((bits) => [bits, 65535 - bits]));
  const widened = await mapped(
    new Uint32Array(halves.buffer),
    "let pair = bitcast<vec2u>(widen_pair(x[i])); y[2u * i] = pair.x; y[2u * i + 1u] = pair.y;",
  );
  assertSame(
    new Float32Array(widened.buffer),
    Array.from(halves, (it) => valueOf(it, dtype)),
    halves,
  );

  const { singles, want } = roundings(dtype);
  const narrowed = await mapped(
    singles,
    "y[i] = narrow_pair(bitcast<vec2f>(vec2u(x[i], x[i ^ 1u])));",
  );
  const half = (shift: number) =>
    Array.from(narrowed, (it) => valueOf(it >>> shift & 0xffff, dtype));
  assertSame(half(0), want, singles);
  assertSame(half(16), want.map((_, index) => want[index ^ 1]), singles);
}

for (const dtype of ["f16", "bf16"] as const) {
  gpuTest(
    `${dtype}: the portable WGSL widens every value and rounds at every tie`,
    (gpu) => assertConverts(gpu, dtype),
    { without: ["f16", "f16-rounding"] },
  );

  Deno.test(`${dtype}: the host widens every value and rounds at every tie`, () => {
    const { singles, want } = roundings(dtype);
    const rounded = fromNumbers(new Float32Array(singles.buffer), dtype);
    assertSame(toNumbers(rounded, dtype), want, singles);
  });
}

gpuTest("f16: the device's own conversions do the same", (gpu) => {
  // Mesa's software driver rounds as NVIDIA's does, so the native path is tested there too.
  if (/llvmpipe/.test(gpu.info.name)) (gpu.features as Set<string>).add("f16-rounding");
  return assertConverts(gpu, "f16");
});

Deno.test("bf16: a float64 just past a tie is rounded once, not twice", () => {
  const tie = 1 + 2 ** -8;
  const values = [tie, tie + 2 ** -40, tie + 2 ** -7 - 2 ** -40, -tie - 2 ** -40, 1e39];
  assert.deepEqual([...fromNumbers(values, "bf16")], [0x3f80, 0x3f81, 0x3f81, 0xbf81, 0x7f80]);
});

Deno.test("integers and booleans convert by value", () => {
  assert.deepEqual(fromNumbers([2 ** 40, -2.9], "i64"), BigInt64Array.of(1099511627776n, -2n));
  assert.deepEqual(fromNumbers([0, 256, -0.5], "bool"), Uint8Array.of(0, 1, 1));
  assert.deepEqual([...toNumbers(BigInt64Array.of(-5n), "i64")], [-5]);
});
