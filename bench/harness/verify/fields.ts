// An output of structs is compared field by field, each by its own type.

import {
  bytesOf,
  type DType,
  fromNumbers,
  type HostArray,
  hostArray,
  isFloat,
  sizeOf,
  toNumbers,
} from "../../../kernels/runtime/mod.ts";
import type { Output, StructLayout, Tolerance } from "../../cases/case.ts";

/** Values of one type within an output, and their answers. */
export interface OutputPart {
  /** Follows the output's name, such as `.tag`. */
  suffix: string;
  dtype: DType;
  tolerance?: Tolerance;
  got: HostArray;
  want: ArrayLike<number>;
  /** The index in the output of the element that holds a value. */
  indexOf(position: number): number;
}

/** Where each value of a field lies, in bytes. */
function offsetsOf(
  { stride }: StructLayout,
  offsets: readonly number[],
  bytes: number,
): Uint32Array {
  const { length } = offsets;
  return new Uint32Array(bytes / stride * length)
    .map((_, at) => Math.floor(at / length) * stride + offsets[at % length]);
}

function gathered(data: HostArray, offsets: Uint32Array, dtype: DType): HostArray {
  const [bytes, width, values] = [bytesOf(data), sizeOf(dtype), hostArray(dtype, offsets.length)];
  const target = bytesOf(values);
  for (let at = 0; at < target.length; at++) {
    target[at] = bytes[offsets[Math.floor(at / width)] + at % width];
  }
  return values;
}

/**
 * A function or a file may give a field of another type as numbers, or as bits that are read in the
 * output's dtype. An integer's bits are no whole number, and a float's are a very large one.
 */
function areNumbers(values: Float64Array, field: DType, output: DType): boolean {
  if (sizeOf(field) !== sizeOf(output) || isFloat(field) === isFloat(output)) {
    return false;
  }
  const areWhole = values.every(Number.isInteger);
  return isFloat(output) ? areWhole : !areWhole || values.every((it) => Math.abs(it) < 2 ** 23);
}

/** The parts in which an output is compared: its fields, or else the whole of it. */
export function partsOf(output: Output, got: HostArray, want: ArrayLike<number>): OutputPart[] {
  const { dtype, tolerance, struct } = output;
  if (!struct) return [{ suffix: "", dtype, tolerance, got, want, indexOf: (index) => index }];
  const bits = fromNumbers(want, dtype);
  return struct.fields.map((field) => {
    const offsets = offsetsOf(struct, field.offsets, got.byteLength);
    const indexOf = (position: number): number => Math.floor(offsets[position] / sizeOf(dtype));
    const numbers = Float64Array.from(offsets, (_, position) => want[indexOf(position)]);
    const isNumeric = field.dtype === dtype ||
      !struct.answersAreBits && areNumbers(numbers, field.dtype, dtype);
    return {
      ...field,
      got: gathered(got, offsets, field.dtype),
      want: isNumeric ? numbers : toNumbers(gathered(bits, offsets, field.dtype), field.dtype),
      indexOf,
    };
  });
}

/** An output with zeros for the padding of its structs, which a shader need not write. */
export function withoutPadding({ dtype, struct }: Output, data: HostArray): HostArray {
  if (!struct) return data;
  const isField = new Uint8Array(struct.stride);
  for (const { dtype, offsets } of struct.fields) {
    for (const offset of offsets) isField.fill(1, offset, offset + sizeOf(dtype));
  }
  const bytes = bytesOf(data).map((byte, at) => byte * isField[at % struct.stride]);
  return hostArray(dtype, bytes.buffer as ArrayBuffer);
}
