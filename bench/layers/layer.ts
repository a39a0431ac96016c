import { LAYER_DTYPES, LAYER_VARIANTS } from "../../kernels/layers/layer_plan.ts";
import { type DType, numel, toNumbers } from "../../kernels/runtime/mod.ts";
import type { Answers, HostTensor, Output } from "../cases/case.ts";
import { elementStarter } from "../cases/starter/element_starter.ts";
import type { Operation } from "../cases/operation.ts";
import { toleranceOf } from "../cases/default_tolerances.ts";
import { HARD_ROWS } from "./hard_inputs.ts";

/** The default tolerance suits sums of up to this many terms. */
const USUAL_TERMS = 4096;

type Particulars = Omit<Operation, "family" | "outputs" | "dtypes" | "variants" | "starter">;

/** An operation of this family. `element` is its starter's WGSL for one element of y. */
export function layer(particulars: Particulars, element: string): Operation {
  const counts = [...particulars.axes!, "transpose_b", "Hkv", "causal", "causal_end"];
  return {
    family: "layers",
    outputs: ["y"],
    dtypes: LAYER_DTYPES,
    variants: LAYER_VARIANTS,
    starter(dtype, stored) {
      return elementStarter(this, dtype, { code: element, counts }, stored);
    },
    hardRows: HARD_ROWS[particulars.name],
    ...particulars,
  };
}

/** An output of sums in f32, whose rounding error grows as the root of their terms. */
export function summed(dtype: DType, shape: readonly number[], terms: number): Output {
  const usual = toleranceOf(dtype);
  const ofSums = toleranceOf("f32").scaled! * Math.sqrt(terms / USUAL_TERMS);
  return { dtype, shape, tolerance: { ...usual, scaled: Math.max(usual.scaled!, ofSums) } };
}

/** A tensor's values as float64, or one of the slices that have its last `rank` dimensions. */
export function widened(
  { data, dtype, shape }: HostTensor,
  rank = Infinity,
  index = 0,
): Float64Array {
  const length = numel(shape.slice(-rank));
  return new Float64Array(toNumbers(data.subarray(index * length, (index + 1) * length), dtype));
}

/** Joins the answers for the slices of `x` that have its last `rank` dimensions. */
export function overSlices(
  x: HostTensor,
  rank: number,
  rows: readonly number[] | undefined,
  evaluate: (slice: Float64Array, index: number) => Float64Array,
): Answers {
  const indices = rows ?? [...Array(numel(x.shape.slice(0, -rank))).keys()];
  let y: Float64Array | undefined;
  indices.forEach((index, position) => {
    const answers = evaluate(widened(x, rank, index), index);
    y ??= new Float64Array(indices.length * answers.length);
    y.set(answers, position * answers.length);
  });
  return { y: y ?? [] };
}
