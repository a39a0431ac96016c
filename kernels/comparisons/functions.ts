import { callPlanner, type Tensor } from "../runtime/mod.ts";
import { type ComparisonSettings, planComparison } from "./plan_comparison.ts";

export interface ComparisonOptions extends ComparisonSettings {
  /** Receives the result, and is returned. It may be any view that does not overlap itself. */
  out?: Tensor<"bool">;
}

/**
 * a = b. NaN equals nothing, and −0 equals 0.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { eq, Gpu } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using a = gpu.tensor(new Float32Array([0, NaN, 2, 1]), [2, 2]);
 * using b = gpu.tensor(new Float32Array([-0, 1]), [2]);
 * using y = eq(a, b);
 * assert.deepEqual([...await y.read()], [1, 0, 0, 1]);
 * ```
 */
export function eq(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return callPlanner(planComparison, "eq", { a, b }, options);
}

/** a ≠ b, which is true where either is NaN. */
export function ne(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return callPlanner(planComparison, "ne", { a, b }, options);
}

/** a < b. */
export function lt(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return callPlanner(planComparison, "lt", { a, b }, options);
}

/** a ≤ b. */
export function le(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return callPlanner(planComparison, "le", { a, b }, options);
}

/** a > b. */
export function gt(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return callPlanner(planComparison, "gt", { a, b }, options);
}

/** a ≥ b. */
export function ge(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return callPlanner(planComparison, "ge", { a, b }, options);
}
