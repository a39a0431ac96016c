/**
 * Elementwise comparisons, exact by IEEE 754 on any device, with NumPy's broadcasting.
 *
 * @module
 */

export * from "./functions.ts";
export {
  type Comparison,
  type ComparisonDescriptor,
  type ComparisonSettings,
  type ComparisonVariant,
  planComparison,
} from "./plan_comparison.ts";
