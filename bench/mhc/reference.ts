// Applies references/mhc.ts, which takes one token, to a case's tensors.

import { type DType, fromNumbers, numel, toNumbers } from "../../kernels/runtime/mod.ts";
import { type MhcOperation, SIGNATURES } from "../../kernels/mhc/signatures.ts";
import * as reference from "../../references/mhc.ts";
import type { Answers } from "../cases/case.ts";
import type { Operation, Options } from "../cases/operation.ts";

/** The inputs that have a row for each token. */
export const OF_EACH_TOKEN = ["x", "f", "post", "comb", "pre"];

function answersOfToken(
  name: MhcOperation,
  inputs: Readonly<Record<string, Float64Array>>,
  options: Options & reference.GateConstants & reference.Epilogue,
  n: number,
  dtype: DType,
): Answers {
  const { x, phi, f, post, comb, fn, base, scale, pre, gain } = inputs;
  if (name === "mhc-gemm") {
    const sums = reference.gemm(x, phi);
    const hasEpilogue = options.epilogue === "sigmoid";
    return { y: hasEpilogue ? reference.sigmoidEpilogue(sums, options) : sums };
  }
  const streams = f ? reference.post(x, f, post, comb) : x;
  if (name === "mhc-post") return { y: streams };
  // The pre step sees the new streams as they are stored.
  const stored = f ? new Float64Array(toNumbers(fromNumbers(streams, dtype), dtype)) : x;
  const weights = { fn, base, scale };
  if (name === "mhc-head") return { y: reference.head(stored, n, weights, options) };
  if (gain) return { streams, ...reference.preDelayed(stored, pre, gain, weights, options) };
  const next = reference.pre(stored, n, weights, options);
  return { streams, ...next, nextPost: next.post, nextComb: next.comb };
}

/** Joins the answers of each token, or of the tokens under `rows` of the first dimension. */
export function referenceOf(name: MhcOperation): Operation["reference"] {
  return (inputs, options, rows) => {
    const { shape, dtype } = inputs.x;
    const leading = shape.slice(0, name === "mhc-gemm" ? -1 : -2);
    const [count, perRow] = [numel(leading), numel(leading.slice(1))];
    const tokens =
      rows?.flatMap((row) => Array.from({ length: perRow }, (_, i) => row * perRow + i)) ??
        Array.from({ length: count }, (_, token) => token);
    const { outputs } = SIGNATURES[name];
    const values: Record<string, Float64Array> = {};
    const joined: Record<string, Float64Array> = {};
    tokens.forEach((token, index) => {
      for (const [input, tensor] of Object.entries(inputs)) {
        if (OF_EACH_TOKEN.includes(input)) {
          const length = tensor.data.length / count;
          const own = tensor.data.subarray(token * length, (token + 1) * length);
          values[input] = new Float64Array(toNumbers(own, tensor.dtype));
        } else values[input] ??= new Float64Array(tensor.values);
      }
      const answers = answersOfToken(name, values, options as never, shape.at(-2)!, dtype);
      for (const output of outputs) {
        joined[output] ??= new Float64Array(tokens.length * answers[output].length);
        joined[output].set(answers[output], index * answers[output].length);
      }
    });
    return Object.fromEntries(outputs.map((output) => [output, joined[output] ?? []]));
  };
}
