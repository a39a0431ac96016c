import { InputError } from "../device/errors.ts";
import { chooseLaunch, type Launch } from "../device/launch.ts";
import { forOperand } from "../plan/compose.ts";
import type { Operand } from "../plan/program.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { numel } from "../tensor/layout.ts";
import { pairsWalk } from "./pairs_walk.ts";
import { accessAlong } from "./quads/access.ts";
import { needsStaging, stagedWalk } from "./staged_walk.ts";
import type { QuadWalk, TileLaunch, Walker } from "./walk.ts";
import loadBlock from "./wgsl/load_block.wgsl" with { type: "text" };
import tiles from "./wgsl/tiles.wgsl" with { type: "text" };

/** A shorter dimension would leave most of a tile idle. */
const SHORTEST_TILED_DIMENSION = 8;

/** The launch of the kernels that go through workgroup memory. */
const SHARED_TILE: TileLaunch = { workgroupSize: 256, tileWidth: 8 };

/** The outer dimension along which an input is adjacent though it is not along rows, or -1. */
export function adjacentAxis({ shape, strides }: Operand): number {
  if (Math.abs(strides[0]) <= 1 || shape[0] < SHORTEST_TILED_DIMENSION) return -1;
  return strides.findIndex((stride, axis) =>
    stride === 1 && shape[axis] >= SHORTEST_TILED_DIMENSION
  );
}

function defaultLaunch(y: Operand, inPairs: boolean): TileLaunch {
  if (inPairs || needsStaging(y)) return SHARED_TILE;
  // Tall tiles give the transposed input long runs. Unaligned rows need wide ones more.
  if (accessAlong(y, 0) !== "vector") return { workgroupSize: 256, tileWidth: 32 };
  return { workgroupSize: 128, tileWidth: sizeOf(y.dtype) < 4 ? 8 : 4 };
}

/** Walks in tiles, for an input that is adjacent along the second dimension. */
export function tilesWalker(
  gpu: Gpu,
  key: string,
  operands: readonly Operand[],
  overrides: Launch | undefined,
  takesPairs: boolean,
): Walker {
  const y = operands.at(-1)!;
  const transposed = operands.map((operand) => operand !== y && adjacentAxis(operand) === 1);
  const tunable = chooseLaunch(gpu, {
    key: `${key}/tiles${accessAlong(y, 0) === "vector" ? "" : ",ragged"}`,
    launch: defaultLaunch(
      y,
      takesPairs && Boolean(pairsWalk(gpu, operands, transposed, SHARED_TILE)),
    ),
    space: { workgroupSize: [64, 128, 256, 512, 1024], tileWidth: [4, 8, 16, 32] },
  }, overrides);
  const { workgroupSize, tileWidth } = tunable.launch;
  if (workgroupSize % tileWidth !== 0) {
    throw new InputError(`tileWidth ${tileWidth} must divide workgroupSize ${workgroupSize}`);
  }

  const walk = (piece: readonly Operand[]): QuadWalk => {
    const special = stagedWalk(gpu, piece, transposed, tunable.launch) ??
      (takesPairs && pairsWalk(gpu, piece, transposed, tunable.launch));
    if (special) return special;
    const [along, across, ...outer] = piece[0].shape;
    const workItems = Math.ceil(along / (4 * tileWidth)) *
      Math.ceil(across / (4 * workgroupSize / tileWidth)) * numel(outer);
    return {
      name: "tiles",
      code: [forOperand("a", loadBlock), forOperand("b", loadBlock), tiles].join("\n"),
      constants: {
        TILE_WIDTH: tileWidth,
        a_TRANSPOSED: transposed[0],
        b_TRANSPOSED: transposed[1],
      },
      innerRank: 2,
      accesses: piece.map((operand, index) => accessAlong(operand, Number(transposed[index]))),
      transposed,
      workItems,
      workgroups: workItems,
    };
  };
  return { tunable, walk };
}
