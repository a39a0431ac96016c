import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { forOperand } from "../plan/compose.ts";
import type { Operand } from "../plan/program.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { numel, roundUp } from "../tensor/layout.ts";
import { type Access, accessAlong } from "./quads/access.ts";
import type { QuadWalk, TileLaunch } from "./walk.ts";
import staged from "./wgsl/staged.wgsl" with { type: "text" };
import stagedInput from "./wgsl/staged_input.wgsl" with { type: "text" };

/** The quads that one invocation takes. */
const QUADS = 2;

/** The columns by which a row's quads may start before its tile. */
const MOST_SHIFT = 3;

/** Whether an output's rows are adjacent elements that start anywhere in a word. */
export function needsStaging(y: Operand): boolean {
  return sizeOf(y.dtype) < 4 && y.strides[0] === 1 && accessAlong(y, 0) !== "vector";
}

/** How an input is read in the output's quads, wherever those begin. */
function accessLike(y: Operand, { strides, offset, padded }: Operand): Access {
  if (strides[0] === 0) return "repeat";
  const startsAlike = (offset - y.offset) % 4 === 0 &&
    strides.every((stride, axis) => (stride - y.strides[axis]) % 4 === 0);
  return strides[0] === 1 && padded && startsAlike ? "vector" : "strided";
}

/**
 * Tiles that go through workgroup memory, so that narrow elements in unaligned rows are stored in
 * whole words. There are none for other outputs, or if the launch's tile does not fit.
 */
export function stagedWalk(
  gpu: Gpu,
  piece: readonly Operand[],
  transposed: readonly boolean[],
  { workgroupSize, tileWidth }: TileLaunch,
): QuadWalk | undefined {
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
  const [along, across, ...outer] = y.shape;
  const workItems = Math.ceil((along + MOST_SHIFT) / columns) * Math.ceil(across / rows) *
    numel(outer);
  return {
    name: "staged",
    code: [reader("a", 0), reader("b", 1), staged].join("\n"),
    constants: {
      TILE_WIDTH: tileWidth,
      QUADS,
      STAGE_STEPS: Math.ceil((columns + MOST_SHIFT) * rows / workgroupSize),
      a_TRANSPOSED: transposed[0],
      b_TRANSPOSED: transposed[1],
    },
    innerRank: 2,
    accesses,
    transposed,
    workItems,
    workgroups: workItems,
  };
}
