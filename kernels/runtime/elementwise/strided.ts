import { compose, uniformWords } from "../plan/compose.ts";
import type { Gpu } from "../tensor/gpu.ts";
import type { Launch } from "../device/launch.ts";
import type { Dispatch } from "../../../wgsl/read/dispatch.ts";
import type { Operand, Program } from "../plan/program.ts";
import { loadsOf, storesOf } from "./quads/access.ts";
import { permuted } from "../tensor/views.ts";
import { foldGrid, splitToFit, windowOnto } from "../plan/window.ts";
import { type ElementFunction, functionSnippet, offers } from "./element_function.ts";
import { rowsWalker } from "./rows_walker.ts";
import { adjacentAxis, tilesWalker } from "./tiles_walker.ts";
import type { QuadWalk, Walker } from "./walk.ts";
import strided from "./wgsl/strided.wgsl" with { type: "text" };

function dispatchOf(
  gpu: Gpu,
  apply: ElementFunction,
  walker: Walker,
  piece: readonly Operand[],
): Dispatch {
  const inputs = piece.slice(0, -1);
  const y = piece.at(-1)!;
  const walk = walker.walk(piece);
  const { accesses, workItems, workgroups } = walk;
  const { workgroupSize } = walker.tunable.launch;
  const rank = y.shape.length;
  const code = compose(
    {
      ...walk.constants,
      WORKGROUP_SIZE: workgroupSize,
      RANK: rank,
      OUTER_RANK: rank - walk.innerRank,
    },
    functionSnippet(apply, inputs[0].dtype, y.dtype),
    ...walk.movesOperands ? [] : [
      loadsOf("a", inputs[0], accesses[0]),
      loadsOf("b", inputs.at(-1)!, inputs[1] && accesses[1]),
      storesOf(y, accesses.at(-1)!),
    ],
    strided,
    walk.code,
  );
  // The shaders always have an input b; a function of one input ignores it.
  const bound = [inputs[0], inputs.at(-1)!, y];
  const [a, b, target] = bound.map(windowOnto);
  const params = uniformWords(
    ...[a.offset, b.offset, target.offset, workItems],
    ...y.shape.flatMap((size, axis) => [...bound.map(({ strides }) => strides[axis]), size]),
  );
  return {
    shader: {
      label: `${apply.label} ${inputs[0].dtype} ${walk.name}`,
      code,
    },
    grid: foldGrid(gpu, workgroups),
    bindings: { ...apply.uniforms, params, a: a.window, b: b.window, y: target.window },
  };
}

function describe({ name, accesses, transposed }: QuadWalk): string {
  const moves = accesses.map((access, index) =>
    transposed?.[index] ? `transposed ${access}` : access
  );
  return `${name} (${moves.slice(0, -1).join(", ")} → ${moves.at(-1)})`;
}

export interface ElementwiseOptions {
  /** Launch parameters that replace the kernel's own. */
  launch?: Launch;
  /** Walks rows and loads single elements whatever the layout: the baseline for the other paths. */
  plain?: boolean;
}

/** The kernel for merged operands of any layout: one or two inputs, then the output. */
export function stridedProgram(
  gpu: Gpu,
  apply: ElementFunction,
  merged: readonly Operand[],
  { launch, plain = false }: ElementwiseOptions,
): Program {
  const reorder = (operands: readonly Operand[], axes: number[]): Operand[] =>
    operands.map((operand) => ({ ...operand, ...permuted(operand, axes) }));
  const axes = [...merged[0].shape.keys()];
  let operands = reorder(merged, axes.toReversed());
  const across = !plain && operands.slice(0, -1).map(adjacentAxis).find((axis) => axis > 0);
  if (across) operands = reorder(operands, [...new Set([0, across, ...axes])]);

  const key = `${apply.family}/${merged[0].dtype}`;
  const walker = across
    ? tilesWalker(gpu, key, operands, launch, offers(apply, "apply_pair"))
    : rowsWalker(gpu, key, operands, launch, plain);
  const pieces = splitToFit(gpu, operands);
  return {
    kernel: describe(walker.walk(pieces[0])),
    dispatches: pieces.map((piece) => dispatchOf(gpu, apply, walker, piece)),
    tunable: walker.tunable,
  };
}
