/** Carries a case's tensors to and from jax-js. */

import { numpy as np } from "@jax-js/jax";
import { toLayout } from "../../kernels/runtime/tensor/layout.ts";
import { type DType, type HostArray, UnsupportedError } from "../../kernels/runtime/mod.ts";
import type { Input } from "../cases/case.ts";

const JAX_DTYPES: Partial<Record<DType, np.DType>> = {
  f32: np.float32,
  f16: np.float16,
  i32: np.int32,
  u32: np.uint32,
};

/** How one input lies in jax-js, whose arrays are row-major until a function views them. */
export interface JaxPlacement {
  /** Uploads the input's buffer as it is stored. */
  upload(data: HostArray): np.Array;
  /** The input as the case sees it. Inside `jit` this moves no data. */
  view(stored: np.Array): np.Array;
}

/** Throws an `UnsupportedError` unless the input is a permuted or broadcast dense array. */
export function placementOf(input: Input): JaxPlacement {
  const dtype = JAX_DTYPES[input.dtype];
  if (!dtype) throw new UnsupportedError(`jax-js cannot store ${input.dtype} inputs on WebGPU`);
  const { shape, strides, offset } = toLayout(input);
  const axes = [...shape.keys()];
  const order = axes.toSorted((left, right) => strides[right] - strides[left]);
  const sizes = order.map((axis) => strides[axis] === 0 ? 1 : shape[axis]);
  let length = 1;
  for (const position of axes.toReversed()) {
    if (offset !== 0 || sizes[position] > 1 && strides[order[position]] !== length) {
      throw new UnsupportedError("jax-js has no arrays with gaps between their elements");
    }
    length *= sizes[position];
  }
  return {
    upload: (data) =>
      np.array(data.subarray(0, length) as Float32Array<ArrayBuffer>, { dtype, shape: sizes }),
    view: (stored) =>
      np.broadcastTo(stored.transpose(axes.map((axis) => order.indexOf(axis))), [...shape]),
  };
}

/** Downloads an output, and frees it. jax-js gives a bool four bytes. */
export async function download(output: np.Array): Promise<HostArray> {
  const isBool = output.dtype === np.bool;
  const data = await output.data();
  return isBool ? new Uint8Array(data) : data as HostArray;
}
