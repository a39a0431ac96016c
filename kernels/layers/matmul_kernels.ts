// The kernels of a matrix product, and which of them suits a shape.

import { type Gpu, InputError, type Launch, type Tunable } from "../runtime/mod.ts";
import { BITS_PER_VALUE, BLOCK_VALUES } from "./blocks.ts";
import type { LayerShader } from "./dispatch.ts";
import { type LayerKernel, layerLaunch, matrixTile, powerOfTwo, WORKGROUPS } from "./layer_plan.ts";
import { MATRIX, SOFTWARE_MATRIX, SOFTWARE_TILED, TILED, tilingFor } from "./matmul_tilings.ts";
import type { Matrix } from "./pieces.ts";
import type { Walk } from "./splits.ts";
import basic from "./wgsl/matmul_basic.wgsl" with { type: "text" };
import blocks from "./wgsl/matmul_blocks.wgsl" with { type: "text" };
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

/** A line of the cache. */
const LINE_BYTES = 128;

const WORKGROUP_SIZES = [32, 64, 128, 256, 512];

function keyOf(
  { a, b, isTransposed }: Product,
  kernel: string,
  rows: number,
  columns?: number,
): string {
  const stored = `${b.format ? `,${b.format}` : ""}${isTransposed ? ",transposed" : ""}`;
  return `matmul/${a.dtype}/${kernel},M=${rows}${columns ? `,N=${columns}` : ""}${stored}`;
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

/** A kernel whose teams walk along K, each lane taking `laneValues` in a step. */
function inTeams(
  name: string,
  shader: LayerShader,
  tunable: Tunable,
  rows: number,
  laneValues: number,
): MatmulKernel {
  const { workgroupSize, lanes, columns } = tunable.launch;
  assertDivides(workgroupSize >= lanes, tunable);
  const step = lanes * laneValues;
  const constants = {
    ...shader.constants,
    WORKGROUP_SIZE: workgroupSize,
    LANES: lanes,
    ROWS: rows,
    COLUMNS: columns,
    COLUMN_QUADS: columns / 4,
    STEP: step,
  };
  const tile = [rows, workgroupSize / lanes * columns] as const;
  return { name, shader: { ...shader, constants }, tile, step, tunable };
}

function vectorKernel(gpu: Gpu, product: Product, overrides?: Launch): MatmulKernel {
  const { a, isTransposed } = product;
  const rows = powerOfTwo(a.shape[0], 1, 8);
  const tunable = layerLaunch(gpu, {
    key: keyOf(product, "vector", rows),
    launch: {
      workgroupSize: 128,
      lanes: isTransposed ? rows > 2 ? 32 : 128 : 2,
      columns: 4,
      loads: gpu.info.software || rows > 2 ? 1 : 4,
      workgroups: isTransposed ? 264 : 1056,
    },
    space: {
      workgroupSize: WORKGROUP_SIZES,
      lanes: [1, 2, 4, 8, 16, 32, 64, 128, 256],
      columns: [4, 8, 16],
      loads: [1, 2, 4, 8],
      workgroups: WORKGROUPS,
    },
  }, overrides);
  const { loads } = tunable.launch;
  const shader = {
    label: "matmul vector",
    code: vector,
    switches: { TRANSPOSED: isTransposed },
    constants: { LOADS: loads },
  };
  return inTeams("vector", shader, tunable, rows, 4 * loads);
}

function blocksKernel(gpu: Gpu, product: Product, bits: number, overrides?: Launch): MatmulKernel {
  const { dtype, shape: [height, depth] } = product.a;
  const rows = powerOfTwo(height, 1, 4);
  const laneBlocks = depth > 4096 ? 2 : 1;
  const lanes = powerOfTwo(depth / BLOCK_VALUES / laneBlocks, 8, 256);
  const columns = gpu.info.software ? 4 : 32 / bits;
  const tunable = layerLaunch(gpu, {
    key: `${keyOf(product, "blocks", rows)},K=${lanes * laneBlocks * BLOCK_VALUES}`,
    launch: { workgroupSize: Math.max(lanes, 128), lanes, columns, blocks: laneBlocks },
    space: {
      workgroupSize: WORKGROUP_SIZES,
      lanes: [8, 16, ...WORKGROUP_SIZES],
      columns: [4, 8, 16],
      blocks: [1, 2, 4],
    },
  }, overrides);
  const laneValues = tunable.launch.blocks * BLOCK_VALUES;
  const shader: LayerShader = {
    label: "matmul blocks",
    code: blocks,
    switches: {
      HALF_A: dtype !== "f32",
      // Products with subnormals are tiny, and only f16's range keeps them from underflowing.
      SUBNORMALS: dtype === "f16" && gpu.features.has("f16-rounding"),
    },
    constants: { BITS: bits, TURNS: laneValues * bits / 128, WORD_QUADS: 8 / bits },
    widths: dtype === "f32" ? {} : { a: 8 },
  };
  return { ...inTeams("blocks", shader, tunable, rows, laneValues), isOneStep: true };
}

function tiledKernel(gpu: Gpu, product: Product, overrides?: Launch): MatmulKernel {
  const { b, isTransposed } = product;
  const preferred = tilingFor(
    product.y.shape,
    TILED,
    ({ rows, columns, depth }) => 4 * depth * (rows + columns + 8) <= gpu.limits.workgroupBytes,
  )!;
  const tunable = layerLaunch(gpu, {
    key: keyOf(product, "tiled", preferred.rows, preferred.columns),
    launch: gpu.info.software ? { ...preferred, ...SOFTWARE_TILED } : preferred,
    space: {
      rows: [8, 16, 32, 64, 128, 256],
      columns: [32, 64, 128, 256],
      depth: [8, 16, 32],
      rowQuads: [1, 2, 4],
      columnQuads: [1, 2, 4],
      workgroups: WORKGROUPS,
    },
  }, overrides);
  const { rows, columns, depth, rowQuads, columnQuads } = tunable.launch;
  const [down, across] = [rows / 4 / rowQuads, columns / 4 / columnQuads];
  assertDivides(down >= 2 && across >= 8, tunable);
  const step = LINE_BYTES / (b.dtype === "f32" ? 4 : 2);
  const shader = {
    label: "matmul tiled",
    code: tiled,
    switches: { TRANSPOSED: isTransposed },
    constants: {
      WORKGROUP_SIZE: down * across,
      ROWS: rows,
      COLUMNS: columns,
      DEPTH: depth,
      INTERLEAVED: step / depth,
      ROW_QUADS: rowQuads,
      COLUMN_QUADS: columnQuads,
      OWN_ROWS: 4 * rowQuads,
      OWN_COLUMNS: 4 * columnQuads,
      FETCHES: Math.ceil((rows + columns) * depth / 16 / (down * across)),
      B_ALONG_K: isTransposed,
    },
  };
  return { name: "tiled", shader, tile: [rows, columns], step, tunable };
}

/** The constants of matmul_matrix.wgsl. A launch suits it only if they are whole numbers. */
function matrixConstants(gpu: Gpu, tile: number, launch: Launch): Record<string, number> {
  const { rows, columns, depth, down, across } = launch;
  const subgroupSize = gpu.limits.maxSubgroupSize;
  const size = down * across * subgroupSize;
  return {
    WORKGROUP_SIZE: size,
    SUBGROUP_SIZE: subgroupSize,
    TILE: tile,
    ROWS: rows,
    COLUMNS: columns,
    DEPTH: depth,
    INTERLEAVED: Math.ceil(LINE_BYTES / 2 / depth),
    DOWN: down,
    ACROSS: across,
    ROW_TILES: rows / down / tile,
    COLUMN_TILES: columns / across / tile,
    DEPTH_TILES: depth / tile,
    A_FETCHES: rows * depth / 8 / size,
    B_FETCHES: columns * depth / 8 / size,
    LANE_QUADS: tile * tile / 4 / subgroupSize,
  };
}

function matrixKernel(gpu: Gpu, product: Product, overrides?: Launch): MatmulKernel | undefined {
  const tile = product.a.dtype === "f16" && product.b.dtype === "f16" && matrixTile(gpu);
  if (!tile) return undefined;
  const preferred = tilingFor(product.y.shape, MATRIX, (it) => {
    const constants = matrixConstants(gpu, tile, it);
    const bytes = 2 * it.depth * (it.rows + it.columns) + 16 * tile * (it.down + it.across);
    return Object.values(constants).every(Number.isInteger) && bytes <= gpu.limits.workgroupBytes &&
      constants.WORKGROUP_SIZE <= gpu.limits.workgroupSize;
  });
  if (!preferred) return undefined;
  const tunable = layerLaunch(gpu, {
    key: `${keyOf(product, "matrix", preferred.rows, preferred.columns)},K=${preferred.depth}`,
    launch: gpu.info.software ? { ...preferred, ...SOFTWARE_MATRIX } : preferred,
    space: {
      rows: [16, 32, 64, 128, 256],
      columns: [16, 32, 64, 128, 256],
      depth: [16, 32, 64, 128],
      down: [1, 2, 4, 8],
      across: [1, 2, 4, 8],
      workgroups: WORKGROUPS,
    },
  }, overrides);
  const { rows, columns, depth } = tunable.launch;
  const constants = matrixConstants(gpu, tile, tunable.launch);
  assertDivides(Object.values(constants).every(Number.isInteger), tunable);
  const shader: LayerShader = {
    label: "matmul matrix",
    code: matrix,
    switches: { TRANSPOSED: product.isTransposed },
    constants,
    widths: { a: 8, b: 8 },
  };
  const step = depth * constants.INTERLEAVED;
  return { name: "matrix", shader, tile: [rows, columns], step, tunable };
}

/** The kernel of a variant for this product, with its launch. */
export function chooseMatmulKernel(
  gpu: Gpu,
  product: Product,
  { variant, launch }: LayerKernel,
): MatmulKernel {
  const { a: { shape: [rows] }, b: { format }, isTransposed } = product;
  if (variant === "basic") return basicKernel(product);
  if (format && isTransposed && rows <= 8) {
    return blocksKernel(gpu, product, BITS_PER_VALUE[format], launch);
  }
  const onMatrices = rows > 4 ? matrixKernel(gpu, product, launch) : undefined;
  const mostVectorRows = isTransposed && !format ? 16 : 8;
  return onMatrices ?? (rows <= mostVectorRows ? vectorKernel : tiledKernel)(gpu, product, launch);
}
