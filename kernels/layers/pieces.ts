// Cutting a layer's work into pieces that each fit one dispatch.

import { PADDING } from "../runtime/device/storage.ts";
import {
  BINDING_ALIGNMENT,
  byteSpan,
  type Gpu,
  type Operand,
  roundUp,
  sliced,
} from "../runtime/mod.ts";
import { BLOCK_VALUES, blockBytes, type BlockFormat } from "./blocks.ts";

/** Cuts at a multiple of this leave quads and tiles whole. */
const ALIGNED = 256;

/** Rows and columns, or planes of them. The values of a row are adjacent. */
export interface Matrix extends Operand {
  /** Its rows are blocks, and its last size counts their bytes. */
  readonly format?: BlockFormat;
}

/** The indices from a start up to an end. */
export type Interval = readonly [start: number, end: number];

/** The values in a row. */
export function columnsOf({ shape, format }: Matrix): number {
  return format ? shape.at(-1)! / blockBytes(format) * BLOCK_VALUES : shape.at(-1)!;
}

/** Part of a matrix, by an interval for each of its first dimensions. */
export function part(matrix: Matrix, ...intervals: readonly Interval[]): Matrix {
  const { format, shape } = matrix;
  const stored = (index: number, axis: number): number =>
    format && axis === shape.length - 1 ? index / BLOCK_VALUES * blockBytes(format) : index;
  return intervals.reduce((cut, [start, end], axis) => ({
    ...cut,
    ...sliced(cut, axis, stored(start, axis), stored(end, axis)),
  }), matrix);
}

/** Whether a part with these sizes fits one binding, wherever it starts. */
export function fits(gpu: Gpu, matrix: Matrix, ...sizes: readonly number[]): boolean {
  const { start, end } = byteSpan(part(matrix, ...sizes.map((size): Interval => [0, size])));
  return end - start + BINDING_ALIGNMENT + PADDING <= gpu.limits.bindingBytes;
}

/** Halves a size until it is small enough, keeping to multiples of `unit`. It stops at `unit`. */
export function pieceSize(size: number, unit: number, isSmall: (size: number) => boolean): number {
  while (size > unit && !isSmall(size)) {
    size = roundUp(size / 2, size > 2 * ALIGNED && ALIGNED % unit === 0 ? ALIGNED : unit);
  }
  return size;
}

/** Covers `total` indices with intervals of `size`, of which the last may be shorter. */
export function intervals(total: number, size: number): Interval[] {
  return Array.from(
    { length: Math.ceil(total / size) },
    (_, index) => [index * size, Math.min((index + 1) * size, total)],
  );
}
