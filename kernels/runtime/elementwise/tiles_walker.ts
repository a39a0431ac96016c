// The kernels for an input that is adjacent along the output's second dimension.

import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { InputError } from "../device/errors.ts";
import { chooseLaunch, type Launch } from "../device/launch.ts";
import { forOperand } from "../program/compose.ts";
import type { Operand } from "../program/program.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { numel, roundUp } from "../tensor/layout.ts";
import { accessAlong, type QuadAccess, type QuadWalk, type Walker } from "./walk.ts";
import loadBlock from "./wgsl/load_block.wgsl" with { type: "text" };
import pairs from "./wgsl/pairs.wgsl" with { type: "text" };
import staged from "./wgsl/staged.wgsl" with { type: "text" };
import stagedInput from "./wgsl/staged_input.wgsl" with { type: "text" };
import tiles from "./wgsl/tiles.wgsl" with { type: "text" };

/** Operands to cut into tiles: a tile's invocations, and how many of them lie along a row. */
interface Tiling extends Record<"workgroupSize" | "tileWidth", number> {
  piece: readonly Operand[];
  transposed: readonly boolean[];
}

/** A walk with a workgroup for each of its `tiles`. */
type TileWalk = Pick<QuadWalk, "name" | "code" | "constants" | "accesses" | "movesOperands"> & {
  tiles: number;
};

/** A shorter dimension would leave most of a tile idle. */
const SHORTEST_TILED = 8;

/** The launch of the kernels that go through workgroup memory. */
const SHARED_TILE = { workgroupSize: 256, tileWidth: 8 };

/** In staged.wgsl, the quads that one invocation takes. */
const QUADS = 2;

/** In staged.wgsl, the columns by which a row's quads may start before its tile. */
const MOST_SHIFT = 3;

/** The outer dimension along which an input is adjacent though it is not along rows, or -1. */
export function adjacentAxis({ shape, strides }: Operand): number {
  if (Math.abs(strides[0]) <= 1 || shape[0] < SHORTEST_TILED) return -1;
  return strides.findIndex((stride, axis) => stride === 1 && shape[axis] >= SHORTEST_TILED);
}

function countTiles(shape: readonly number[], columns: number, rows: number): number {
  return Math.ceil(shape[0] / columns) * Math.ceil(shape[1] / rows) * numel(shape.slice(2));
}

/** Blocks of 4×4, which are turned in registers. */
function blocksWalk({ piece, transposed, workgroupSize, tileWidth }: Tiling): TileWalk {
  return {
    name: "tiles",
    code: [forOperand("a", loadBlock), forOperand("b", loadBlock), tiles].join("\n"),
    constants: {},
    accesses: piece.map((operand, index) => accessAlong(operand, Number(transposed[index]))),
    tiles: countTiles(piece[0].shape, 4 * tileWidth, 4 * workgroupSize / tileWidth),
  };
}

/** Whether two 16-bit inputs, just one transposed, and an 8-bit output lie in aligned eights. */
function dividesInEights({ piece, transposed }: Tiling): boolean {
  return piece.map(({ dtype }) => sizeOf(dtype)).join() === "2,2,1" &&
    transposed[0] !== transposed[1] &&
    piece.every(({ strides, offset }, index) =>
      offset % 8 === 0 &&
      strides.every((stride, axis) =>
        axis === Number(transposed[index]) ? stride === 1 : stride % 8 === 0
      )
    );
}

/** Tiles of 16-bit pairs. There are none for other operands, or for a tile that leaves a rest. */
function pairsWalk(gpu: Gpu, tiling: Tiling): TileWalk | undefined {
  const { piece: [{ shape }], transposed, workgroupSize, tileWidth } = tiling;
  const [columns, rows] = [8 * tileWidth, 2 * workgroupSize / tileWidth];
  const fits = rows % 8 === 0 && shape[0] % columns === 0 && shape[1] % rows === 0 &&
    2 * columns * rows <= gpu.limits.workgroupBytes;
  if (!fits || !dividesInEights(tiling)) return undefined;
  return {
    name: "pairs",
    code: preprocess(pairs, { A_IS_TURNED: transposed[0] }),
    movesOperands: true,
    constants: {},
    accesses: ["vector", "vector", "vector"],
    tiles: countTiles(shape, columns, rows),
  };
}

/** Whether an output's rows are adjacent elements that start anywhere in a word. */
function needsStaging(y: Operand): boolean {
  return sizeOf(y.dtype) < 4 && y.strides[0] === 1 && accessAlong(y, 0) !== "vector";
}

/** How an input is read in the output's quads, wherever those begin. */
function accessLike(y: Operand, { strides, offset, padded }: Operand): QuadAccess {
  if (strides[0] === 0) return "repeat";
  const startsAlike = (offset - y.offset) % 4 === 0 &&
    strides.every((stride, axis) => (stride - y.strides[axis]) % 4 === 0);
  return strides[0] === 1 && padded && startsAlike ? "vector" : "strided";
}

/**
 * Tiles that go through workgroup memory, so that narrow elements in unaligned rows are stored in
 * whole words. There are none for other outputs, or if the launch's tile does not fit.
 */
function stagedWalk(gpu: Gpu, tiling: Tiling): TileWalk | undefined {
  const { piece, transposed, workgroupSize, tileWidth } = tiling;
  const y = piece.at(-1)!;
  if (!needsStaging(y) || tileWidth % QUADS !== 0) return undefined;
  const [columns, rows] = [4 * tileWidth, QUADS * workgroupSize / tileWidth];
  const tileBytes = (columns + MOST_SHIFT) * (rows + 1) * Math.max(sizeOf(piece[0].dtype), 4);
  const workgroupBytes = roundUp(tileBytes, 16) * transposed.filter(Boolean).length;
  if (workgroupBytes > gpu.limits.workgroupBytes) return undefined;

  const accesses = piece.map((operand, index) =>
    operand === y || transposed[index] ? "strided" : accessLike(y, operand)
  );
  const reader = (name: string, index: number): string => {
    const GATHERED = piece[index] !== y && accesses[index] === "strided";
    return forOperand(name, preprocess(stagedInput, { TRANSPOSED: transposed[index], GATHERED }));
  };
  return {
    name: "staged",
    code: [reader("a", 0), reader("b", 1), staged].join("\n"),
    constants: { QUADS, STAGE_STEPS: Math.ceil((columns + MOST_SHIFT) * rows / workgroupSize) },
    accesses,
    tiles: countTiles(y.shape.with(0, y.shape[0] + MOST_SHIFT), columns, rows),
  };
}

function defaultLaunch(y: Operand, inPairs: boolean): typeof SHARED_TILE {
  if (inPairs || needsStaging(y)) return SHARED_TILE;
  // Tall tiles give the transposed input long runs. Unaligned rows need wide ones more.
  if (accessAlong(y, 0) !== "vector") return { workgroupSize: 256, tileWidth: 32 };
  return { workgroupSize: 128, tileWidth: sizeOf(y.dtype) < 4 ? 8 : 4 };
}

/** Walks in tiles, by the first of the three kernels that fits. */
export function tilesWalker(
  gpu: Gpu,
  key: string,
  operands: readonly Operand[],
  overrides: Launch | undefined,
  takesPairs: boolean,
): Walker {
  const y = operands.at(-1)!;
  const transposed = operands.map((operand) => operand !== y && adjacentAxis(operand) === 1);
  const inPairs = (tiling: Tiling): TileWalk | undefined =>
    takesPairs ? pairsWalk(gpu, tiling) : undefined;
  const tunable = chooseLaunch(gpu, {
    key: `${key}/tiles${accessAlong(y, 0) === "vector" ? "" : ",ragged"}`,
    launch: defaultLaunch(y, Boolean(inPairs({ piece: operands, transposed, ...SHARED_TILE }))),
    space: { workgroupSize: [64, 128, 256, 512, 1024], tileWidth: [4, 8, 16, 32] },
  }, overrides);
  const { workgroupSize, tileWidth } = tunable.launch;
  if (workgroupSize % tileWidth !== 0) {
    throw new InputError(`tileWidth ${tileWidth} must divide workgroupSize ${workgroupSize}`);
  }
  const [a_TRANSPOSED, b_TRANSPOSED] = transposed;

  const walk = (piece: readonly Operand[]): QuadWalk => {
    const tiling = { piece, transposed, workgroupSize, tileWidth };
    const { tiles, ...own } = stagedWalk(gpu, tiling) ?? inPairs(tiling) ?? blocksWalk(tiling);
    const constants = { TILE_WIDTH: tileWidth, ...own.constants, a_TRANSPOSED, b_TRANSPOSED };
    return { ...own, constants, innerRank: 2, transposed, workItems: tiles, workgroups: tiles };
  };
  return { tunable, walk };
}
