import { assertOneOf } from "../runtime/device/assertions.ts";
import { assertDType } from "../runtime/tensor/dtype.ts";
import { elementwiseProgram } from "../runtime/elementwise/elementwise_program.ts";
import { expectLayout } from "../runtime/tensor/expect_layout.ts";
import type { Gpu } from "../runtime/tensor/gpu.ts";
import type { Launch } from "../runtime/device/launch.ts";
import { type LayoutInit, toLayout } from "../runtime/tensor/layout.ts";
import { Plan } from "../runtime/plan/plan.ts";
import {
  type Activation,
  type ActivationDType,
  activationFunction,
  type Coefficients,
} from "./element_function.ts";
import { gridStrideProgram } from "./grid_stride.ts";

/** Which kernel computes an activation. */
export type ActivationVariant = "basic" | "float4" | "tuned";

/** Every kernel variant, simplest first. */
export const ACTIVATION_VARIANTS: readonly ActivationVariant[] = ["basic", "float4", "tuned"];

/** Every dtype that activations take. f64 needs a device that has it. */
export const ACTIVATION_DTYPES: readonly ActivationDType[] = ["f32", "f16", "bf16", "f64"];

/** Which kernel runs, and how it is launched. */
export interface ActivationSettings {
  /** Default `tuned`. */
  variant?: ActivationVariant;
  /** `basic` and `float4` take `workgroupSize` (default 256) and `workgroups` (default 64). */
  launch?: Launch;
}

/** An activation, before any tensor exists. */
export interface ActivationDescriptor extends Coefficients, ActivationSettings {
  operation: Activation;
  x: LayoutInit;
  /** The output; by default row-major. */
  y?: LayoutInit;
}

/** Plans an activation from tensor `x` to tensor `y`, which may be the same. */
export function planActivation(gpu: Gpu, descriptor: ActivationDescriptor): Plan {
  const { operation, variant = "tuned", launch } = descriptor;
  const input = toLayout(descriptor.x, "x");
  assertDType(`x of ${operation}`, input.dtype, ACTIVATION_DTYPES);
  assertOneOf("variant", variant, ACTIVATION_VARIANTS);
  const apply = activationFunction(gpu, operation, input.dtype as ActivationDType, descriptor);
  return new Plan(gpu, {
    label: operation,
    inputs: { x: input },
    outputs: { y: expectLayout("y", descriptor.y, input.dtype, input.shape) },
    inPlace: { x: "y" },
    build: ({ x, y }) =>
      variant === "tuned"
        ? elementwiseProgram(gpu, apply, [x], y, { launch })
        : gridStrideProgram(gpu, variant, apply, x, y, launch),
  });
}
