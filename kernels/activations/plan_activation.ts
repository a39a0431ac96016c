import { type DefineValues, preprocess } from "../../wgsl/read/template/preprocess.ts";
import { assertFinite, assertOneOf } from "../runtime/device/assertions.ts";
import { chooseLaunch, type Launch } from "../runtime/device/launch.ts";
import { alignsInUnits, CHUNK_BYTES, denseDispatches } from "../runtime/elementwise/dense.ts";
import { elementwiseProgram, mergeDimensions } from "../runtime/elementwise/elementwise_program.ts";
import { type ElementFunction, type Gpu, halfFloatSnippet, Plan } from "../runtime/mod.ts";
import type { Operand, Program } from "../runtime/program/program.ts";
import { assertDType, type DType, sizeOf } from "../runtime/tensor/dtype.ts";
import { expectLayout, type LayoutInit, toLayout } from "../runtime/tensor/layout.ts";
import activation from "./wgsl/activation.wgsl" with { type: "text" };
import basic from "./wgsl/basic.wgsl" with { type: "text" };
import float4 from "./wgsl/float4.wgsl" with { type: "text" };
import mathF32 from "./wgsl/math_f32.wgsl" with { type: "text" };
import mathF64 from "./wgsl/math_f64.wgsl" with { type: "text" };

/** An activation function. `gelu` is the tanh form. */
export type Activation = "relu" | "leaky-relu" | "elu" | "sigmoid" | "silu" | "gelu" | "gelu-erf";

/** The coefficients of the activations that have one. */
export interface Coefficients {
  /** `leaky-relu`'s factor for negative inputs. Default 0.01. */
  slope?: number;
  /** `elu`'s limit at −∞ is −alpha. Default 1. */
  alpha?: number;
}

/** What picks each function in activation.wgsl. */
const DEFINES: Readonly<Record<Activation, DefineValues>> = {
  "relu": { RELU: true },
  "leaky-relu": { LEAKY_RELU: true },
  "elu": { ELU: true },
  "sigmoid": { SIGMOID: true },
  "silu": { GATE_TAIL: "logistic_tail" },
  "gelu": { GATE_TAIL: "tanh_tail" },
  "gelu-erf": { GATE_TAIL: "normal_tail" },
};

export const ACTIVATIONS: readonly Activation[] = Object.keys(DEFINES) as Activation[];

/** Which kernel computes an activation. */
export type ActivationVariant = "basic" | "float4" | "tuned";

/** Every kernel variant, simplest first. */
export const ACTIVATION_VARIANTS: readonly ActivationVariant[] = ["basic", "float4", "tuned"];

/** Every dtype that activations take. f64 needs a device that has it. */
export const ACTIVATION_DTYPES: readonly DType[] = ["f32", "f16", "bf16", "f64"];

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

/** lavapipe silently ends an invocation's loops after 65,535 iterations. */
const MOST_ITERATIONS = 32_768;

/** The shader code and uniform of an activation. */
function activationFunction(
  gpu: Gpu,
  dtype: DType,
  { operation, slope = 0.01, alpha = 1 }: ActivationDescriptor,
): ElementFunction {
  assertOneOf("activation", operation, ACTIVATIONS);
  if (dtype === "f64") gpu.require(`${operation} in f64`, "f64", "int64");
  const [name, value] = operation === "elu" ? ["alpha", alpha] : ["slope", slope];
  assertFinite(name, value);
  const coefficient = (dtype === "f64" ? Float64Array : Float32Array).of(value);
  // With no slope the limit at −∞ is 0, but the product would be NaN.
  const defines = DEFINES[operation === "leaky-relu" && coefficient[0] === 0 ? "relu" : operation];
  const snippets = [
    dtype === "f64" ? mathF64 : preprocess(mathF32, { IS_F32: dtype === "f32" }),
    dtype === "f16" || dtype === "bf16" ? halfFloatSnippet(gpu, dtype, false) : "",
    preprocess(activation, { ...defines, BITS: 8 * sizeOf(dtype) }),
  ];
  const code = snippets.join("\n");
  return { label: operation, family: "activations", code, uniforms: { coefficient } };
}

/** The `basic` or `float4` kernel. Layouts that they cannot walk go to the strided kernels. */
function gridStrideProgram(
  gpu: Gpu,
  variant: "basic" | "float4",
  apply: ElementFunction,
  x: Operand,
  y: Operand,
  overrides?: Launch,
): Program {
  const tunable = chooseLaunch(gpu, {
    key: `activations/${apply.label}/${x.dtype}/${variant}`,
    launch: { workgroupSize: 256, workgroups: 64 },
    space: { workgroupSize: [64, 128, 256, 512], workgroups: [64, 256, 1024, 4096, 16384] },
  }, overrides);
  const unitBytes = variant === "float4" ? CHUNK_BYTES : Math.max(sizeOf(x.dtype), 4);
  const operands = mergeDimensions([x, y]);
  if (y.shape.includes(0) || !alignsInUnits(operands, unitBytes)) {
    return { ...elementwiseProgram(gpu, apply, [x], y), tunable: undefined };
  }
  const { workgroupSize, workgroups } = tunable.launch;
  const dispatches = denseDispatches(gpu, apply, operands, {
    name: variant,
    code: variant === "float4" ? float4 : basic,
    unitBytes,
    constants: { WORKGROUP_SIZE: workgroupSize },
    unitsPerDispatch: workgroupSize * workgroups * MOST_ITERATIONS,
    // No binding has this many units, and more invocations would overflow their u32 index.
    workgroups: () => Math.min(workgroups, Math.ceil(2 ** 30 / workgroupSize)),
  });
  const covering = Math.ceil(operands[0].shape[0] * sizeOf(x.dtype) / unitBytes);
  return { kernel: variant, dispatches, tunable: { ...tunable, covering } };
}

/** Plans an activation from tensor `x` to tensor `y`, which may be the same. */
export function planActivation(gpu: Gpu, descriptor: ActivationDescriptor): Plan {
  const { operation, variant = "tuned", launch } = descriptor;
  const input = toLayout(descriptor.x, "x");
  assertDType(`x of ${operation}`, input.dtype, ACTIVATION_DTYPES);
  assertOneOf("variant", variant, ACTIVATION_VARIANTS);
  const apply = activationFunction(gpu, input.dtype, descriptor);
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
