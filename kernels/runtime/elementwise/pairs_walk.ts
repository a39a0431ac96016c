import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import type { Operand } from "../plan/program.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { numel } from "../tensor/layout.ts";
import type { QuadWalk, TileLaunch } from "./walk.ts";
import pairs from "./wgsl/pairs.wgsl" with { type: "text" };

/** Whether two 16-bit inputs, just one transposed, and an 8-bit output lie in aligned eights. */
function dividesInEights(
  operands: readonly Operand[],
  transposed: readonly boolean[],
): boolean {
  return operands.map(({ dtype }) => sizeOf(dtype)).join() === "2,2,1" &&
    transposed[0] !== transposed[1] &&
    operands.every(({ strides, offset }, index) =>
      offset % 8 === 0 &&
      strides.every((stride, axis) =>
        axis === Number(transposed[index]) ? stride === 1 : stride % 8 === 0
      )
    );
}

/** Tiles of 16-bit pairs. There are none for other operands, or for a tile that leaves a rest. */
export function pairsWalk(
  gpu: Gpu,
  piece: readonly Operand[],
  transposed: readonly boolean[],
  { workgroupSize, tileWidth }: TileLaunch,
): QuadWalk | undefined {
  const [columns, rows] = [8 * tileWidth, 2 * workgroupSize / tileWidth];
  const workgroupBytes = 2 * columns * rows;
  const [along, across, ...outer] = piece[0].shape;
  const fits = rows % 8 === 0 && along % columns === 0 && across % rows === 0 &&
    workgroupBytes <= gpu.limits.workgroupBytes;
  if (!fits || !dividesInEights(piece, transposed)) return undefined;
  const workItems = along / columns * (across / rows) * numel(outer);
  return {
    name: "pairs",
    code: preprocess(pairs, { A_IS_TURNED: transposed[0] }),
    movesOperands: true,
    constants: { TILE_WIDTH: tileWidth, a_TRANSPOSED: transposed[0] },
    innerRank: 2,
    accesses: ["vector", "vector", "vector"],
    transposed,
    workItems,
    workgroups: workItems,
  };
}
