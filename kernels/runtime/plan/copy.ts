import type { Launch } from "../device/launch.ts";
import { copyProgram } from "../elementwise/copies.ts";
import type { DType } from "../tensor/dtype.ts";
import type { Gpu, Tensor } from "../tensor/gpu.ts";
import { expectLayout, type LayoutInit, toLayout } from "../tensor/layout.ts";
import { callPlanner } from "./call.ts";
import { Plan } from "./plan.ts";

/** A copy, before any tensor exists. */
export interface CopyDescriptor {
  x: LayoutInit;
  /** The destination; by default row-major. */
  y?: LayoutInit;
  /** Launch parameters that replace the kernel's own. */
  launch?: Launch;
}

/** Plans a copy from tensor `x` to tensor `y`. */
export function planCopy(gpu: Gpu, descriptor: CopyDescriptor): Plan {
  const source = toLayout(descriptor.x, "x");
  return new Plan(gpu, {
    label: "copy",
    inputs: { x: source },
    outputs: { y: expectLayout("y", descriptor.y, source.dtype, source.shape) },
    inPlace: { x: "y" },
    build: ({ x, y }) => copyProgram(gpu, x, y, descriptor.launch),
  });
}

/**
 * Copies a tensor or view into a new row-major tensor, or into `out`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { copy, Gpu } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using x = gpu.tensor(new Int32Array([1, 2, 3, 4]), [2, 2]);
 * using dense = copy(x.transpose());
 * assert.deepEqual([...await dense.read()], [1, 3, 2, 4]);
 * ```
 */
export function copy<D extends DType>(x: Tensor<D>, options: { out?: Tensor<D> } = {}): Tensor<D> {
  return callPlanner(planCopy, "copy", { x }, options);
}
