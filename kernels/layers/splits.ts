// Splitting a long sum among workgroups, and merging their results.

import type { Dispatch } from "../../wgsl/read/dispatch.ts";
import { foldGrid, type Gpu, numel } from "../runtime/mod.ts";
import { layerDispatch } from "./dispatch.ts";
import { mostIterations, powerOfTwo } from "./layer_plan.ts";
import type { Matrix } from "./pieces.ts";
import merge from "./wgsl/merge.wgsl" with { type: "text" };

const WORKGROUP_SIZE = 128;
const SPLITS_PER_LANE = 4;

/** A shorter span costs more to merge than it saves. */
const FEWEST_STEPS = 4;

/** How a kernel walks along the sum. */
export interface Walk {
  /** The terms that one turn of its loop takes. */
  step: number;
  /** The turns of all loops within one such turn, itself included. Default 1. */
  iterations?: number;
  /** It has no loop, so each step is a span. */
  isOneStep?: boolean;
}

/** The terms in one span: enough spans to come near `splits`, each within the limit on loops. */
export function spanOf(gpu: Gpu, terms: number, splits: number, walk: Walk): number {
  const { step, iterations = 1, isOneStep } = walk;
  if (isOneStep) return step;
  const wanted = Math.max(1, Math.min(Math.floor(splits), gpu.limits.workgroupsPerDimension));
  const steps = Math.max(Math.ceil(terms / step / wanted), FEWEST_STEPS);
  return step * Math.min(steps, Math.max(1, Math.floor(mostIterations(gpu) / iterations)));
}

/** Merges `partials` into y. Attention also gives the `measures` of its softmax, and its `scale`. */
export function mergeDispatch(
  gpu: Gpu,
  partials: Matrix,
  y: Matrix,
  softmax?: { measures: Matrix; scale: number },
): Dispatch {
  const [planes, rows, columns] = y.shape;
  const splits = partials.shape[0] / planes;
  const lanes = powerOfTwo(splits / SPLITS_PER_LANE, 1, 32);
  const invocations = numel([planes, rows, Math.ceil(columns / 4), lanes]);
  return layerDispatch(gpu, {
    label: "merge",
    code: merge,
    switches: { SOFTMAX: Boolean(softmax) },
    constants: { WORKGROUP_SIZE, LANES: lanes },
  }, {
    grid: foldGrid(gpu, Math.ceil(invocations / WORKGROUP_SIZE)),
    inputs: { partials, ...softmax && { measures: softmax.measures } },
    outputs: { y },
    params: { planes, splits, ...softmax && { scale: { f32: softmax.scale } } },
  });
}
