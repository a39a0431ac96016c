import { Buffer } from "node:buffer";
import { bytesOf, hostArray } from "../../kernels/runtime/tensor/dtype.ts";
import { gather } from "../../kernels/runtime/tensor/gather.ts";
import { formatList, rowMajorStrides } from "../../kernels/runtime/tensor/layout.ts";
import {
  type DType,
  type HostArray,
  type Layout,
  MAX_RANK,
  numel,
  sizeOf,
} from "../../kernels/runtime/mod.ts";
import { type InputFile, readInto } from "./file_bytes.ts";

/** The most elements in one tensor of a file. */
const MAX_ELEMENTS = 2 ** 32 - 1;

export type TensorType = Pick<Layout, "dtype" | "shape">;

/** Where and how a file holds a tensor. */
export interface StoredTensor extends TensorType {
  /** The position of its first byte. */
  readonly position: number;
  /** Whether the first index varies fastest. */
  readonly columnMajor?: boolean;
  /** Whether each element's most significant byte comes first. */
  readonly bigEndian?: boolean;
}

/** A tensor in a file. Its elements stay there until they are asked for. */
export interface TensorSource extends TensorType {
  /** Its file, and the position of its first byte there. */
  readonly place: { path: string; position: number };
  /** The steps along each dimension in the file, in elements. */
  readonly storedStrides: readonly number[];
  /** Reads every element, in row-major order. */
  read(): Promise<HostArray>;
  /** Fills `target` with the elements from `start` on, in the order of the file. */
  readStored(start: number, target: HostArray): Promise<void>;
}

/** A tensor that cannot be used, which matters only if it is needed. */
export interface Unusable {
  /** The message for whoever needs it. */
  readonly problem: string;
}

const SWAPS = { 2: "swap16", 4: "swap32", 8: "swap64" } as const;

/** The source for a stored tensor, unless it is past a limit. `subject` names it in messages. */
export function tensorSource(
  file: InputFile,
  stored: StoredTensor,
  subject: string,
): TensorSource | Unusable {
  const { dtype, shape } = stored;
  if (shape.length > MAX_RANK) {
    return { problem: `${subject} has rank ${shape.length}; the limit is ${MAX_RANK}: reshape it` };
  }
  if (numel(shape.filter((size) => size > 0)) > MAX_ELEMENTS) {
    return {
      problem: `${subject} has shape ${formatList(shape)}; ` +
        `the limit is ${MAX_ELEMENTS} elements: split it`,
    };
  }
  const strides = stored.columnMajor
    ? rowMajorStrides(shape.toReversed()).reverse()
    : rowMajorStrides(shape);
  const readStored = async (start: number, target: HostArray): Promise<void> => {
    await readInto(file, stored.position + start * sizeOf(dtype), bytesOf(target));
    normalise(bytesOf(target), dtype, stored.bigEndian);
  };
  const read = async (): Promise<HostArray> => {
    const data = hostArray(dtype, numel(shape));
    await readStored(0, data);
    return gather(data, { dtype, shape, strides, offset: 0 });
  };
  const place = { path: file.path, position: stored.position };
  return { dtype, shape, place, storedStrides: strides, read, readStored };
}

/** Makes elements little-endian, as WebGPU and every platform of Deno's are, and bools 0 or 1. */
function normalise(bytes: Uint8Array, dtype: DType, bigEndian = false): void {
  const swap = SWAPS[sizeOf(dtype) as keyof typeof SWAPS];
  if (bigEndian && swap) Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)[swap]();
  if (dtype !== "bool") return;
  for (let i = 0; i < bytes.length; i++) if (bytes[i] > 1) bytes[i] = 1;
}
