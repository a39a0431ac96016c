import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromNumbers } from "../../../kernels/runtime/mod.ts";
import {
  arithmetic,
  F16,
  F32,
  MATHS,
  sum,
  twiceAndOne,
} from "../../../references/probes/floats.ts";
import {
  integers32,
  integers64,
  packedDots,
  unsignedRemainder,
} from "../../../references/probes/integers.ts";
import { decode, encode, SMALL_FLOATS } from "../../../references/probes/small_floats.ts";
import { admits, ANYTHING } from "../../../references/probes/want.ts";

const { e4m3, e5m2, e4m3fnuz, e5m2fnuz, f16, bf16 } = SMALL_FLOATS;

Deno.test("8-bit floats have their published ranges and special codes", () => {
  const landmarks = [
    [e4m3, { 0x01: 2 ** -9, 0x38: 1, 0x7e: 448, 0x7f: NaN, 0x80: -0, 0xfe: -448 }],
    [e5m2, { 0x01: 2 ** -16, 0x3c: 1, 0x7b: 57344, 0x7c: Infinity, 0x7d: NaN, 0xfc: -Infinity }],
    [e4m3fnuz, { 0x01: 2 ** -10, 0x40: 1, 0x7f: 240, 0x80: NaN, 0xff: -240 }],
    [e5m2fnuz, { 0x01: 2 ** -17, 0x40: 1, 0x7f: 57344, 0x80: NaN }],
  ] as const;
  for (const [format, values] of landmarks) {
    for (const [code, value] of Object.entries(values)) assert.equal(decode(format, +code), value);
  }
});

Deno.test("encoding rounds ties to even, and overflows to infinity or NaN", () => {
  assert.deepEqual([1.0625, 1.1875, 464, 465].map((it) => encode(e4m3, it)), [56, 58, 0x7e, 0x7f]);
  assert.deepEqual([61439, -61440].map((it) => encode(e5m2, it)), [0x7b, 0xfc]);
  assert.deepEqual([-0, -1e-9, 248].map((it) => encode(e4m3fnuz, it)), [0, 0, 0x80]);
});

Deno.test("f16 and bf16 agree with independent conversions", () => {
  const halves = new Float16Array(Uint16Array.from({ length: 2 ** 16 }, (_, code) => code).buffer);
  halves.forEach((value, code) => assert.equal(decode(f16, code), value));
  const agree = fc.property(fc.float({ noNaN: true }), (value) => {
    assert.equal(decode(f16, encode(f16, value)), Math.f16round(value));
    assert.equal(encode(bf16, value), fromNumbers([value], "bf16")[0]);
  });
  fc.assert(agree, { seed: 1, numRuns: 2000 });
});

Deno.test("a sum may round either way, and no further", () => {
  const allowed = (b: number) =>
    [1 - 2 ** -24, 1, 1 + 2 ** -23, 1 + 2 ** -22].map((got) => admits(sum(F32, 1, b), got));
  assert.deepEqual(allowed(0), [false, true, false, false]);
  assert.deepEqual(allowed(2 ** -100), [false, true, true, false]);
  assert.deepEqual(allowed(-(2 ** -100)), [true, true, false, false]);
});

Deno.test("a subnormal may be flushed, and an overflow is open", () => {
  const { product } = arithmetic(F16, 2 ** -10, 2 ** -10, 0);
  assert.deepEqual([0, 2 ** -20, 2 ** -19].map((it) => admits(product, it)), [true, true, false]);
  assert.equal(arithmetic(F16, 300, 300, 0).product, ANYTHING);
});

Deno.test("fused, unfused and approximate f32 arithmetic are all allowed", () => {
  const operand = fc.float({ noNaN: true }).filter((it) => Math.abs(Math.log2(Math.abs(it))) < 60);
  const { fround } = Math;
  const allowed = fc.property(operand, operand, operand, (a, b, c) => {
    const { multiply_add, quotient } = arithmetic(F32, a, b, c);
    assert(admits(multiply_add, fround(a * b + c)));
    assert(admits(multiply_add, fround(fround(a * b) + c)));
    assert(admits(quotient, fround(a * fround(1 / b))));
    assert(!admits(quotient, a / b * (1 + 2 ** -21)));
  });
  fc.assert(allowed, { seed: 1, numRuns: 500 });
});

Deno.test("each maths function has WGSL's bound", () => {
  const step = 2 ** -23;
  // The true result's two neighbours, and the error that is allowed beyond them.
  const bounds = [
    ["sin", 0, 0, 0, 2 ** -11],
    ["cos", 0, 1, 1, 2 ** -11],
    ["exp", 1, 2.7182817459106445, 2.7182819843292236, 5 * 2 * step],
    ["log", 1, 0, 0, 2 ** -21],
    ["log", 4, 1.3862942457199097, 1.3862943649291992, 3 * step],
    ["reciprocal", 0.75, 1.3333332538604736, 1.3333333730697632, 2.5 * step],
    ["inverse-sqrt", 0.64, 1.25, 1.25, 2 * step],
    // Its true results are the reciprocals of all that inverseSqrt may give.
    ["sqrt", 2.25, 1.5 - 3 * step, 1.5 + 4 * step, 2.5 * step],
  ] as const;
  for (const [name, x, below, above, error] of bounds) {
    const allowed = [-1.01, -0.99, 0.99, 1.01].map((it) =>
      admits(MATHS[name](x), (it < 0 ? below : above) + it * error)
    );
    assert.deepEqual(allowed, [false, true, true, false], name);
  }
});

Deno.test("2i + 1 is rounded from 2²³ up", () => {
  assert(admits(twiceAndOne(5), 11.0005) && !admits(twiceAndOne(5), 11.002));
  assert(admits(twiceAndOne(2 ** 23), 2 ** 24) && !admits(twiceAndOne(2 ** 23), 2 ** 24 + 4));
});

Deno.test("integers follow WGSL at the edges", () => {
  const answers = (a: number, b: number) => integers32({ a, b, shift: 4, count: 4 });
  const divisions = [[-77, 5], [77, -5], [9, 0], [-(2 ** 31), -1]]
    .map(([a, b]) => answers(a, b)).map(({ quotient, remainder }) => [quotient, remainder]);
  assert.deepEqual(divisions, [[-15, -2], [-15, 2], [9, 0], [-(2 ** 31), 0]]);
  const { unsigned_remainder, field, signed_field, inserted, ones } = answers(-77, 5);
  assert.deepEqual([unsigned_remainder, field, signed_field, ones], [4, 0xb, -5, 29]);
  assert.equal(inserted, 0xffffff53);
  assert.equal(integers64({ a: 2n ** 62n, b: 2n, shift: 0, count: 0 }).product, -(2n ** 63n));
  assert.deepEqual(packedDots(0xff02, 0x0304, 8), { signed_sum: 5, unsigned_sum: 773 });
});

Deno.test("ULP count from the true result's neighbours, and no further", () => {
  // An H100's answer, 3.1 ULP from the true logarithm and 3 from its neighbour.
  const [want, got] = [MATHS.log(0.3883430063724518), -0.9458661079406738];
  assert.deepEqual([got, got + 2 ** -24].map((it) => admits(want, it)), [true, false]);
  assert.deepEqual([7, 8].map((steps) => admits(want, got - steps * 2 ** -24)), [true, false]);
});

Deno.test("the known fault of a signed remainder gives what an H100 did", () => {
  const seen = [[-77, 5, 4], [77, -5, 77], [-77, -1, -77], [-77, 0, 0], [-5, -77, 72], [
    -(2 ** 31),
    -1,
    0,
  ]];
  for (const [a, b, got] of seen) {
    assert.equal(unsignedRemainder(32, BigInt(a), BigInt(b)), BigInt(got));
  }
});
