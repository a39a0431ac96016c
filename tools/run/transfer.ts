// Tensors pass between files and the GPU in pieces, so the host never holds a whole one.

import {
  copy,
  type Gpu,
  type HostArray,
  hostArray,
  isContiguous,
  sizeOf,
  type Tensor,
} from "../../kernels/runtime/mod.ts";
import type { TensorSource } from "../formats/tensor_source.ts";

/** Each piece costs one wait for the GPU, which is about 11 ms under Deno. */
export const PIECE_BYTES = 8 * 2 ** 20;

function* piecesOf(tensor: Tensor): Generator<Tensor> {
  const flat = tensor.reshape([tensor.numel]);
  const length = PIECE_BYTES / sizeOf(tensor.dtype);
  for (let start = 0; start < flat.numel; start += length) {
    yield flat.slice(0, start, start + length);
  }
}

/** Uploads a file's tensor as a row-major one. */
export async function upload(gpu: Gpu, source: TensorSource): Promise<Tensor> {
  const { dtype, shape, storedStrides: strides } = source;
  using owned = new DisposableStack();
  const stored = owned.use(gpu.zeros(shape, dtype));
  // An allocation that failed is recoverable only until something is written to it.
  await gpu.context.errors.raise(stored.storage.allocation);
  let scratch: HostArray | undefined;
  for (const piece of piecesOf(stored)) {
    // Waiting lets the driver free its copy of the last piece.
    if (scratch) await gpu.finish();
    scratch ??= hostArray(dtype, piece.numel);
    const data = scratch.subarray(0, piece.numel);
    await source.readStored(piece.offset, data);
    piece.write(data);
  }
  const view = stored.view({ shape, strides });
  if (!isContiguous(view)) return copy(view);
  owned.move();
  return stored;
}

/** Downloads a row-major tensor. */
export async function* download(tensor: Tensor): AsyncGenerator<HostArray> {
  for (const piece of piecesOf(tensor)) yield await piece.read();
}
