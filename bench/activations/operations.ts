import {
  type Activation,
  ACTIVATION_DTYPES,
  ACTIVATION_VARIANTS,
  ACTIVATIONS,
  planActivation,
} from "../../kernels/activations/plan_activation.ts";
import { type DType, numel, sizeOf, toNumbers } from "../../kernels/runtime/mod.ts";
import type { HostTensor, RandomFill, Tolerance } from "../cases/case.ts";
import { everyHalf } from "../cases/host_inputs.ts";
import { ELEMENTWISE_SHAPES, type Operation, type Options } from "../cases/operation.ts";
import { elementStarter } from "../cases/starter/element_starter.ts";
import { ELEMENTS } from "./starters.ts";
import * as reference from "../../references/activations.ts";

/** Both signs, well into every function's tails, and some exact zeros. */
export const ACTIVATION_INPUTS: RandomFill = { range: [-8, 8], zeros: 0.01 };

// The absolute parts allow for flushed results under 1e-30, and for f64's last subnormal digits.
const TOLERANCES: Partial<Record<DType, Tolerance>> = {
  f32: { rtol: 1e-4, atol: 1e-30 },
  f16: { ulps: 1 },
  bf16: { ulps: 1, atol: 1e-30 },
  f64: { rtol: 1e-9, atol: 1e-320 },
};

interface ActivationFormula {
  evaluate(x: number, coefficient: number): number;
  /** Operations in the formula as written, a transcendental function counting as one. */
  flops: number;
  options?: Operation["options"];
}

const FORMULAS: Readonly<Record<Activation, ActivationFormula>> = {
  "relu": { evaluate: reference.relu, flops: 1 },
  "leaky-relu": {
    evaluate: reference.leakyRelu,
    flops: 1,
    options: { slope: { description: "the factor for negative inputs", default: 0.01 } },
  },
  "elu": {
    evaluate: reference.elu,
    flops: 3,
    options: { alpha: { description: "the limit at −∞ is −alpha", default: 1 } },
  },
  "sigmoid": { evaluate: reference.sigmoid, flops: 3 },
  "silu": { evaluate: reference.silu, flops: 4 },
  "gelu": { evaluate: reference.gelu, flops: 9 },
  "gelu-erf": { evaluate: reference.geluErf, flops: 5 },
};

function evaluateAll(
  { evaluate }: ActivationFormula,
  x: HostTensor,
  options: Options,
): Float64Array {
  const coefficient = Number(options.slope ?? options.alpha);
  const mapped = (values: ArrayLike<number>): Float64Array => {
    const results = new Float64Array(values);
    for (let i = 0; i < results.length; i++) results[i] = evaluate(results[i], coefficient);
    return results;
  };
  if (sizeOf(x.dtype) !== 2 || x.data.length <= 1 << 16) return mapped(x.values);
  // A large 16-bit tensor repeats its values, so each is evaluated once.
  const table = mapped(toNumbers(everyHalf(x.dtype), x.dtype));
  const bits = new Uint16Array(x.data.buffer, x.data.byteOffset, x.data.length);
  const results = new Float64Array(bits.length);
  for (let i = 0; i < bits.length; i++) results[i] = table[bits[i]];
  return results;
}

function activationOperation(operation: Activation): Operation {
  const formula = FORMULAS[operation];
  return {
    family: "activations",
    name: operation,
    inputs: ["x"],
    outputs: ["y"],
    dtypes: ACTIVATION_DTYPES,
    variants: ACTIVATION_VARIANTS,
    options: formula.options ?? {},
    defaultShapes: ELEMENTWISE_SHAPES,
    starter(dtype, stored) {
      return elementStarter(this, dtype, ELEMENTS[operation], stored);
    },
    // The planner validates the variant and the options.
    plan: (gpu, { x, y }, options, kernel) =>
      planActivation(gpu, { ...options, ...kernel as object, operation, x, y }),
    reference: ({ x }, options) => ({ y: evaluateAll(formula, x, options) }),
    problem: (shape, dtype) => ({
      inputs: { x: { dtype, shape, fill: ACTIVATION_INPUTS } },
      outputs: { y: { dtype, shape, tolerance: TOLERANCES[dtype] } },
      flops: formula.flops * numel(shape),
    }),
  };
}

export const ACTIVATION_OPERATIONS = Object.fromEntries(
  ACTIVATIONS.map((name) => [name, activationOperation(name)]),
) as Readonly<Record<Activation, Operation>>;
