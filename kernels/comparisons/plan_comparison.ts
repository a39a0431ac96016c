import { preprocess } from "../../wgsl/read/template/preprocess.ts";
import { assertOneOf } from "../runtime/device/assertions.ts";
import { InputError } from "../runtime/device/errors.ts";
import type { Launch } from "../runtime/device/launch.ts";
import { elementwiseProgram } from "../runtime/elementwise/elementwise_program.ts";
import { Plan } from "../runtime/plan/plan.ts";
import { type DType, sizeOf } from "../runtime/tensor/dtype.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import { expectLayout, formatList, type LayoutInit, toLayout } from "../runtime/tensor/layout.ts";
import { broadcastShapes } from "../runtime/tensor/views.ts";
import compare from "./compare.wgsl" with { type: "text" };
import comparePairs from "./compare_pairs.wgsl" with { type: "text" };

/** A comparison: =, ≠, <, ≤, > or ≥. */
export type Comparison = "eq" | "ne" | "lt" | "le" | "gt" | "ge";

export const COMPARISONS: readonly Comparison[] = ["eq", "ne", "lt", "le", "gt", "ge"];

/** `basic` moves every element by itself, whatever the layout; `tuned` picks a path for it. */
export type ComparisonVariant = "basic" | "tuned";

/** Every kernel variant, simplest first. */
export const COMPARISON_VARIANTS: readonly ComparisonVariant[] = ["basic", "tuned"];

/** Which kernel runs, and how it is launched. */
export interface ComparisonSettings {
  /** Default `tuned`. */
  variant?: ComparisonVariant;
  /** Launch parameters that replace the kernel's own; `plan.tunable` lists them. */
  launch?: Launch;
}

/** A comparison, before any tensor exists. */
export interface ComparisonDescriptor extends ComparisonSettings {
  operation: Comparison;
  a: LayoutInit;
  /** The right operand, of the same dtype. */
  b: LayoutInit;
  /** The output: bool, of the broadcast shape; by default row-major. */
  y?: LayoutInit;
}

const INFINITIES: Partial<Record<DType, string>> = {
  f32: "0x7f800000u",
  f16: "0x7c00u",
  bf16: "0x7f80u",
};

function codeOf(operation: Comparison, dtype: DType): string {
  return preprocess(sizeOf(dtype) === 2 ? `${compare}\n${comparePairs}` : compare, {
    BITS: 8 * sizeOf(dtype),
    IS_FLOAT: dtype.includes("f"),
    IS_SIGNED: dtype.startsWith("i"),
    INFINITY_BITS: INFINITIES[dtype] ?? "",
    COMPARISON: operation,
    PAIR_COMPARISON: `pair_${operation}`,
  });
}

/**
 * Plans a comparison of tensors `a` and `b` into tensor `y`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu, planComparison } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using plan = planComparison(gpu, {
 *   operation: "lt",
 *   a: { dtype: "f32", shape: [64, 128], strides: [1, 64] },
 *   b: { dtype: "f32", shape: [64, 128] },
 * });
 * assert.equal(plan.kernel, "tiles (transposed vector, vector → vector)");
 * ```
 */
export function planComparison(gpu: Gpu, descriptor: ComparisonDescriptor): Plan {
  const { operation, variant = "tuned", launch } = descriptor;
  assertOneOf("comparison", operation, COMPARISONS);
  assertOneOf("variant", variant, COMPARISON_VARIANTS);
  const [left, right] = [toLayout(descriptor.a, "a"), toLayout(descriptor.b, "b")];
  if (left.dtype !== right.dtype) {
    throw new InputError(
      `${operation} needs one dtype, but a is ${left.dtype} of shape ${formatList(left.shape)} ` +
        `and b is ${right.dtype} of shape ${formatList(right.shape)}; convert one of them`,
    );
  }
  const apply = { label: operation, family: "comparisons", code: codeOf(operation, left.dtype) };
  return new Plan(gpu, {
    label: operation,
    inputs: { a: left, b: right },
    outputs: {
      y: expectLayout("y", descriptor.y, "bool", broadcastShapes(left.shape, right.shape)),
    },
    build: ({ a, b, y }) =>
      elementwiseProgram(gpu, apply, [a, b], y, { launch, plain: variant === "basic" }),
  });
}
