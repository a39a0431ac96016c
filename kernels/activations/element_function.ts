import { type DefineValues, preprocess } from "../../wgsl/read/template/preprocess.ts";
import { assertFinite, assertOneOf } from "../runtime/device/assertions.ts";
import { type ElementFunction, type Gpu, halfFloatSnippet, sizeOf } from "../runtime/mod.ts";
import activation from "./wgsl/activation.wgsl" with { type: "text" };
import mathF32 from "./wgsl/math_f32.wgsl" with { type: "text" };
import mathF64 from "./wgsl/math_f64.wgsl" with { type: "text" };

/** An activation function. `gelu` is the tanh form. */
export type Activation = "relu" | "leaky-relu" | "elu" | "sigmoid" | "silu" | "gelu" | "gelu-erf";

export type ActivationDType = "f32" | "f16" | "bf16" | "f64";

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

/** The shader code and uniform of an activation. */
export function activationFunction(
  gpu: Gpu,
  operation: Activation,
  dtype: ActivationDType,
  { slope = 0.01, alpha = 1 }: Coefficients,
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
