import { compose, type Constants, forOperand, uniformWords } from "../compose.ts";
import { sizeOf } from "../dtype.ts";
import { InputError } from "../errors.ts";
import type { Gpu } from "../gpu.ts";
import { assertInSpace, chooseLaunch, type Launch, type Tunable } from "../launch.ts";
import { numel } from "../layout.ts";
import type { Dispatch, Operand, Program } from "../program.ts";
import { type Access, accessAlong, loadSnippet, storeSnippet } from "../quads/access.ts";
import { permuted } from "../views.ts";
import { foldGrid, splitToFit, windowOnto } from "../window.ts";
import { type ElementFunction, functionSnippet, SLOTS } from "./element_function.ts";
import loadBlock from "./wgsl/load_block.wgsl" with { type: "text" };
import noSecondInput from "./wgsl/no_second_input.wgsl" with { type: "text" };
import rows from "./wgsl/rows.wgsl" with { type: "text" };
import strided from "./wgsl/strided.wgsl" with { type: "text" };
import tiles from "./wgsl/tiles.wgsl" with { type: "text" };

/** A shorter dimension would leave most of a tile idle. */
const SHORTEST_TILED_DIMENSION = 8;

/** One way to walk the operands, whose dimensions are here innermost first. */
interface Walk {
  readonly name: "rows" | "tiles";
  readonly code: string;
  readonly constants: Constants;
  readonly tunable: Tunable;
  readonly innerRank: number;
  /** For each operand, the dimension along which its quads run. */
  readonly runAxes: readonly number[];
  measure(shape: readonly number[]): { workItems: number; workgroups: number };
}

function rowsWalk(gpu: Gpu, key: string, operands: readonly Operand[], overrides?: Launch): Walk {
  const vectorBytes = operands.slice(0, -1)
    .filter(({ strides }) => !strides.includes(0))
    .reduce((sum, { dtype }) => sum + 4 * sizeOf(dtype), 0);
  const tunable = chooseLaunch(gpu, {
    key: `${key}/rows,${vectorBytes}B`,
    // Enough quads to keep 32 bytes of loads in flight for each invocation.
    launch: { workgroupSize: 256, quads: vectorBytes >= 32 ? 1 : vectorBytes >= 16 ? 2 : 4 },
    space: { workgroupSize: [64, 128, 256, 512], quads: [1, 2, 4, 8] },
  }, overrides);
  assertInSpace(tunable, ["quads"]);
  const { workgroupSize, quads } = tunable.launch;
  return {
    name: "rows",
    code: rows,
    constants: { QUADS: quads },
    tunable,
    innerRank: 1,
    runAxes: operands.map(() => 0),
    measure([inner, ...outer]) {
      const workItems = Math.ceil(inner / 4) * numel(outer);
      return { workItems, workgroups: Math.ceil(workItems / (workgroupSize * quads)) };
    },
  };
}

function tilesWalk(gpu: Gpu, key: string, operands: readonly Operand[], overrides?: Launch): Walk {
  const tunable = chooseLaunch(gpu, {
    key: `${key}/tiles`,
    launch: { workgroupSize: 256, tileWidth: 16 },
    space: { workgroupSize: [64, 128, 256, 512, 1024], tileWidth: [4, 8, 16, 32] },
  }, overrides);
  const { workgroupSize, tileWidth } = tunable.launch;
  if (workgroupSize % tileWidth !== 0) {
    throw new InputError(`tileWidth ${tileWidth} must divide workgroupSize ${workgroupSize}`);
  }
  const turned = operands.map((operand, index) =>
    index < operands.length - 1 && adjacentAxis(operand) === 1
  );
  return {
    name: "tiles",
    code: [forOperand("a", loadBlock), forOperand("b", loadBlock), tiles].join("\n"),
    constants: { TILE_WIDTH: tileWidth, a_TRANSPOSED: turned[0], b_TRANSPOSED: turned[1] },
    tunable,
    innerRank: 2,
    runAxes: turned.map(Number),
    measure([along, across, ...outer]) {
      const workItems = Math.ceil(along / (4 * tileWidth)) *
        Math.ceil(across / (4 * workgroupSize / tileWidth)) * numel(outer);
      return { workItems, workgroups: workItems };
    },
  };
}

/** The outer dimension along which an input is adjacent though it is not along rows, or -1. */
function adjacentAxis({ shape, strides }: Operand): number {
  if (Math.abs(strides[0]) <= 1 || shape[0] < SHORTEST_TILED_DIMENSION) return -1;
  return strides.findIndex((stride, axis) =>
    stride === 1 && shape[axis] >= SHORTEST_TILED_DIMENSION
  );
}

function dispatchOf(
  gpu: Gpu,
  apply: ElementFunction,
  walk: Walk,
  piece: readonly Operand[],
  plain: boolean,
): { dispatch: Dispatch; accesses: Access[] } {
  const inputs = piece.slice(0, -1);
  const y = piece.at(-1)!;
  const accesses = piece.map((operand, index) =>
    plain && operand !== y ? "strided" : accessAlong(operand, walk.runAxes[index])
  );
  const { workgroupSize } = walk.tunable.launch;
  const rank = y.shape.length;
  const code = compose(
    {
      ...walk.constants,
      WORKGROUP_SIZE: workgroupSize,
      RANK: rank,
      OUTER_RANK: rank - walk.innerRank,
    },
    functionSnippet(apply, inputs[0].dtype, y.dtype),
    loadSnippet(SLOTS.a, inputs[0], accesses[0]),
    inputs[1] ? loadSnippet(SLOTS.b, inputs[1], accesses[1]) : noSecondInput,
    storeSnippet(SLOTS.y, y, accesses.at(-1)!),
    strided,
    walk.code,
  );
  // The shaders always have an input b; a function of one input ignores it.
  const lanes = [inputs[0], inputs.at(-1)!, y];
  const [a, b, target] = lanes.map(windowOnto);
  const { workItems, workgroups } = walk.measure(y.shape);
  const params = uniformWords(
    ...[a.offset, b.offset, target.offset, workItems],
    ...y.shape.flatMap((size, axis) => [...lanes.map(({ strides }) => strides[axis]), size]),
  );
  const dispatch = {
    shader: { label: `${apply.label} ${inputs[0].dtype} ${walk.name}`, code, workgroupSize },
    grid: foldGrid(gpu, workgroups),
    bindings: { ...apply.uniforms, params, a: a.window, b: b.window, y: target.window },
  };
  return { dispatch, accesses };
}

/** The choice of an elementwise kernel. */
export interface KernelOptions {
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
  { launch, plain = false }: KernelOptions,
): Program {
  const reorder = (operands: readonly Operand[], axes: number[]): Operand[] =>
    operands.map((operand) => ({ ...operand, ...permuted(operand, axes) }));
  const axes = [...merged[0].shape.keys()];
  let operands = reorder(merged, axes.toReversed());
  const across = !plain && operands.slice(0, -1).map(adjacentAxis).find((axis) => axis > 0);
  if (across) operands = reorder(operands, [...new Set([0, across, ...axes])]);

  const key = `${apply.family}/${merged[0].dtype}${plain ? "/basic" : ""}`;
  const walk = (across ? tilesWalk : rowsWalk)(gpu, key, operands, launch);
  const pieces = splitToFit(gpu, operands).map((piece) =>
    dispatchOf(gpu, apply, walk, piece, plain)
  );
  const { accesses } = pieces[0];
  const described = accesses.map((access, index) =>
    walk.runAxes[index] === 1 ? `transposed ${access}` : access
  );
  return {
    kernel: `${walk.name} (${described.slice(0, -1).join(", ")} → ${described.at(-1)})`,
    dispatches: pieces.map(({ dispatch }) => dispatch),
    tunable: walk.tunable,
  };
}
