import assert from "node:assert/strict";
import type { Tolerance } from "../../../bench/cases/case.ts";
import { differences, judge } from "../../../bench/harness/verify/judge.ts";
import { resolveTolerance } from "../../../bench/cases/tolerance.ts";
import { type DType, fromNumbers } from "../../../kernels/mod.ts";

Deno.test("judge: what passes and what does not", () => {
  const loose = { atol: 1e300, rtol: 1 };
  const rulings: [DType, got: number, want: number, Tolerance, passes: boolean][] = [
    ["f32", 1, 1 + 2 ** -40, {}, false],
    ["f32", -0, 0, {}, true],
    ["f32", 9.25, 8, { atol: 0.25, rtol: 0.125 }, true],
    ["f32", 9.5, 8, { atol: 0.25, rtol: 0.125 }, false],
    ["f32", 0, 1e-9, { rtol: 1e-4 }, false],
    ["f16", 1025, 1024, { ulps: 1 }, true],
    ["f16", 1026, 1024, { ulps: 1 }, false],
    ["f16", 2 ** -24, 0, { ulps: 1 }, true],
    ["f16", 2 ** -23, 0, { ulps: 1 }, false],
    ["bf16", 129, 128, { ulps: 1 }, true],
    ["bf16", 130, 128, { ulps: 1 }, false],
    ["f32", NaN, NaN, {}, true],
    ["f32", NaN, 1, loose, false],
    ["f32", 1, NaN, loose, false],
    ["f32", Infinity, 1, loose, false],
    ["f32", 3e38, Infinity, loose, false],
    ["f16", Infinity, 1e5, {}, true],
    ["f16", -Infinity, 1e5, {}, false],
    ["f16", Infinity, 65504, { ulps: 1 }, false],
    ["u8", 2, 1, {}, false],
  ];
  for (const [dtype, got, want, tolerance, passes] of rulings) {
    const { mismatches } = judge(fromNumbers([got], dtype), dtype, [want], tolerance);
    assert.equal(mismatches === 0, passes, `${dtype} ${got} for ${want}`);
  }
});

Deno.test("judge counts every miss, and gives the first and the worst", () => {
  const got = new Float32Array(40_000).fill(1);
  [got[20_000], got[39_999]] = [1.5, 3];
  assert.deepEqual(judge(got, "f32", new Float64Array(40_000).fill(1)), {
    mismatches: 2,
    first: { index: 20_000, got: 1.5, want: 1, unwritten: false },
    maxAbs: 2,
    maxUlp: 2 ** 24,
    unwritten: 0,
    passesAt: { atol: 2, rtol: 2 },
  });
  assert.throws(() => judge(got, "f32", [1]), /gave 1 values for 40000/);
});

Deno.test("differences counts elements by their bits", () => {
  const { mismatches, first } = differences(
    Float32Array.of(1, -0, 0.1),
    Float32Array.of(1, 0, 7),
    "f32",
  );
  assert.deepEqual([mismatches, first!.index], [2, 1]);
});

Deno.test("a scaled tolerance follows the answers' size, and ignores outliers and zeros", () => {
  const tiny = Float64Array.from({ length: 5000 }, (_, at) => at % 2 ? 0 : 1e-6 * Math.sin(at + 1));
  tiny.set([1e9, Infinity, NaN], 100);
  const { atol } = resolveTolerance({ scaled: 1e-3 }, tiny);
  assert.ok(atol > 0.85e-9 && atol < 1e-9, `${atol}`);
  for (const got of [new Float32Array(5000), Float32Array.from(tiny, (value) => -value)]) {
    assert.ok(judge(got, "f32", tiny, { scaled: 1e-3 }).mismatches > 2400);
  }
  assert.equal(
    resolveTolerance({ atol: 1, scaled: 0.5 }, new Float64Array(9999).with(77, -4)).atol,
    3,
  );
  assert.equal(resolveTolerance({ scaled: 0.5, scaledUpTo: 1 }, [100]).atol, 1);
  for (const answers of [[], [0, NaN]]) {
    assert.equal(resolveTolerance({ scaled: 1 }, answers).atol, 0);
  }
});
