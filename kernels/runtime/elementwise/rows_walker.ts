import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { assertInSpace, chooseLaunch, type Launch } from "../device/launch.ts";
import type { Operand } from "../program/program.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { numel } from "../tensor/layout.ts";
import { accessAlong, type QuadWalk, type Walker } from "./walk.ts";
import basic from "./wgsl/basic.wgsl" with { type: "text" };
import flat from "./wgsl/flat.wgsl" with { type: "text" };
import rows from "./wgsl/rows.wgsl" with { type: "text" };

function isAlignedRun({ shape, strides, offset, padded }: Operand): boolean {
  return padded && offset % 4 === 0 &&
    strides.every((stride, axis) => stride === numel(shape.slice(0, axis)));
}

function flatWalk(piece: readonly Operand[], workgroupSize: number): QuadWalk {
  const dense = piece.map(isAlignedRun);
  const workItems = numel(piece[0].shape);
  return {
    name: "flat",
    code: flat,
    constants: { a_DENSE: dense[0], b_DENSE: dense[1] },
    innerRank: 1,
    accesses: piece.map(({ strides }, index) =>
      dense[index] ? "vector" : strides[0] === 0 ? "repeat" : "strided"
    ),
    workItems,
    workgroups: Math.ceil(workItems / (4 * workgroupSize)),
  };
}

function basicWalk(piece: readonly Operand[], workgroupSize: number, quads: number): QuadWalk {
  const workItems = numel(piece[0].shape);
  return {
    name: "basic",
    code: preprocess(basic, { NARROW: sizeOf(piece[0].dtype) < 4 }),
    constants: { QUADS: quads },
    innerRank: 0,
    accesses: ["strided", "strided", "vector"],
    workItems,
    workgroups: Math.ceil(workItems / (4 * quads * workgroupSize)),
  };
}

/** Walks along the output's rows. With `plain`, inputs are loaded an element at a time. */
export function rowsWalker(
  gpu: Gpu,
  key: string,
  operands: readonly Operand[],
  overrides: Launch | undefined,
  plain: boolean,
): Walker {
  const vectorBytes = operands.slice(0, -1)
    .filter(({ strides }) => !strides.includes(0))
    .reduce((sum, { dtype }) => sum + 4 * sizeOf(dtype), 0);
  const tunable = chooseLaunch(gpu, {
    key: `${key}/${plain ? "basic" : "rows"},${vectorBytes}B`,
    // Enough quads to keep 32 bytes of loads in flight for each invocation.
    launch: { workgroupSize: 256, quads: vectorBytes >= 32 ? 1 : vectorBytes >= 16 ? 2 : 4 },
    space: { workgroupSize: [64, 128, 256, 512], quads: [1, 2, 4, 8] },
  }, overrides);
  assertInSpace(tunable, ["quads"]);
  const { workgroupSize, quads } = tunable.launch;

  const walk = (piece: readonly Operand[]): QuadWalk => {
    const y = piece.at(-1)!;
    if (plain && piece.length === 3 && sizeOf(y.dtype) === 1 && isAlignedRun(y)) {
      return basicWalk(piece, workgroupSize, quads);
    }
    if (!plain && accessAlong(y, 0) !== "vector" && isAlignedRun(y)) {
      return flatWalk(piece, workgroupSize);
    }
    const workItems = Math.ceil(y.shape[0] / 4) * numel(y.shape.slice(1));
    return {
      name: "rows",
      code: rows,
      constants: { QUADS: quads },
      innerRank: 1,
      accesses: piece.map((it) => plain && it !== y ? "strided" : accessAlong(it, 0)),
      workItems,
      workgroups: Math.ceil(workItems / (workgroupSize * quads)),
    };
  };
  return { tunable, walk };
}
