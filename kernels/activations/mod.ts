/**
 * Activation functions. They keep their input's dtype and shape, keep NaN, and give the
 * function's limit at ±∞.
 *
 * @module
 */

export {
  type Activation,
  type ActivationDType,
  ACTIVATIONS,
  type Coefficients,
} from "./element_function.ts";
export * from "./functions.ts";
export * from "./plan_activation.ts";
