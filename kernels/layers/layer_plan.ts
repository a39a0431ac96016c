// What the planners of all layers share.

import {
  assertInSpace,
  assertOneOf,
  chooseLaunch,
  copyProgram,
  type DType,
  EMPTY_PROGRAM,
  type Gpu,
  InputError,
  type Launch,
  type Layout,
  numel,
  type Operand,
  Plan,
  type Program,
  scratchOperand,
  type Tunable,
  withDenseOperands,
} from "../runtime/mod.ts";
import type { Matrix } from "./pieces.ts";

/** The dtypes of the layers' tensors. Sums are always in f32. */
export const LAYER_DTYPES: readonly DType[] = ["f32", "f16", "bf16"];

/** `basic` is the simplest kernel, and `tuned` the fastest for the shape and the device. */
export type LayerVariant = "basic" | "tuned";

/** The variants, simplest first. */
export const LAYER_VARIANTS: readonly LayerVariant[] = ["basic", "tuned"];

/** So many workgroups keep most of a large GPU busy. */
export const BUSY_WORKGROUPS = 100;

/** The numbers of workgroups that a split sum is worth aiming for. */
export const WORKGROUPS: readonly number[] = [1, 132, 264, 528, 792, 1056, 2112];

/** The options that pick a layer's kernel, and how it is launched. */
export interface LayerKernel {
  /** Default `tuned`. */
  variant?: LayerVariant;
  /** Launch parameters that replace the tuned kernel's own; `plan.tunable` lists them. */
  launch?: Launch;
}

interface LayerSpec extends LayerKernel {
  label: string;
  inputs: Readonly<Record<string, Layout>>;
  y: Layout;
  /** The dimensions that the kernels see: 2 or 3. The first takes in all of a tensor's others. */
  rank: number;
  /** Gives some operands other shapes, before that. */
  views?(operands: Readonly<Record<string, Operand>>): Record<string, Matrix>;
  /** Makes the dispatches for tensors that have elements. */
  build(matrices: Readonly<Record<string, Matrix>>): Program;
}

/** An operand with `rank` dimensions, or nothing if its strides do not let the kernels take it. */
function collapsed(operand: Matrix, rank: number): Matrix | undefined {
  const shape = [...new Array(rank).fill(1), ...operand.shape];
  const strides = [...new Array(rank).fill(0), ...operand.strides];
  const leading = shape.length - rank + 1;
  const stepped = [...shape.keys()].filter((axis) => shape[axis] > 1);
  const outer = stepped.filter((axis) => axis < leading);
  const step = strides[outer.at(-1) ?? 0];
  const isUsable = stepped.every((axis) => strides[axis] >= 0) &&
    (shape.at(-1) === 1 || strides.at(-1) === 1) &&
    outer.every((axis) => strides[axis] === step * numel(shape.slice(axis + 1, leading)));
  if (!isUsable) return undefined;
  return {
    ...operand,
    shape: [numel(shape.slice(0, leading)), ...shape.slice(leading)],
    strides: [step, ...strides.slice(leading, -1), 1],
  };
}

function programOf(gpu: Gpu, spec: LayerSpec, operands: Record<string, Operand>): Program {
  if (operands.y.shape.includes(0)) return EMPTY_PROGRAM;
  if (Object.values(operands).some(({ shape }) => shape.includes(0))) {
    // Sums of no terms. Scratch memory starts as zeros.
    const zero = scratchOperand("zero", { dtype: operands.y.dtype, shape: [] });
    const { dispatches } = copyProgram(gpu, zero, operands.y);
    return { kernel: "zeros", dispatches, scratch: { zero: 4 } };
  }
  const viewed = Object.entries({ ...operands, ...spec.views?.(operands) });
  const awkward = viewed.filter(([, operand]) => !collapsed(operand, spec.rank));
  return withDenseOperands(
    gpu,
    Object.fromEntries(awkward),
    ["y"],
    (dense) =>
      spec.build(Object.fromEntries(viewed.map(([name, operand]) => [
        name,
        collapsed({ ...operand, ...dense[name] }, spec.rank)!,
      ]))),
  );
}

/** A layer's plan. Views that its kernels cannot take are copied through scratch memory. */
export function layerPlan(gpu: Gpu, spec: LayerSpec): Plan {
  const { label, inputs, y, variant = "tuned", launch = {} } = spec;
  assertOneOf("variant", variant, LAYER_VARIANTS);
  if (variant === "basic" && Object.keys(launch).length > 0) {
    throw new InputError(`the basic kernel of ${label} has no launch parameters`);
  }
  const dtypes = Object.values({ ...inputs, y }).map(({ dtype }) => dtype);
  if (dtypes.includes("f16") && dtypes.includes("bf16")) {
    throw new InputError(`${label} cannot mix f16 with bf16; either may be mixed with f32`);
  }
  return new Plan(gpu, { label, inputs, outputs: { y }, build: (it) => programOf(gpu, spec, it) });
}

/** A kernel's launch. Every parameter but `workgroups` must have one of its declared values. */
export function layerLaunch<L extends Launch>(
  gpu: Gpu,
  defaults: Tunable<L>,
  overrides?: Launch,
): Tunable<L> {
  const tunable = chooseLaunch(gpu, { ...defaults, key: `layers/${defaults.key}` }, overrides);
  assertInSpace(tunable, Object.keys(tunable.space).filter((name) => name !== "workgroups"));
  return tunable;
}

/** The turns that all of an invocation's loops may take. lavapipe ends them at 65,535, silently. */
export function mostIterations(gpu: Gpu): number {
  return gpu.info.software ? 60_000 : Infinity;
}

/** The least power of two that is at least `value`, kept within two others. */
export function powerOfTwo(value: number, least: number, most: number): number {
  return Math.min(Math.max(2 ** Math.ceil(Math.log2(value)), least), most);
}

/** The size of square subgroup matrices of f16 with f32 sums, where the kernels can use them. */
export function matrixTile({ subgroupMatrixConfigs, limits, features }: Gpu): number | undefined {
  const { minSubgroupSize, maxSubgroupSize } = limits;
  if (!features.has("f16") || minSubgroupSize !== maxSubgroupSize) return undefined;
  return subgroupMatrixConfigs.find(({ componentType, resultComponentType, M, N, K }) =>
    componentType === "f16" && resultComponentType === "f32" && M === N && N === K &&
    (M === 8 || M === 16) && maxSubgroupSize >= M && maxSubgroupSize <= M * M / 8
  )?.M;
}
