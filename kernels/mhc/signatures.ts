// What each operation takes and gives.

import type { DType, LayoutInit } from "../runtime/mod.ts";

export const STREAM_DTYPES: readonly DType[] = ["f32", "f16", "bf16"];

const PROJECTING = ["basic", "matrix", "tuned"] as const;
const FUSED = ["basic", "unfused", "matrix", "tuned"] as const;

/** Each operation's inputs and outputs, in order, and its variants, simplest first. */
export const SIGNATURES = {
  "mhc-gemm": { inputs: ["x", "phi"], outputs: ["y"], variants: PROJECTING },
  "mhc-pre": {
    inputs: ["x", "fn", "base", "scale"],
    outputs: ["y", "post", "comb"],
    variants: PROJECTING,
  },
  "mhc-post": { inputs: ["x", "f", "post", "comb"], outputs: ["y"], variants: ["basic", "tuned"] },
  "mhc-head": { inputs: ["x", "fn", "base", "scale"], outputs: ["y"], variants: PROJECTING },
  "mhc-post-pre": {
    inputs: ["x", "f", "post", "comb", "fn", "base", "scale"],
    outputs: ["streams", "y", "nextPost", "nextComb"],
    variants: FUSED,
  },
  "mhc-pre-delayed": {
    inputs: ["x", "fn", "base", "scale", "pre", "gain"],
    outputs: ["y", "nextPre", "nextPost", "nextComb"],
    variants: PROJECTING,
  },
  "mhc-post-pre-delayed": {
    inputs: ["x", "f", "post", "comb", "fn", "base", "scale", "pre", "gain"],
    outputs: ["streams", "y", "nextPre", "nextPost", "nextComb"],
    variants: FUSED,
  },
} as const;

export type MhcOperation = keyof typeof SIGNATURES;

/** The names of an operation's inputs, outputs or variants. */
export type NamesOf<Name extends MhcOperation, Part extends "inputs" | "outputs" | "variants"> =
  (typeof SIGNATURES)[Name][Part][number];

/** N: the pre, post and comb logits of `streams` streams. */
export function gateColumns(streams: number): number {
  return 2 * streams + streams * streams;
}

/** The dtype and shape of every tensor that an operation on the streams x[…, n, C] may have. */
export function layerTensors(name: MhcOperation, x: LayoutInit): Record<string, LayoutInit> {
  const { dtype, shape } = x;
  const [leading, [n, width]] = [shape.slice(0, -2), shape.slice(-2)];
  const f32 = (...shape: number[]): LayoutInit => ({ dtype: "f32", shape });
  const [streams, f] = [{ dtype, shape }, { dtype, shape: [...leading, width] }];
  const [gates, comb] = [f32(...leading, n), f32(...leading, n, n)];
  const [logits, scales] = name === "mhc-head" ? [n, 1] : [gateColumns(n), 3];
  return {
    ...{ x: streams, f, streams, y: name === "mhc-post" ? streams : f },
    ...{ pre: gates, post: gates, comb, nextPre: gates, nextPost: gates, nextComb: comb },
    ...{ fn: f32(logits, n * width), base: f32(logits), scale: f32(scales), gain: f32(width) },
  };
}
