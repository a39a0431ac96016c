import type { Gpu } from "../tensor/gpu.ts";
import type { Operand, Program } from "../plan/program.ts";
import { broadcast } from "../tensor/views.ts";
import { alignsInUnits, CHUNK_BYTES, chunksProgram } from "./dense.ts";
import { type ElementFunction, offers } from "./element_function.ts";
import { mergeDimensions } from "./merge_dimensions.ts";
import { type ElementwiseOptions, stridedProgram } from "./strided.ts";

export const EMPTY_PROGRAM: Program = { kernel: "empty", dispatches: [] };

/** Picks the fastest kernel that applies a function to one or two inputs, broadcast to `y`. */
export function elementwiseProgram(
  gpu: Gpu,
  apply: ElementFunction,
  inputs: readonly Operand[],
  y: Operand,
  options: ElementwiseOptions = {},
): Program {
  if (y.shape.includes(0)) return EMPTY_PROGRAM;
  const merged = mergeDimensions([
    ...inputs.map((input) => ({ ...input, ...broadcast(input, y.shape) })),
    y,
  ]);
  const isDense = inputs.length === 1 && offers(apply, "apply_chunk") &&
    alignsInUnits(merged, CHUNK_BYTES);
  return isDense
    ? chunksProgram(gpu, apply, merged, options.launch)
    : stridedProgram(gpu, apply, merged, options);
}
