/**
 * Activation functions. They keep their input's dtype and shape, keep NaN, and give the
 * function's limit at ±∞.
 *
 * @module
 */

export type { Activation, Coefficients } from "./element_function.ts";
export * from "./functions.ts";
export {
  type ActivationDescriptor,
  type ActivationSettings,
  type ActivationVariant,
  planActivation,
} from "./plan_activation.ts";
