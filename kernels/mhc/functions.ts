import { call } from "../runtime/plan/call.ts";
import type { Plan, Tensors } from "../runtime/plan/plan.ts";
import type { DType } from "../runtime/tensor/dtype.ts";
import type { Gpu, Tensor } from "../runtime/tensor/gpu.ts";
import {
  MHC_TENSORS,
  type MhcOperation,
  planMhcGemm,
  planMhcHead,
  planMhcPost,
  planMhcPostPre,
  planMhcPostPreDelayed,
  planMhcPre,
  planMhcPreDelayed,
} from "./plans.ts";
import type { GateSettings, GemmEpilogue, MhcOptions } from "./settings.ts";

/** A sublayer's input, and the gates to pass to `mhcPost` with its output. */
export interface PreOutputs<D extends DType> {
  /** The sublayer's input, […, C]. */
  y: Tensor<D>;
  /** The gates of the sublayer's output, […, n]. */
  post: Tensor<"f32">;
  /** The doubly stochastic mixing matrices, […, n, n]. */
  comb: Tensor<"f32">;
}

/** One sublayer's new streams, and the next one's input and gates. */
export interface PostPreOutputs<D extends DType> extends PreOutputs<D> {
  /** The new streams, […, n, C]. */
  streams: Tensor<D>;
}

/** What a delayed step gives beside those. */
export interface DelayedOutputs {
  /** The gates with which the next delayed step blends the streams, […, n]. */
  pre: Tensor<"f32">;
}

type AnyPlanner = (gpu: Gpu, descriptor: never) => Plan;

/** A function's results are named as the next call's arguments. */
const RESULT_NAMES: Readonly<Record<string, string>> = {
  nextPre: "pre",
  nextPost: "post",
  nextComb: "comb",
};

function run(
  label: MhcOperation,
  planner: AnyPlanner,
  inputs: Tensors,
  outputs: Partial<Tensors>,
  settings: object,
): Tensors {
  const plan = (gpu: Gpu): Plan => planner(gpu, { ...settings, ...inputs, ...outputs } as never);
  return call({ settings: [label, settings], inputs, outputs, plan });
}

/** Runs an operation with several outputs. One `using` frees those that `out` did not supply. */
function runForAll<Results>(
  label: MhcOperation,
  planner: AnyPlanner,
  inputs: Tensors,
  { out = {}, ...settings }: { out?: Partial<Results> },
): Results & Disposable {
  const names = MHC_TENSORS[label].outputs.map((name) => [name, RESULT_NAMES[name] ?? name]);
  const supplied = Object.fromEntries(
    names.map(([name, result]) => [name, (out as Tensors)[result]]),
  );
  const outputs = run(label, planner, inputs, supplied, settings);
  return {
    ...Object.fromEntries(names.map(([name, result]) => [result, outputs[name]])) as Results,
    [Symbol.dispose]() {
      for (const name in outputs) if (!supplied[name]) outputs[name].dispose();
    },
  };
}

/** x[B, K]·phi[K, N], with an optional epilogue. The result is f32. */
export function mhcGemm(
  x: Tensor,
  phi: Tensor,
  options: GemmEpilogue & MhcOptions<"matrix"> & { out?: Tensor<"f32"> } = {},
): Tensor<"f32"> {
  const { out, ...settings } = options;
  return run("mhc-gemm", planMhcGemm, { x, phi }, { y: out }, settings).y as Tensor<"f32">;
}

/**
 * The step before a sublayer: blends the streams x[…, n, C] into its input, and finds the gates
 * for the step after it.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu, mhcPost, mhcPre, relu } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using x = gpu.tensor(new Float32Array([1, 2, 3, 4, 5, 6]), [1, 2, 3]);
 * using fn = gpu.zeros([8, 6]);
 * using base = gpu.zeros([8]);
 * using scale = gpu.tensor(new Float32Array([1, 1, 1]));
 *
 * using pre = mhcPre(x, fn, base, scale);
 * using f = relu(pre.y); // the sublayer
 * using next = mhcPost(x, f, pre.post, pre.comb);
 * assert.deepEqual([...await next.read()].map(Math.round), [5, 7, 9, 5, 7, 9]);
 * ```
 */
export function mhcPre<D extends DType>(
  x: Tensor<D>,
  fn: Tensor,
  base: Tensor,
  scale: Tensor,
  options: GateSettings & MhcOptions<"matrix"> & { out?: Partial<PreOutputs<D>> } = {},
): PreOutputs<D> & Disposable {
  return runForAll("mhc-pre", planMhcPre, { x, fn, base, scale }, options);
}

/** The step after a sublayer: y[j] = post[j]·f + Σᵢ comb[i, j]·x[i]. `out` may be `x`. */
export function mhcPost<D extends DType>(
  x: Tensor<D>,
  f: Tensor<D>,
  post: Tensor,
  comb: Tensor,
  options: MhcOptions & { out?: Tensor<D> } = {},
): Tensor<D> {
  const { out, ...settings } = options;
  return run("mhc-post", planMhcPost, { x, f, post, comb }, { y: out }, settings).y as Tensor<D>;
}

/** The step after the last layer: blends the streams into one, as the pre step does. */
export function mhcHead<D extends DType>(
  x: Tensor<D>,
  fn: Tensor,
  base: Tensor,
  scale: Tensor,
  options: Omit<GateSettings, "iterations"> & MhcOptions<"matrix"> & { out?: Tensor<D> } = {},
): Tensor<D> {
  const { out, ...settings } = options;
  return run("mhc-head", planMhcHead, { x, fn, base, scale }, { y: out }, settings).y as Tensor<D>;
}

/** The step between two sublayers: `mhcPost`, then `mhcPre` on its result, fused. */
export function mhcPostPre<D extends DType>(
  x: Tensor<D>,
  f: Tensor<D>,
  post: Tensor,
  comb: Tensor,
  fn: Tensor,
  base: Tensor,
  scale: Tensor,
  options: GateSettings & MhcOptions<"matrix" | "unfused"> & {
    out?: Partial<PostPreOutputs<D>>;
  } = {},
): PostPreOutputs<D> & Disposable {
  return runForAll("mhc-post-pre", planMhcPostPre, { x, f, post, comb, fn, base, scale }, options);
}

/**
 * DeepSeek-V4.1's step before the first sublayer. It blends the streams with the given `pre`
 * […, n], takes the blend's RMS norm with `gain` [C], and finds all three gates for the next step.
 */
export function mhcPreDelayed<D extends DType>(
  x: Tensor<D>,
  fn: Tensor,
  base: Tensor,
  scale: Tensor,
  pre: Tensor,
  gain: Tensor,
  options: GateSettings & MhcOptions<"matrix"> & {
    out?: Partial<PreOutputs<D> & DelayedOutputs>;
  } = {},
): PreOutputs<D> & DelayedOutputs & Disposable {
  const inputs = { x, fn, base, scale, pre, gain };
  return runForAll("mhc-pre-delayed", planMhcPreDelayed, inputs, options);
}

/** DeepSeek-V4.1's step between two sublayers: `mhcPost`, then `mhcPreDelayed`, fused. */
export function mhcPostPreDelayed<D extends DType>(
  x: Tensor<D>,
  f: Tensor<D>,
  post: Tensor,
  comb: Tensor,
  fn: Tensor,
  base: Tensor,
  scale: Tensor,
  pre: Tensor,
  gain: Tensor,
  options: GateSettings & MhcOptions<"matrix" | "unfused"> & {
    out?: Partial<PostPreOutputs<D> & DelayedOutputs>;
  } = {},
): PostPreOutputs<D> & DelayedOutputs & Disposable {
  const inputs = { x, f, post, comb, fn, base, scale, pre, gain };
  return runForAll("mhc-post-pre-delayed", planMhcPostPreDelayed, inputs, options);
}
