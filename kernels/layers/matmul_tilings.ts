// The built-in launches of the tiled products, as they were chosen on an H100.

import type { Launch } from "../runtime/mod.ts";
import { BUSY_WORKGROUPS as BUSY, powerOfTwo } from "./layer_plan.ts";

/** From large tiles to small ones, each after the fewest of them that it is chosen for. */
type Tilings = readonly (readonly [least: number, launch: Launch])[];

export const TILED: Tilings = [
  [2 * BUSY, { rows: 128, columns: 128, depth: 16, rowQuads: 2, columnQuads: 4, workgroups: 264 }],
  [BUSY, { rows: 64, columns: 64, depth: 16, rowQuads: 2, columnQuads: 1, workgroups: 1056 }],
  [BUSY, { rows: 32, columns: 128, depth: 16, rowQuads: 2, columnQuads: 1, workgroups: 1056 }],
  [0, { rows: 32, columns: 32, depth: 32, rowQuads: 1, columnQuads: 1, workgroups: 528 }],
  [0, { rows: 16, columns: 128, depth: 16, rowQuads: 1, columnQuads: 1, workgroups: 1056 }],
];

// Under Vulkan, the workgroups on an H100's multiprocessor share 48 KiB. The first leaves room for two.
export const MATRIX: Tilings = [
  [2 * BUSY, { rows: 128, columns: 128, depth: 32, down: 2, across: 2, workgroups: 264 }],
  [BUSY, { rows: 128, columns: 128, depth: 64, down: 2, across: 4, workgroups: 132 }],
  [BUSY, { rows: 64, columns: 64, depth: 64, down: 2, across: 2, workgroups: 264 }],
  [BUSY, { rows: 32, columns: 128, depth: 64, down: 2, across: 4, workgroups: 264 }],
  [0, { rows: 32, columns: 32, depth: 64, down: 2, across: 2, workgroups: 264 }],
  [0, { rows: 16, columns: 64, depth: 128, down: 1, across: 4, workgroups: 264 }],
];

// A software renderer takes minutes to compile those.
export const SOFTWARE_TILED: Launch = {
  rows: 32,
  columns: 32,
  depth: 8,
  rowQuads: 1,
  columnQuads: 1,
};
export const SOFTWARE_MATRIX: Launch = { rows: 16, columns: 16, depth: 16, down: 1, across: 2 };

/** The first tiling that y is large enough for, and that `fits` the device, if need be half as deep. */
export function tilingFor(
  [rows, columns]: readonly number[],
  tilings: Tilings,
  fits: (launch: Launch) => boolean,
): Launch | undefined {
  return tilings
    .filter(([least, it]) =>
      it.rows <= powerOfTwo(rows, 16, Infinity) &&
      Math.ceil(rows / it.rows) * Math.ceil(columns / it.columns) >= least
    )
    .flatMap(([, it]) => [it, { ...it, depth: it.depth / 2 }])
    .find(fits);
}
