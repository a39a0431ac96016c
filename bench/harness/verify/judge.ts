import { type DType, type HostArray, sizeOf, toNumbers } from "../../../kernels/runtime/mod.ts";
import { bytesOf } from "../../../kernels/runtime/tensor/dtype.ts";
import type { Tolerance } from "../../cases/case.ts";
import { everyHalf } from "../../cases/host_inputs.ts";
import { atolByIndex, type ResolvedTolerance, resolveTolerance } from "../../cases/tolerance.ts";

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

/** Elements that are outside the tolerance. */
export interface Mismatches {
  mismatches: number;
  first?: { index: number; got: number; want: number; unwritten: boolean };
}

/** How an output compares with its answer. Excused elements count nowhere but in `excused`. */
export interface OutputVerdict extends Mismatches {
  /** The mismatches that were excused, by their kind. */
  excused?: Record<string, Mismatches>;
  /** The largest absolute error among finite elements. */
  maxAbs: number;
  /** The largest error in units in the last place, among finite answers from 1e-30 up. */
  maxUlp: number;
  /** The mismatches that still hold the poison. */
  unwritten: number;
  /** The `atol`, or else the `rtol`, at which all would pass. Infinite if there is none. */
  passesAt: { atol: number; rtol: number };
}

/** Whether an element of `width` bytes is still as it was before the launch. */
export function holdsPoison(bytes: Uint8Array, width: number, index: number): boolean {
  for (let at = index * width; at < (index + 1) * width; at++) {
    if (bytes[at] !== POISON) return false;
  }
  return true;
}

/** The spacing of a dtype's values, by the biased exponent of a float64. */
function spacings(dtype: DType): Float64Array {
  const format = FLOAT_FORMATS[dtype];
  return new Float64Array(2048).map((_, biased) =>
    format ? 2 ** (Math.max(biased - 1023, format.minExponent) - format.fraction) : 1
  );
}

function largestFinite(dtype: DType): number {
  const format = FLOAT_FORMATS[dtype];
  return format ? (2 - 2 ** -format.fraction) * 2 ** (1 - format.minExponent) : Infinity;
}

/** A run of elements, widened to one array type, on which loops are several times faster. */
interface WidenedBlock {
  got: Float64Array;
  want: Float64Array;
  /** The bits of `want`. */
  wantWords: Uint32Array;
  /** See `spacings`. */
  spacing: Float64Array;
}

const halfValues: Partial<Record<DType, Float64Array>> = {};

function widen(data: HostArray, dtype: DType, target: Float64Array): void {
  if (sizeOf(dtype) !== 2 || data.length < BLOCK) return target.set(toNumbers(data, dtype));
  const values = halfValues[dtype] ??= new Float64Array(toNumbers(everyHalf(dtype), dtype));
  const bits = new Uint16Array(data.buffer, data.byteOffset, data.length);
  for (let i = 0; i < bits.length; i++) target[i] = values[bits[i]];
}

/**
 * Skips the elements that are within the tolerance, and no worse than the worst so far. Nearly all
 * of judging is this loop, so it has no unpredictable branch.
 */
function nextOfNote(
  { got, want, wantWords, spacing }: WidenedBlock,
  from: number,
  end: number,
  { atol, rtol, ulps }: ResolvedTolerance,
  maxAbs: number,
  maxUlp: number,
): number {
  for (let i = from; i < end; i++) {
    const error = Math.abs(got[i] - want[i]);
    const ulp = spacing[(wantWords[2 * i + 1] >>> 20) & 0x7ff];
    const isPlain = error <= maxAbs && error <= maxUlp * ulp &&
      error <= atol + rtol * Math.abs(want[i]) + ulps * ulp;
    if (!isPlain) return i;
  }
  return end;
}

/**
 * Compares every element with its answer. NaN matches NaN; an answer beyond the dtype's range
 * matches the infinity of its sign. If a mismatch was written, `excuse` may name its kind, or
 * accept it with `true`. With `repeats`, the answers start again where they end.
 */
export function judge(
  got: HostArray,
  dtype: DType,
  want: ArrayLike<number>,
  tolerance?: Tolerance,
  excuse?: (index: number, got: number, want: number) => string | boolean | undefined,
  repeats = false,
): OutputVerdict {
  if (got.length !== want.length && !(repeats && want.length > 0)) {
    throw new RangeError(`the reference gave ${want.length} values for ${got.length} elements`);
  }
  const answers = ArrayBuffer.isView(want) ? want as Float64Array : Float64Array.from(want);
  const resolved = resolveTolerance(tolerance, answers);
  const { atol, rtol, ulps } = resolved;
  const atolAt = atolByIndex(tolerance, answers);
  const passesAt = { atol, rtol };
  const [spacing, largest, width] = [spacings(dtype), largestFinite(dtype), sizeOf(dtype)];
  const bytes = bytesOf(got);
  const isPoison = (index: number): boolean => holdsPoison(bytes, width, index);
  const excused: Record<string, Mismatches> = {};
  const isExcused = (index: number, got: number, want: number): boolean => {
    const kind = excuse && !isPoison(index) && excuse(index, got, want);
    if (typeof kind !== "string" || !kind) return Boolean(kind);
    excused[kind] ??= { mismatches: 0, first: { index, got, want, unwritten: false } };
    excused[kind].mismatches++;
    return true;
  };

  const [actuals, wanted] = [0, 1].map(() => new Float64Array(Math.min(BLOCK, got.length)));
  const block = { got: actuals, want: wanted, wantWords: new Uint32Array(wanted.buffer), spacing };
  let first: OutputVerdict["first"];
  let mismatches = 0;
  let unwritten = 0;
  let maxAbs = 0;
  let maxUlp = 0;
  for (let start = 0, count = 0; start < got.length; start += count) {
    const from = start % answers.length;
    count = Math.min(BLOCK, got.length - start, answers.length - from);
    widen(got.subarray(start, start + count), dtype, actuals);
    wanted.set(answers.subarray(from, from + count));
    for (let i = 0; i < count; i++) {
      i = nextOfNote(block, i, count, resolved, maxAbs, maxUlp);
      if (i === count) break;
      const actual = actuals[i];
      const answer = wanted[i];
      if (actual === answer) continue;
      const error = Math.abs(actual - answer);
      if (error < Infinity) {
        const ulp = spacing[(block.wantWords[2 * i + 1] >>> 20) & 0x7ff];
        const isClose = error <= atolAt(from + i) + rtol * Math.abs(answer) + ulps * ulp;
        if (!isClose && isExcused(start + i, actual, answer)) continue;
        if (error > maxAbs) maxAbs = error;
        if (error > maxUlp * ulp && Math.abs(answer) >= SMALLEST_MEASURED) maxUlp = error / ulp;
        if (isClose) continue;
        const excess = error - ulps * ulp;
        passesAt.atol = Math.max(passesAt.atol, excess - rtol * Math.abs(answer));
        passesAt.rtol = Math.max(passesAt.rtol, (excess - atol) / Math.abs(answer));
      } else {
        const agrees = Number.isNaN(answer)
          ? Number.isNaN(actual)
          : Math.abs(answer) > largest && actual === answer * Infinity;
        if (agrees || isExcused(start + i, actual, answer)) continue;
        passesAt.atol = passesAt.rtol = Infinity;
      }
      mismatches++;
      if (isPoison(start + i)) unwritten++;
      first ??= { index: start + i, got: actual, want: answer, unwritten: isPoison(start + i) };
    }
  }
  return { mismatches, unwritten, first, maxAbs, maxUlp, passesAt, ...excuse && { excused } };
}

/** The elements whose bits differ between two arrays of one dtype and length. */
export function differences(got: HostArray, want: HostArray, dtype: DType): Mismatches {
  const [left, right, width] = [bytesOf(got), bytesOf(want), sizeOf(dtype)];
  const found: Mismatches = { mismatches: 0 };
  for (let byte = 0; byte < left.length; byte++) {
    if (left[byte] === right[byte]) continue;
    const index = Math.floor(byte / width);
    const at = (data: HostArray): number => toNumbers(data.subarray(index, index + 1), dtype)[0];
    found.mismatches++;
    found.first ??= { index, got: at(got), want: at(want), unwritten: false };
    byte = (index + 1) * width - 1;
  }
  return found;
}
