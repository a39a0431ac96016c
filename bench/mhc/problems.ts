import { gateColumns } from "../../kernels/mhc/geometry.ts";
import { formatList } from "../../kernels/runtime/tensor/layout.ts";
import { type DType, InputError } from "../../kernels/runtime/mod.ts";
import type { Input, Output, Tolerance } from "../cases/case.ts";
import type { Operation, Problem } from "../cases/operation.ts";

type Describe = (sizes: Sizes) => Omit<Problem, "sampledRows">;

interface Sizes {
  tokens: number;
  n: number;
  width: number;
  dtype: DType;
}

/** Cases with more values of x than the headline GEMM are verified on a sample of tokens. */
const MOST_VALUES_VERIFIED = 1024 * 4 * 4096;
const SAMPLED_TOKENS = 128;

const F32: Tolerance = { rtol: 1e-4, atol: 2e-5 };

function streamTolerance(dtype: DType): Tolerance {
  return dtype === "f32" ? F32 : { ulps: 1, atol: F32.atol };
}

function uniform(shape: readonly number[], low: number, high: number): Input {
  return { dtype: "f32", shape, fill: { range: [low, high] } };
}

/** Weights of size 1/√K keep the logits near 1, where every gate is sensitive to them. */
function weights({ n, width }: Sizes, rows: number, scales: number): Problem["inputs"] {
  const bound = Math.sqrt(3 / (n * width));
  return {
    fn: uniform([rows, n * width], -bound, bound),
    base: uniform([rows], -0.5, 0.5),
    scale: uniform([scales], 0.5, 1.5),
  };
}

function streams({ tokens, n, width, dtype }: Sizes): Input & Output {
  return { dtype, shape: [tokens, n, width] };
}

function mixed({ tokens, width, dtype }: Sizes): Output {
  return { dtype, shape: [tokens, width], tolerance: streamTolerance(dtype) };
}

const gemm: Describe = ({ tokens, n, width, dtype }) => ({
  inputs: {
    x: { dtype, shape: [tokens, n * width] },
    phi: uniform([n * width, gateColumns(n)], -0.5, 0.5),
  },
  outputs: {
    y: { dtype: "f32", shape: [tokens, gateColumns(n)], tolerance: { rtol: 1e-3, atol: 1e-3 } },
  },
  flops: 2 * tokens * n * width * gateColumns(n),
});

const head: Describe = (sizes) => ({
  inputs: { x: streams(sizes), ...weights(sizes, sizes.n, 1) },
  outputs: { y: mixed(sizes) },
  flops: 2 * sizes.tokens * sizes.n * sizes.width * (sizes.n + 2),
});

const pre: Describe = (sizes) => {
  const { tokens, n, width } = sizes;
  return {
    inputs: { x: streams(sizes), ...weights(sizes, gateColumns(n), 3) },
    outputs: {
      y: mixed(sizes),
      post: { dtype: "f32", shape: [tokens, n], tolerance: F32 },
      comb: { dtype: "f32", shape: [tokens, n, n], tolerance: F32 },
    },
    flops: 2 * tokens * n * width * (gateColumns(n) + 2),
  };
};

const post: Describe = (sizes) => {
  const { tokens, n, width, dtype } = sizes;
  return {
    inputs: {
      x: streams(sizes),
      f: { dtype, shape: [tokens, width] },
      post: uniform([tokens, n], 0, 2),
      comb: uniform([tokens, n, n], 0, 2 / n),
    },
    outputs: { y: { ...streams(sizes), tolerance: streamTolerance(dtype) } },
    flops: 2 * tokens * n * width * (n + 1),
  };
};

/**
 * A new stream that falls on a tie may round the other way than in the reference, by one ULP of a
 * value under 4. That carries into y whole, and into the gates through one weight.
 */
const postPre: Describe = (sizes) => {
  const [first, second] = [post(sizes), pre(sizes)];
  const tie = { f16: 2 ** -9, bf16: 2 ** -6 }[sizes.dtype as string] ?? 0;
  const widened = (output: Output, by: number): Output => ({
    ...output,
    tolerance: { ...output.tolerance, atol: F32.atol! + by },
  });
  const throughWeight = tie * Math.sqrt(3 / (sizes.n * sizes.width));
  return {
    inputs: { ...first.inputs, ...second.inputs },
    outputs: {
      streams: first.outputs.y,
      y: widened(second.outputs.y, tie),
      nextPost: widened(second.outputs.post, throughWeight),
      nextComb: widened(second.outputs.comb, throughWeight),
    },
    flops: first.flops! + second.flops!,
  };
};

function problemOf(describe: Describe): Operation["problem"] {
  return (shape, dtype) => {
    if (shape.length !== 3) throw new InputError(`an mHC shape is BxnxC, not ${formatList(shape)}`);
    const [tokens, n, width] = shape;
    const sampledRows = tokens * n * width > MOST_VALUES_VERIFIED ? SAMPLED_TOKENS : undefined;
    return { ...describe({ tokens, n, width, dtype }), sampledRows };
  };
}

/** The tensors and work of each mHC operation, for a shape of B, n and C. */
export const MHC_PROBLEMS = {
  gemm: problemOf(gemm),
  pre: problemOf(pre),
  post: problemOf(post),
  head: problemOf(head),
  postPre: problemOf(postPre),
} as const;
