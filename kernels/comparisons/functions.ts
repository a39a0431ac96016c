import { call } from "../runtime/plan/call.ts";
import type { Tensor } from "../runtime/tensor/gpu.ts";
import { type Comparison, type ComparisonSettings, planComparison } from "./plan_comparison.ts";

export interface ComparisonOptions extends ComparisonSettings {
  /** Receives the result, and is returned. It may be any view that does not overlap itself. */
  out?: Tensor<"bool">;
}

function compare(
  operation: Comparison,
  a: Tensor,
  b: Tensor,
  { out, variant, launch }: ComparisonOptions,
): Tensor<"bool"> {
  return call({
    settings: [operation, variant, launch],
    inputs: { a, b },
    outputs: { y: out },
    plan: (gpu) => planComparison(gpu, { operation, a, b, y: out, variant, launch }),
  }).y as Tensor<"bool">;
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
  return compare("eq", a, b, options);
}

/** a ≠ b, which is true where either is NaN. */
export function ne(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return compare("ne", a, b, options);
}

/** a < b. */
export function lt(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return compare("lt", a, b, options);
}

/** a ≤ b. */
export function le(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return compare("le", a, b, options);
}

/** a > b. */
export function gt(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return compare("gt", a, b, options);
}

/** a ≥ b. */
export function ge(a: Tensor, b: Tensor, options: ComparisonOptions = {}): Tensor<"bool"> {
  return compare("ge", a, b, options);
}
