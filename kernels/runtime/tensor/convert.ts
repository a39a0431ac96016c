import { bitsOfF32 } from "../../../wgsl/read/values/bits.ts";
import { assertDType, type DType, DTYPES, type HostArray, hostArray } from "./dtype.ts";

function toBfloat16(value: number): number {
  if (Number.isNaN(value)) return 0x7fc0;
  const single = Math.fround(value);
  const bits = bitsOfF32(single);
  // Narrowing to f32 can land on a tie that the original value was not.
  const roundsUpOnTie = single === value
    ? (bits >>> 16) & 1
    : Number(Math.abs(value) > Math.abs(single));
  return (bits + 0x7fff + roundsUpOnTie) >>> 16;
}

/**
 * Converts numbers to a dtype's host array. Floats are rounded to nearest even.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { fromNumbers, toNumbers } from "@kgauge/kgauge";
 *
 * const bits = fromNumbers([1, -2.5], "bf16");
 * assert.deepEqual(bits, Uint16Array.of(0x3f80, 0xc020));
 * assert.deepEqual(toNumbers(bits, "bf16"), Float32Array.of(1, -2.5));
 * ```
 */
export function fromNumbers<D extends DType>(values: ArrayLike<number>, dtype: D): HostArray<D> {
  assertDType("dtype", dtype, DTYPES);
  const data: HostArray = hostArray(dtype, values.length);
  if (data instanceof BigInt64Array) {
    for (let i = 0; i < data.length; i++) data[i] = BigInt(Math.trunc(values[i]));
  } else if (dtype === "bf16") {
    for (let i = 0; i < data.length; i++) data[i] = toBfloat16(values[i]);
  } else if (dtype === "bool") {
    for (let i = 0; i < data.length; i++) data[i] = Number(values[i] !== 0);
  } else {
    data.set(values);
  }
  return data as HostArray<D>;
}

/** A host array's values as numbers: `data` itself where it can be. An i64 past 2⁵³ is rounded. */
export function toNumbers(data: HostArray, dtype: DType): ArrayLike<number> & Iterable<number> {
  if (data instanceof BigInt64Array) return Float64Array.from(data, Number);
  if (dtype !== "bf16") return data;
  const widened = new Uint32Array(data.length);
  for (let i = 0; i < data.length; i++) widened[i] = data[i] << 16;
  return new Float32Array(widened.buffer);
}
