import { Buffer } from "node:buffer";
import {
  bytesOf,
  type DType,
  formatList,
  gather,
  type HostArray,
  hostArray,
  type Layout,
  MAX_RANK,
  numel,
  rowMajorStrides,
  sizeOf,
} from "../../kernels/runtime/mod.ts";
import { type InputFile, readInto } from "./file_bytes.ts";

/** The most elements in one tensor of a file. */
const MAX_ELEMENTS = 2 ** 32 - 1;

export type TensorType = Pick<Layout, "dtype" | "shape">;

/** Where and how a file holds a tensor. */
interface StoredTensor extends TensorType {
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

/** What a safetensors file or an index holds. */
export interface NamedTensors {
  /** One that cannot be used has a message instead, which matters only if it is needed. */
  tensors: Map<string, TensorSource | string>;
  /** The header's free text. */
  metadata: Record<string, string>;
  /** The files that an index names. */
  shards?: string[];
}

const SWAPS = { 2: "swap16", 4: "swap32", 8: "swap64" } as const;

/** The source for a stored tensor, or a message that calls it `subject` if it is past a limit. */
export function tensorSource(
  file: InputFile,
  stored: StoredTensor,
  subject: string,
): TensorSource | string {
  const { dtype, shape } = stored;
  if (shape.length > MAX_RANK) {
    return `${subject} has rank ${shape.length}; the limit is ${MAX_RANK}: reshape it`;
  }
  if (numel(shape.filter((size) => size > 0)) > MAX_ELEMENTS) {
    const limit = `the limit is ${MAX_ELEMENTS} elements`;
    return `${subject} has shape ${formatList(shape)}; ${limit}: split it`;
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
