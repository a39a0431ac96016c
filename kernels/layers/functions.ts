import { callPlanner, type DType, type Tensor } from "../runtime/mod.ts";
import type { LayerKernel } from "./layer_plan.ts";
import { type AttentionSettings, planAttention } from "./plan_attention.ts";
import { type MatmulSettings, planMatmul } from "./plan_matmul.ts";
import { planRows } from "./plan_rows.ts";

/** The options of every layer. */
export interface LayerOptions<D extends DType> extends LayerKernel {
  /** The tensor to write, which may have another dtype than the first input. By default a new one. */
  out?: Tensor<D>;
}

/** eˣ over its sum, along the last dimension. */
export function softmax<D extends DType, E extends DType = D>(
  x: Tensor<D>,
  options: LayerOptions<E> = {},
): Tensor<E> {
  return callPlanner(planRows, "softmax", { x }, options);
}

/** x / √(mean(x²) + eps) · weight, along the last dimension. `eps` is 1e-6 by default. */
export function rmsNorm<D extends DType, E extends DType = D>(
  x: Tensor<D>,
  weight: Tensor,
  options: LayerOptions<E> & { eps?: number } = {},
): Tensor<E> {
  return callPlanner(planRows, "rms-norm", { x, weight }, options, ["eps"]);
}

/** (x − mean) / √(variance + eps) · weight + bias, likewise. `eps` is 1e-5 by default. */
export function layerNorm<D extends DType, E extends DType = D>(
  x: Tensor<D>,
  weight: Tensor,
  bias: Tensor,
  options: LayerOptions<E> & { eps?: number } = {},
): Tensor<E> {
  return callPlanner(planRows, "layer-norm", { x, weight, bias }, options, ["eps"]);
}

/** The sums along the last dimension, which the result lacks. */
export function sum<D extends DType, E extends DType = D>(
  x: Tensor<D>,
  options: LayerOptions<E> = {},
): Tensor<E> {
  return callPlanner(planRows, "sum", { x }, options);
}

/** The running sums along the last dimension. Each includes its own element. */
export function cumsum<D extends DType, E extends DType = D>(
  x: Tensor<D>,
  options: LayerOptions<E> = {},
): Tensor<E> {
  return callPlanner(planRows, "cumsum", { x }, options);
}

/** a[…, K]·b[K, N]. */
export function matmul<D extends DType, E extends DType = D>(
  a: Tensor<D>,
  b: Tensor,
  options: LayerOptions<E> & MatmulSettings = {},
): Tensor<E> {
  return callPlanner(planMatmul, "matmul", { a, b }, options, ["transposeB", "format"]);
}

/** softmax(q·kᵀ / √D)·v, for q[…, H, T, D] and k, v[…, Hk, S, D]. */
export function attention<D extends DType, E extends DType = D>(
  q: Tensor<D>,
  k: Tensor,
  v: Tensor,
  options: LayerOptions<E> & AttentionSettings = {},
): Tensor<E> {
  return callPlanner(planAttention, "attention", { q, k, v }, options, ["causal"]);
}
