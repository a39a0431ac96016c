/**
 * Activation functions. They keep their input's dtype and shape, keep NaN, and give the
 * function's limit at ±∞.
 *
 * @module
 */

export * from "./functions.ts";
export {
  type Activation,
  type ActivationDescriptor,
  type ActivationSettings,
  type ActivationVariant,
  type Coefficients,
  planActivation,
} from "./plan_activation.ts";
