// Chooses an elementwise operation's kernel from the layouts, and composes its dispatches.

import type { Dispatch } from "../../../wgsl/read/dispatch.ts";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import type { Launch } from "../device/launch.ts";
import { compose, forOperand, uniformWords } from "../program/compose.ts";
import { EMPTY_PROGRAM, type Operand, type Program } from "../program/program.ts";
import { foldGrid, splitToFit, windowOnto } from "../program/window.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { broadcast, permuted } from "../tensor/views.ts";
import { alignsInUnits, CHUNK_BYTES, chunksProgram } from "./dense.ts";
import { type ElementFunction, functionSnippet, offers } from "./element_function.ts";
import load from "./quads/load.wgsl" with { type: "text" };
import store from "./quads/store.wgsl" with { type: "text" };
import { rowsWalker } from "./rows_walker.ts";
import { adjacentAxis, tilesWalker } from "./tiles_walker.ts";
import type { QuadAccess, QuadWalk } from "./walk.ts";
import strided from "./wgsl/strided.wgsl" with { type: "text" };

export interface ElementwiseOptions {
  /** Launch parameters that replace the kernel's own. */
  launch?: Launch;
  /** Walks rows and loads single elements whatever the layout: the baseline for the other paths. */
  plain?: boolean;
}

/**
 * Rewrites operands of one shape with as few dimensions as possible, at least one. They are
 * ordered by the output's strides, coarsest first; the output is the last operand.
 */
export function mergeDimensions(operands: readonly Operand[]): Operand[] {
  const output = operands.at(-1)!;
  const axes = [...output.shape.keys()]
    .filter((axis) => output.shape[axis] !== 1)
    .sort((left, right) => Math.abs(output.strides[right]) - Math.abs(output.strides[left]));

  const merged: { size: number; strides: number[] }[] = [];
  for (const axis of axes) {
    const size = output.shape[axis];
    const strides = operands.map((operand) => operand.strides[axis]);
    const outer = merged.at(-1);
    if (outer?.strides.every((stride, index) => stride === strides[index] * size)) {
      merged[merged.length - 1] = { size: outer.size * size, strides };
    } else merged.push({ size, strides });
  }
  if (merged.length === 0) merged.push({ size: 1, strides: operands.map(() => 1) });

  return operands.map((operand, index) => ({
    ...operand,
    shape: merged.map(({ size }) => size),
    strides: merged.map(({ strides }) => strides[index]),
  }));
}

/** WGSL for `<name>_Unit` and `<name>_load`, which with no `access` gives zeros. */
function loadsOf(name: string, { dtype, inPlace }: Operand, access?: QuadAccess): string {
  const how = access && { [access.toUpperCase()]: true, IN_PLACE: inPlace };
  return forOperand(name, preprocess(load, { BITS: 8 * sizeOf(dtype), ...how }));
}

function dispatchOf(
  gpu: Gpu,
  apply: ElementFunction,
  piece: readonly Operand[],
  walk: QuadWalk,
  WORKGROUP_SIZE: number,
): Dispatch {
  const { accesses, innerRank, workItems, workgroups } = walk;
  // The shaders always have an input b; a function of one input ignores it.
  const bound = [piece[0], piece.at(-2)!, piece.at(-1)!];
  const [a, b, y] = bound;
  const RANK = y.shape.length;
  const code = compose(
    { ...walk.constants, WORKGROUP_SIZE, RANK, OUTER_RANK: RANK - innerRank },
    functionSnippet(apply, a.dtype, y.dtype),
    ...walk.movesOperands ? [] : [
      loadsOf("a", a, accesses[0]),
      loadsOf("b", b, piece.length > 2 ? accesses[1] : undefined),
      preprocess(store, { BITS: 8 * sizeOf(y.dtype), VECTOR: accesses.at(-1) === "vector" }),
    ],
    strided,
    walk.code,
  );
  const places = bound.map(windowOnto);
  const params = uniformWords(
    ...places.map(({ offset }) => offset),
    workItems,
    ...y.shape.flatMap((size, axis) => [...bound.map(({ strides }) => strides[axis]), size]),
  );
  const [left, right, target] = places.map(({ window }) => window);
  return {
    shader: { label: `${apply.label} ${a.dtype} ${walk.name}`, code },
    grid: foldGrid(gpu, workgroups),
    bindings: { ...apply.uniforms, params, a: left, b: right, y: target },
  };
}

function describe({ name, accesses, transposed }: QuadWalk): string {
  const moves = accesses.map((it, index) => transposed?.[index] ? `transposed ${it}` : it);
  return `${name} (${moves.slice(0, -1).join(", ")} → ${moves.at(-1)})`;
}

/** Picks the fastest kernel that applies a function to one or two inputs, broadcast to `y`. */
export function elementwiseProgram(
  gpu: Gpu,
  apply: ElementFunction,
  inputs: readonly Operand[],
  y: Operand,
  { launch, plain = false }: ElementwiseOptions = {},
): Program {
  if (y.shape.includes(0)) return EMPTY_PROGRAM;
  const merged = mergeDimensions([
    ...inputs.map((it) => ({ ...it, ...broadcast(it, y.shape) })),
    y,
  ]);
  if (inputs.length === 1 && offers(apply, "apply_chunk") && alignsInUnits(merged, CHUNK_BYTES)) {
    return chunksProgram(gpu, apply, merged, launch);
  }
  // The other kernels take the innermost dimension first, and next any that they tile across.
  const axes = [...merged[0].shape.keys()];
  let operands = merged.map((it) => permuted(it, axes.toReversed()));
  const across = !plain && operands.slice(0, -1).map(adjacentAxis).find((axis) => axis > 0);
  if (across) operands = operands.map((it) => permuted(it, [...new Set([0, across, ...axes])]));

  const key = `${apply.family}/${inputs[0].dtype}`;
  const { tunable, walk } = across
    ? tilesWalker(gpu, key, operands, launch, offers(apply, "apply_pair"))
    : rowsWalker(gpu, key, operands, launch, plain);
  const pieces = splitToFit(gpu, operands);
  const dispatches = pieces
    .map((piece) => dispatchOf(gpu, apply, piece, walk(piece), tunable.launch.workgroupSize));
  return { kernel: describe(walk(pieces[0])), dispatches, tunable };
}
