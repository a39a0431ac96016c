// The tensors, tolerances and work of each operation, for a shape of B, n and C.

import {
  gateColumns,
  layerTensors,
  type MhcOperation,
  SIGNATURES,
} from "../../kernels/mhc/signatures.ts";
import {
  type DType,
  formatList,
  InputError,
  type LayoutInit,
  numel,
} from "../../kernels/runtime/mod.ts";
import type { Input, Output, Tolerance } from "../cases/case.ts";
import type { Problem } from "../cases/operation.ts";

const ATOL = 2e-5;
const LARGEST_GAIN = 1.5;

/** One ULP of a value under 4. */
const TIES: Partial<Record<DType, number>> = { f16: 2 ** -9, bf16: 2 ** -6 };

function gemmProblem([tokens, n, width]: readonly number[], dtype: DType): Problem {
  const [length, columns] = [n * width, gateColumns(n)];
  return {
    inputs: {
      x: { dtype, shape: [tokens, length] },
      phi: { dtype: "f32", shape: [length, columns], fill: { range: [-0.5, 0.5] } },
    },
    outputs: {
      y: { dtype: "f32", shape: [tokens, columns], tolerance: { rtol: 1e-3, atol: 1e-3 } },
    },
    flops: 2 * tokens * length * columns,
  };
}

function layerProblem(name: MhcOperation, shape: readonly number[], dtype: DType): Problem {
  const [, n, width] = shape;
  const layouts = layerTensors(name, { dtype, shape });
  const { inputs, outputs }: Record<string, readonly string[]> = SIGNATURES[name];
  // Weights of size 1/√K keep the logits near 1, where every gate is sensitive to them.
  const largestWeight = Math.sqrt(3 / (n * width));
  const ranges: Record<string, [number, number]> = {
    post: [0, 2],
    comb: [0, 2 / n],
    pre: [0.1, 1],
    fn: [-largestWeight, largestWeight],
    base: [-0.5, 0.5],
    scale: [0.5, 1.5],
    gain: [0.5, LARGEST_GAIN],
  };
  const input = (tensor: string): Input =>
    tensor in ranges ? { ...layouts[tensor], fill: { range: ranges[tensor] } } : layouts[tensor];

  // A new stream that falls on a tie may round the other way than in the reference. That carries
  // into y whole, times any gain, and into the gates through one weight.
  const tie = outputs.includes("streams") ? TIES[dtype] ?? 0 : 0;
  const carried: Record<string, number> = {
    streams: 0,
    y: inputs.includes("gain") ? LARGEST_GAIN : 1,
  };
  const output = (tensor: string): Output => {
    const atol = ATOL + tie * (carried[tensor] ?? largestWeight);
    const relative: Tolerance = layouts[tensor].dtype === "f32" ? { rtol: 1e-4 } : { ulps: 1 };
    return { ...layouts[tensor], tolerance: { ...relative, atol } };
  };

  // For each value: post's terms; then its logits, its square and its term of the blend.
  const multiplyAdds = (inputs.includes("f") ? n + 1 : 0) +
    (inputs.includes("fn") ? layouts.fn.shape[0] + 2 : 0);
  return {
    inputs: Object.fromEntries(inputs.map((tensor) => [tensor, input(tensor)])),
    outputs: Object.fromEntries(outputs.map((tensor) => [tensor, output(tensor)])),
    flops: 2 * numel(shape) * multiplyAdds,
  };
}

/** An operation's tensors and work at one size. */
export function problemOf(name: MhcOperation, shape: readonly number[], dtype: DType): Problem {
  if (shape.length !== 3) throw new InputError(`an mHC shape is BxnxC, not ${formatList(shape)}`);
  return name === "mhc-gemm" ? gemmProblem(shape, dtype) : layerProblem(name, shape, dtype);
}

/** The sizes that fill a shader's fields. The GEMM's x is flat, so n follows from y's columns. */
export function sizesOf(
  { x: { shape }, phi, y }: Readonly<Record<string, LayoutInit>>,
): Record<string, number> {
  const axes = phi ? 1 : 2;
  return {
    tokens: numel(shape.slice(0, -axes)),
    stream_count: phi ? Math.sqrt(y.shape.at(-1)! + 1) - 1 : shape.at(-2)!,
    features: numel(shape.slice(-axes)),
  };
}
