import { callPlanner, type DType, type Tensor } from "../runtime/mod.ts";
import { type ActivationSettings, type Coefficients, planActivation } from "./plan_activation.ts";

export interface ActivationOptions<D extends DType = DType> extends ActivationSettings {
  /** Receives the result, and is returned. It may be `x` itself. */
  out?: Tensor<D>;
}

/** max(x, 0). */
export function relu<D extends DType>(x: Tensor<D>, options: ActivationOptions<D> = {}): Tensor<D> {
  return callPlanner(planActivation, "relu", { x }, options);
}

/**
 * x where x ≥ 0, else slope·x. For a slope above 1, that is not max(slope·x, x).
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu, leakyRelu } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using x = gpu.tensor(new Float32Array([-2, 3]), [2]);
 * leakyRelu(x, { slope: 2, out: x }); // in place
 * assert.deepEqual([...await x.read()], [-4, 3]);
 * ```
 */
export function leakyRelu<D extends DType>(
  x: Tensor<D>,
  options: ActivationOptions<D> & Pick<Coefficients, "slope"> = {},
): Tensor<D> {
  return callPlanner(planActivation, "leaky-relu", { x }, options, ["slope"]);
}

/** x where x > 0, else alpha·(eˣ − 1). */
export function elu<D extends DType>(
  x: Tensor<D>,
  options: ActivationOptions<D> & Pick<Coefficients, "alpha"> = {},
): Tensor<D> {
  return callPlanner(planActivation, "elu", { x }, options, ["alpha"]);
}

/** 1 / (1 + e⁻ˣ). */
export function sigmoid<D extends DType>(
  x: Tensor<D>,
  options: ActivationOptions<D> = {},
): Tensor<D> {
  return callPlanner(planActivation, "sigmoid", { x }, options);
}

/** x·sigmoid(x). */
export function silu<D extends DType>(x: Tensor<D>, options: ActivationOptions<D> = {}): Tensor<D> {
  return callPlanner(planActivation, "silu", { x }, options);
}

/** GELU in its tanh form: x·(1 + tanh(√(2/π)·(x + 0.044715·x³))) / 2. */
export function gelu<D extends DType>(x: Tensor<D>, options: ActivationOptions<D> = {}): Tensor<D> {
  return callPlanner(planActivation, "gelu", { x }, options);
}

/** GELU in its exact form: x·(1 + erf(x/√2)) / 2. */
export function geluErf<D extends DType>(
  x: Tensor<D>,
  options: ActivationOptions<D> = {},
): Tensor<D> {
  return callPlanner(planActivation, "gelu-erf", { x }, options);
}
