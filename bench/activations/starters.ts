import type { Activation } from "../../kernels/activations/mod.ts";
import type { StarterElement } from "../cases/starter/element_starter.ts";

const FAR_BELOW_ZERO =
  "if value < -80.0 {\n    return 0.0; // The formula gives NaN at minus infinity.\n  }";

function activationOf(...lines: string[]): StarterElement {
  const body = ["let value = load_x(i);", ...lines].join("\n  ");
  return { code: `fn element(i: u32) -> f32 {\n  ${body}\n}\n` };
}

/** Each activation as a newcomer would write it. */
export const ELEMENTS: Readonly<Record<Activation, StarterElement>> = {
  "relu": activationOf("return select(value, 0.0, value < 0.0);"),
  "leaky-relu": activationOf("return select(value, params.slope * value, value < 0.0);"),
  "elu": activationOf(
    "// exp(x) - 1 cancels near zero, where its series does not.",
    "let series = value * (1.0 + value * (0.5 + value / 6.0));",
    "let below = select(exp(value) - 1.0, series, value > -0.03);",
    "return select(value, params.alpha * below, value < 0.0);",
  ),
  "sigmoid": activationOf("return 1.0 / (1.0 + exp(-value));"),
  "silu": activationOf(FAR_BELOW_ZERO, "return value / (1.0 + exp(-value));"),
  "gelu": activationOf(
    FAR_BELOW_ZERO,
    "// (1 + tanh(u)) / 2 is the sigmoid of 2u, which does not cancel for negative u.",
    "let u = 0.7978845608 * (value + 0.044715 * value * value * value);",
    "return value / (1.0 + exp(-2.0 * u));",
  ),
  "gelu-erf": activationOf(
    FAR_BELOW_ZERO,
    "// WGSL has no erf. This is formula 7.1.26 of Abramowitz and Stegun, good to 1.5e-7.",
    "let z = abs(value) * 0.7071067812;",
    "let t = 1.0 / (1.0 + 0.3275911 * z);",
    "let high = 1.421413741 + t * (-1.453152027 + t * 1.061405429);",
    "let tail = 0.5 * t * (0.254829592 + t * (-0.284496736 + t * high)) * exp(-z * z);",
    "return value * select(1.0 - tail, tail, value < 0.0);",
  ),
};
