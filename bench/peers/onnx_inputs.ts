/** A case's inputs as ONNX Runtime takes them. */

import { BLOCK_VALUES } from "../../kernels/layers/blocks.ts";
import { type HostArray, numel } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";
import type { HostBuffers } from "../cases/host_inputs.ts";

/** The bytes of integers in each block of a product's b, or 0 if it has no blocks. */
export function blockIntegerBytes({ inputs: { a, b }, outputs: { y } }: Case): number {
  if (b?.dtype !== "u8") return 0;
  return numel(b.shape) / (y.shape[1] * a.shape[1] / BLOCK_VALUES) - 2;
}

/** The dtypes and shapes. `MatMulNBits` keeps the blocks' scales apart from their integers. */
export function onnxInputs(declared: Case): Case["outputs"] {
  const { inputs, inputs: { a }, outputs: { y } } = declared;
  const bytes = blockIntegerBytes(declared);
  if (!bytes) return inputs;
  const blocks = [y.shape[1], a.shape[1] / BLOCK_VALUES];
  return {
    a,
    b: { dtype: "u8", shape: [...blocks, bytes] },
    scales: { dtype: a.dtype, shape: [numel(blocks)] },
  };
}

/** The values of those. Its integers are unsigned, and neighbours share a byte. */
export function onnxValues(declared: Case, buffers: HostBuffers): Record<string, HostArray> {
  const bytes = blockIntegerBytes(declared);
  if (!bytes) return buffers;
  const stored = buffers.b as Uint8Array;
  const view = new DataView(stored.buffer, stored.byteOffset);
  const length = numel(declared.inputs.b.shape) / (2 + bytes);
  const scales = declared.dtype === "f16" ? new Float16Array(length) : new Float32Array(length);
  const b = new Uint8Array(length * bytes);
  for (let block = 0; block < length; block++) {
    const start = block * (2 + bytes) + 2;
    scales[block] = view.getFloat16(start - 2, true);
    for (let at = 0; at < bytes; at++) {
      const [pair, shift] = [start + 2 * at % bytes, at < bytes / 2 ? 0 : 4];
      b[block * bytes + at] = bytes === BLOCK_VALUES
        ? stored[start + at] ^ 128
        : (stored[pair] >> shift & 15) | (stored[pair + 1] >> shift & 15) << 4;
    }
  }
  return { a: buffers.a, b, scales };
}
