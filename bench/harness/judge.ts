import { bytesOf } from "../../kernels/runtime/dtype.ts";
import { type DType, type HostArray, sizeOf, toNumbers } from "../../kernels/runtime/mod.ts";
import type { Tolerance } from "./case.ts";

/**
 * Outputs start as this byte: a huge number in every dtype, and neither true nor false. It is not
 * a NaN, which would pass for the answer wherever that is NaN.
 */
export const POISON = 0x7b;

/** Smaller f32 and bf16 results may be flushed, so their error in ULP says nothing. */
const SMALLEST_MEASURED = 1e-30;

const BLOCK = 1 << 14;

const FLOAT_FORMATS: Partial<Record<DType, { fraction: number; minExponent: number }>> = {
  f16: { fraction: 10, minExponent: -14 },
  bf16: { fraction: 7, minExponent: -126 },
  f32: { fraction: 23, minExponent: -126 },
  f64: { fraction: 52, minExponent: -1022 },
};

/** How an output compares with its answer. */
export interface Verdict {
  /** The number of elements outside the tolerance. */
  mismatches: number;
  /** The first of them. */
  first?: { index: number; got: number; want: number; unwritten: boolean };
  /** The largest absolute error among finite elements. */
  maxAbs: number;
  /** The largest error in units in the last place, among finite answers from 1e-30 up. */
  maxUlp: number;
}

/** The spacing of a dtype's values, by the biased exponent of a float64. */
function spacings(dtype: DType): Float64Array {
  const format = FLOAT_FORMATS[dtype];
  return Float64Array.from(
    { length: 2048 },
    (_, biased) =>
      format ? 2 ** (Math.max(biased - 1023, format.minExponent) - format.fraction) : 1,
  );
}

function largestFinite(dtype: DType): number {
  const format = FLOAT_FORMATS[dtype];
  return format ? (2 - 2 ** -format.fraction) * 2 ** (1 - format.minExponent) : Infinity;
}

/**
 * Compares every element with its answer. NaN matches NaN; an answer beyond the dtype's range
 * matches the infinity of its sign.
 */
export function judge(
  got: HostArray,
  dtype: DType,
  want: ArrayLike<number>,
  { atol = 0, rtol = 0, ulps = 0 }: Tolerance = {},
): Verdict {
  if (got.length !== want.length) {
    throw new RangeError(`the reference gave ${want.length} values for ${got.length} elements`);
  }
  const answers = want instanceof Float64Array || want instanceof Uint8Array
    ? want
    : Float64Array.from(want);
  const [spacing, largest, width] = [spacings(dtype), largestFinite(dtype), sizeOf(dtype)];
  const isPoison = (index: number): boolean =>
    bytesOf(got).subarray(index * width, (index + 1) * width).every((byte) => byte === POISON);

  // Widening a block at a time keeps the loop on one array type, which is several times faster.
  const [actuals, wanted] = [new Float64Array(BLOCK), new Float64Array(BLOCK)];
  const wantedWords = new Uint32Array(wanted.buffer);
  let first: Verdict["first"];
  let mismatches = 0;
  let maxAbs = 0;
  let maxUlp = 0;
  for (let start = 0; start < got.length; start += BLOCK) {
    const count = Math.min(BLOCK, got.length - start);
    actuals.set(toNumbers(got.subarray(start, start + count), dtype));
    wanted.set(answers.subarray(start, start + count));
    for (let i = 0; i < count; i++) {
      const actual = actuals[i];
      const answer = wanted[i];
      if (actual === answer) continue;
      const error = Math.abs(actual - answer);
      if (error < Infinity) {
        const ulp = spacing[(wantedWords[2 * i + 1] >>> 20) & 0x7ff];
        if (error > maxAbs) maxAbs = error;
        if (error > maxUlp * ulp && Math.abs(answer) >= SMALLEST_MEASURED) maxUlp = error / ulp;
        if (error <= atol + rtol * Math.abs(answer) + ulps * ulp) continue;
      } else if (Number.isNaN(answer)) {
        if (Number.isNaN(actual)) continue;
      } else if (Math.abs(answer) > largest && actual === answer * Infinity) continue;
      mismatches++;
      first ??= { index: start + i, got: actual, want: answer, unwritten: isPoison(start + i) };
    }
  }
  return { mismatches, first, maxAbs, maxUlp };
}
