import type { Grid, Window } from "../../../wgsl/read/dispatch.ts";
import { UnsupportedError } from "../device/errors.ts";
import { PADDING } from "../device/storage.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { byteSpan, formatLayout, roundUp } from "../tensor/layout.ts";
import { sliced } from "../tensor/views.ts";
import type { Operand } from "./program.ts";

/** Every device accepts bindings that start at a multiple of this. */
export const BINDING_ALIGNMENT = 256;

/** Cuts at a multiple of this leave vectors and tiles aligned. */
const CUT_ALIGNMENT = 256;

/** The binding that covers an operand, and the position in it of the operand's first element. */
export function windowOnto(operand: Operand): { window: Window; offset: number } {
  const { start, end } = byteSpan(operand);
  const from = start - start % BINDING_ALIGNMENT;
  const size = roundUp(end, operand.padded ? PADDING : 4) - from;
  return {
    window: { tensor: operand.name, offset: from, size },
    offset: operand.offset - from / sizeOf(operand.dtype),
  };
}

/**
 * Cuts operands that share their first `axes` dimensions into pieces along those, until each
 * operand of each piece fits one binding.
 */
export function splitToFit(
  gpu: Gpu,
  operands: readonly Operand[],
  axes: number = operands[0].shape.length,
): Operand[][] {
  const tooLarge = operands.find((operand) =>
    windowOnto(operand).window.size > gpu.limits.bindingBytes
  );
  if (!tooLarge) return [[...operands]];
  const reaches = tooLarge.shape.slice(0, axes)
    .map((size, axis) => (size - 1) * Math.abs(tooLarge.strides[axis]));
  const longest = Math.max(0, ...reaches);
  if (longest === 0) {
    throw new UnsupportedError(
      `${tooLarge.name} (${formatLayout(tooLarge)}) cannot be cut to fit this device's ` +
        `binding limit of ${gpu.limits.bindingBytes} bytes`,
    );
  }
  const axis = reaches.indexOf(longest);
  const size = tooLarge.shape[axis];
  const cut = roundUp(size / 2, size > 2 * CUT_ALIGNMENT ? CUT_ALIGNMENT : 1);
  return [[0, cut], [cut, size]].flatMap(([start, end]) =>
    splitToFit(gpu, operands.map((operand) => sliced(operand, axis, start, end)), axes)
  );
}

/**
 * Folds a count of workgroups into two dimensions where one is too short. The grid may hold a few
 * more; a shader finds its number with `flat_workgroup` and leaves the surplus idle.
 */
export function foldGrid(gpu: Gpu, workgroups: number): Grid {
  const rows = Math.max(Math.ceil(workgroups / gpu.limits.workgroupsPerDimension), 1);
  return [Math.ceil(workgroups / rows), rows, 1];
}
