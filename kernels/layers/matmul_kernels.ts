// The kernels of a matrix product, and which of them suits a shape.

import { InputError } from "../runtime/device/errors.ts";
import type { Launch, Tunable } from "../runtime/device/launch.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import { BITS_PER_VALUE, BLOCK_VALUES } from "./blocks.ts";
import type { LayerShader } from "./dispatch.ts";
import { type LayerKernel, layerLaunch, matrixTile, powerOfTwo } from "./layer_plan.ts";
import type { Matrix } from "./pieces.ts";
import type { Walk } from "./splits.ts";
import basic from "./wgsl/matmul_basic.wgsl" with { type: "text" };
import matrix from "./wgsl/matmul_matrix.wgsl" with { type: "text" };
import tiled from "./wgsl/matmul_tiled.wgsl" with { type: "text" };
import vector from "./wgsl/matmul_vector.wgsl" with { type: "text" };

/** The operands of y = a·b. */
export interface Product extends Record<"a" | "b" | "y", Matrix> {
  /** Whether b's rows run along K. */
  isTransposed: boolean;
}

interface MatmulKernel extends Walk {
  name: string;
  shader: LayerShader;
  /** The rows and columns of y that a workgroup sums. */
  tile: readonly [number, number];
  /** Its `workgroups` is the number that splitting K aims for. */
  tunable?: Tunable;
}

/** Up to this many rows of a, reading b takes longer than multiplying it. */
const MOST_VECTOR_ROWS = 8;

const WORKGROUPS = [1, 132, 264, 528, 1056, 2112];

function keyOf({ a, b, isTransposed }: Product, kernel: string, rows: number): string {
  const stored = `${b.format ? `,${b.format}` : ""}${isTransposed ? ",transposed" : ""}`;
  return `matmul/${a.dtype}/${kernel},M=${rows}${stored}`;
}

function assertDivides(holds: boolean, { key, launch }: Tunable): void {
  if (holds) return;
  throw new InputError(`${key} cannot share its work evenly with ${JSON.stringify(launch)}`);
}

function basicKernel({ isTransposed }: Product): MatmulKernel {
  const [ROWS, COLUMNS] = [8, 32];
  const shader: LayerShader = {
    label: "matmul basic",
    code: basic,
    switches: { TRANSPOSED: isTransposed },
    constants: { ROWS, COLUMNS },
    widths: { a: 1, b: 1, y: 1 },
  };
  return { name: "basic", shader, tile: [ROWS, COLUMNS], step: 1 };
}

function vectorKernel(gpu: Gpu, product: Product, overrides?: Launch): MatmulKernel {
  const { a, b: { format } } = product;
  const rows = powerOfTwo(a.shape[0], 1, MOST_VECTOR_ROWS);
  const isLight = gpu.info.software || rows > 2;
  const tunable = layerLaunch(gpu, {
    key: keyOf(product, "vector", rows),
    launch: { workgroupSize: 128, lanes: 32, columns: 4, loads: isLight ? 1 : 4, workgroups: 264 },
    space: {
      workgroupSize: [32, 64, 128, 256, 512],
      lanes: [8, 16, 32, 64, 128, 256],
      columns: [4, 8, 16],
      loads: format === "q4_0" ? [1, 2, 4] : [1, 2, 4, 8],
      workgroups: WORKGROUPS,
    },
  }, overrides);
  const { workgroupSize, lanes, columns, loads } = tunable.launch;
  assertDivides(workgroupSize >= lanes, tunable);
  const bits = format ? BITS_PER_VALUE[format] : 0;
  const step = lanes * loads * (format ? BLOCK_VALUES / bits : 4);
  const shader = {
    label: "matmul vector",
    code: vector,
    switches: { BLOCK_BITS: bits && `${bits}u` },
    constants: {
      WORKGROUP_SIZE: workgroupSize,
      LANES: lanes,
      ROWS: rows,
      COLUMNS: columns,
      COLUMN_QUADS: columns / 4,
      LOADS: loads,
      STEP: step,
      ...format && { QUADS_PER_WORD: 8 / bits },
    },
  };
  return { name: "vector", shader, tile: [rows, workgroupSize / lanes * columns], step, tunable };
}

function tiledKernel(gpu: Gpu, product: Product, overrides?: Launch): MatmulKernel {
  const height = powerOfTwo(product.a.shape[0], 16, 128);
  const preferred = gpu.info.software
    ? { rows: Math.min(height, 32), columns: 32, depth: 8, rowQuads: 1, columnQuads: 1 }
    : {
      rows: height,
      columns: 128,
      depth: gpu.limits.workgroupBytes > 16_384 ? 16 : 8,
      rowQuads: height > 16 ? 2 : 1,
      columnQuads: height > 32 ? 2 : 1,
    };
  const tunable = layerLaunch(gpu, {
    key: keyOf(product, "tiled", height),
    launch: { ...preferred, workgroups: 528, early: 2 },
    space: {
      rows: [8, 16, 32, 64, 128, 256],
      columns: [32, 64, 128, 256],
      depth: [8, 16, 32],
      rowQuads: [1, 2, 4],
      columnQuads: [1, 2, 4],
      workgroups: WORKGROUPS,
      early: [1, 2, 3],
    },
  }, overrides);
  const { rows, columns, depth, rowQuads, columnQuads } = tunable.launch;
  const [down, across] = [rows / 4 / rowQuads, columns / 4 / columnQuads];
  assertDivides(down >= 2 && across >= 8, tunable);
  const shader = {
    label: "matmul tiled",
    code: tiled,
    switches: { TRANSPOSED: product.isTransposed },
    constants: {
      EARLY: tunable.launch.early,
      WORKGROUP_SIZE: down * across,
      ROWS: rows,
      COLUMNS: columns,
      DEPTH: depth,
      ROW_QUADS: rowQuads,
      COLUMN_QUADS: columnQuads,
      FETCHES: Math.ceil((rows + columns) * depth / 16 / (down * across)),
      B_ALONG_K: product.isTransposed,
    },
  };
  return { name: "tiled", shader, tile: [rows, columns], step: depth, tunable };
}

function matrixKernel(gpu: Gpu, product: Product, tile: number, overrides?: Launch): MatmulKernel {
  const height = powerOfTwo(product.a.shape[0], 16, 256);
  const preferred = gpu.info.software
    ? { rows: 16, columns: 16, depth: 16, down: 1, across: 2, stages: 1 }
    : {
      rows: Math.min(height, 128),
      columns: 128,
      depth: height > 16 ? 32 : 64,
      down: height > 64 ? 2 : 1,
      across: height > 64 ? 2 : 4,
      stages: 1,
    };
  const tunable = layerLaunch(gpu, {
    key: keyOf(product, "matrix", height),
    launch: { ...preferred, workgroups: 264, early: 1 },
    space: {
      rows: [16, 32, 64, 128, 256],
      columns: [16, 32, 64, 128, 256],
      depth: [16, 32, 64, 128],
      down: [1, 2, 4, 8],
      across: [1, 2, 4, 8],
      stages: [1, 2],
      workgroups: WORKGROUPS,
      early: [1, 2, 3],
    },
  }, overrides);
  const { rows, columns, depth, down, across, stages } = tunable.launch;
  const subgroupSize = gpu.limits.maxSubgroupSize;
  const size = down * across * subgroupSize;
  const constants = {
    EARLY: tunable.launch.early,
    WORKGROUP_SIZE: size,
    SUBGROUP_SIZE: subgroupSize,
    TILE: tile,
    ROWS: rows,
    COLUMNS: columns,
    DEPTH: depth,
    DOWN: down,
    ACROSS: across,
    STAGES: stages,
    ROW_TILES: rows / down / tile,
    COLUMN_TILES: columns / across / tile,
    DEPTH_TILES: depth / tile,
    A_FETCHES: rows * depth / 8 / size,
    B_FETCHES: columns * depth / 8 / size,
    LANE_QUADS: tile * tile / 4 / subgroupSize,
  };
  assertDivides(Object.values(constants).every(Number.isInteger), tunable);
  const shader: LayerShader = {
    label: "matmul matrix",
    code: matrix,
    switches: { TRANSPOSED: product.isTransposed },
    constants,
    widths: { a: 8, b: 8 },
  };
  return { name: "matrix", shader, tile: [rows, columns], step: depth, tunable };
}

/** The kernel of a variant for this product, with its launch. */
export function chooseMatmulKernel(
  gpu: Gpu,
  product: Product,
  { variant, launch }: LayerKernel,
): MatmulKernel {
  const { a, b, isTransposed } = product;
  if (variant === "basic") return basicKernel(product);
  if (isTransposed && a.shape[0] <= MOST_VECTOR_ROWS) return vectorKernel(gpu, product, launch);
  const tile = a.dtype === "f16" && b.dtype === "f16" ? matrixTile(gpu) : undefined;
  return tile ? matrixKernel(gpu, product, tile, launch) : tiledKernel(gpu, product, launch);
}
