// The kernels of attention, and which of them suits a shape.

import { type Gpu, InputError, type Launch, roundUp, type Tunable } from "../runtime/mod.ts";
import type { LayerShader } from "./dispatch.ts";
import {
  BUSY_WORKGROUPS,
  type LayerKernel,
  layerLaunch,
  matrixTile,
  powerOfTwo,
  WORKGROUPS,
} from "./layer_plan.ts";
import type { Matrix } from "./pieces.ts";
import type { Walk } from "./splits.ts";
import basic from "./wgsl/attention_basic.wgsl" with { type: "text" };
import matrix from "./wgsl/attention_matrix.wgsl" with { type: "text" };
import vector from "./wgsl/attention_vector.wgsl" with { type: "text" };

interface AttentionKernel extends Walk {
  name: string;
  shader: LayerShader;
  /** The queries that a workgroup takes. */
  rows: number;
  /** The spans of the keys that a workgroup takes. Default 1. */
  spans?: number;
  /** Its `workgroups` is the number that splitting the keys aims for. */
  tunable?: Tunable;
}

/** What the choice of a kernel depends on. */
interface Sizes {
  dtype: string;
  /** The heads of keys. */
  heads: number;
  /** The queries that read one head of keys. */
  rows: number;
  depth: number;
}

/** Up to this many queries for each head of keys, reading the keys takes most of the time. */
const MOST_DECODING_ROWS = 8;

/** With fewer queries for each head of keys, most of a matrix would be empty. */
const FEWEST_MATRIX_ROWS = 5;

/** A longer head's matrices fit neither the registers nor workgroup memory. */
const MOST_MATRIX_DEPTH = 256;

/** The tiles of keys in one step, by default. */
const KEY_TILES = 2;

function basicKernel({ depth }: Sizes): AttentionKernel {
  const [size, quads] = [64, Math.ceil(depth / 4)];
  const lanes = powerOfTwo(quads, 1, size);
  const constants = { WORKGROUP_SIZE: size, COLUMN_LANES: lanes };
  return {
    name: "basic",
    shader: { label: "attention basic", code: basic, constants },
    rows: size / lanes,
    step: 1,
    iterations: (quads + 2) * Math.ceil(quads / lanes),
  };
}

function vectorKernel(
  gpu: Gpu,
  { dtype, rows, depth }: Sizes,
  overrides?: Launch,
): AttentionKernel {
  const height = powerOfTwo(rows, 1, 2 * MOST_DECODING_ROWS);
  const isDecoding = height <= MOST_DECODING_ROWS;
  const isLight = isDecoding || gpu.info.software;
  const tunable = layerLaunch(gpu, {
    key: `attention/${dtype}/vector,T=${isDecoding ? height : "many"}`,
    launch: {
      workgroupSize: 128,
      rows: Math.min(height, isLight ? 2 : 4),
      quads: isLight ? 1 : 4,
      workgroups: isDecoding ? 1056 : 528,
    },
    space: {
      workgroupSize: [32, 64, 128, 256, 512],
      rows: [1, 2, 4, 8],
      quads: [1, 2, 4, 8],
      workgroups: WORKGROUPS,
    },
  }, overrides);
  const { workgroupSize, rows: teamRows, quads: wanted } = tunable.launch;
  const lanes = powerOfTwo(depth / 4 / wanted, 1, workgroupSize);
  const quads = Math.ceil(depth / 4 / lanes);
  const teams = workgroupSize / lanes;
  const rowTeams = powerOfTwo(rows / teamRows, 1, teams);
  const isExact = depth === 4 * lanes * quads;
  const shader = {
    label: "attention vector",
    code: vector,
    constants: {
      WORKGROUP_SIZE: workgroupSize,
      LANES: lanes,
      QUADS: quads,
      ROWS: teamRows,
      ROW_TEAMS: rowTeams,
    },
    inBounds: { k: isExact, v: isExact },
  };
  const shape = { rows: rowTeams * teamRows, spans: teams / rowTeams, step: 4 };
  return { name: "vector", shader, ...shape, tunable };
}

/** The most subgroups that leave enough workgroups and fit the device. Four pay even with few queries. */
function subgroupsFor(gpu: Gpu, { heads, rows, depth }: Sizes, tile: number): number | undefined {
  const keys = KEY_TILES * tile;
  const bytesOf = (subgroups: number): number =>
    4 * keys * (roundUp(depth, tile) + 8) + subgroups * tile * (6 * keys + 32) + 16;
  const most = heads * Math.ceil(rows / 8 / tile) >= BUSY_WORKGROUPS ? 8 : 4;
  return [8, 4, 2, 1].find((it) =>
    it <= powerOfTwo(rows / tile, 4, gpu.info.software ? 2 : most) &&
    bytesOf(it) <= gpu.limits.workgroupBytes &&
    it * gpu.limits.maxSubgroupSize <= gpu.limits.workgroupSize
  );
}

function matrixKernel(gpu: Gpu, sizes: Sizes, overrides?: Launch): AttentionKernel | undefined {
  const { depth } = sizes;
  const tile = matrixTile(gpu);
  const preferred = tile && subgroupsFor(gpu, sizes, tile);
  if (!preferred) return undefined;
  const tunable = layerLaunch(gpu, {
    key: `attention/f16/matrix,T=${preferred * tile},D=${powerOfTwo(depth, 64, MOST_MATRIX_DEPTH)}`,
    launch: {
      subgroups: preferred,
      rowTiles: 1,
      keyTiles: KEY_TILES,
      workgroups: 132,
    },
    space: {
      subgroups: [1, 2, 4, 6, 8, 12],
      rowTiles: [1, 2],
      keyTiles: [1, 2, 4],
      workgroups: WORKGROUPS,
    },
  }, overrides);
  const { subgroups, rowTiles, keyTiles } = tunable.launch;
  const subgroupSize = gpu.limits.maxSubgroupSize;
  const parts = subgroupSize / (rowTiles * tile);
  if (parts < 1 || keyTiles < parts) {
    throw new InputError(`${tunable.key} cannot share ${rowTiles} × ${keyTiles} tiles among lanes`);
  }
  const depthTiles = Math.ceil(depth / tile);
  const isExact = depth % tile === 0;
  const shader: LayerShader = {
    label: "attention matrix",
    code: matrix,
    switches: { TWO_PARTS: parts === 2 },
    constants: {
      WORKGROUP_SIZE: subgroups * subgroupSize,
      SUBGROUP_SIZE: subgroupSize,
      TILE: tile,
      ROW_TILES: rowTiles,
      KEY_TILES: keyTiles,
      DEPTH_TILES: depthTiles,
      FETCHES: Math.ceil(keyTiles * depthTiles * tile * tile / 8 / (subgroups * subgroupSize)),
      PART_CELLS: tile / 8 / parts,
      PART_SUMS: tile / 4 / parts,
      PART_QUADS: keyTiles * tile / 4 / parts,
      PART_OCTETS: keyTiles * tile / 8 / parts,
    },
    widths: { q: 8, k: 8, v: 8 },
    inBounds: { k: isExact, v: isExact },
  };
  const shape = { rows: subgroups * rowTiles * tile, step: keyTiles * tile };
  return { name: "matrix", shader, ...shape, tunable };
}

/** The kernel of a variant for these tensors, with its launch. */
export function chooseAttentionKernel(
  gpu: Gpu,
  { q, k, v }: Readonly<Record<string, Matrix>>,
  { variant, launch }: LayerKernel,
): AttentionKernel {
  const [heads, queries, depth] = q.shape;
  const sizes = { dtype: q.dtype, heads: k.shape[0], rows: queries * heads / k.shape[0], depth };
  if (variant === "basic") return basicKernel(sizes);
  const suitsMatrices = [q, k, v].every(({ dtype }) => dtype === "f16") &&
    sizes.rows >= FEWEST_MATRIX_ROWS && depth <= MOST_MATRIX_DEPTH;
  return suitsMatrices && matrixKernel(gpu, sizes, launch) || vectorKernel(gpu, sizes, launch);
}
