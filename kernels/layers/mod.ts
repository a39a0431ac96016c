/**
 * The layers of a transformer: matrix products, attention, softmax, the norms and the sums.
 *
 * @module
 */

export type { BlockFormat } from "./blocks.ts";
export * from "./functions.ts";
export type { LayerKernel, LayerVariant } from "./layer_plan.ts";
export * from "./plan_attention.ts";
export * from "./plan_matmul.ts";
export * from "./plan_rows.ts";
