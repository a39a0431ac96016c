import {
  assertKnownFields,
  assertOptions,
  call,
  callPlanner,
  type DType,
  type Tensor,
  type Tensors,
} from "../runtime/mod.ts";
import { planMhc, planMhcGemm, planMhcHead, planMhcPost } from "./plans.ts";
import type { MhcOptions } from "./settings.ts";
import { type MhcOperation, SIGNATURES } from "./signatures.ts";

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

/** A function's results are named as the next call's arguments. */
const RESULT_NAMES: Readonly<Record<string, string>> = {
  nextPre: "pre",
  nextPost: "post",
  nextComb: "comb",
};

/** Every step takes these, so that one set of options serves all the steps of a model. */
const STEP_OPTIONS = ["iterations", "eps", "normEps"];
const GEMM_OPTIONS = ["epilogue", "r", "alpha", "bias"];

/** Runs an operation. One `using` frees the results that `out` did not supply. */
function run<Results>(
  name: MhcOperation,
  inputs: Tensors,
  { out = {}, ...settings }: { out?: Partial<Results> },
): Results & Disposable {
  // Any operation's results may be named, so that one `out` serves all the steps of a model.
  assertKnownFields("out", out, ["streams", "y", "pre", "post", "comb"]);
  const names = SIGNATURES[name].outputs.map((output) => [output, RESULT_NAMES[output] ?? output]);
  const supplied = Object.fromEntries(
    names.map(([output, result]) => [output, (out as Tensors)[result]]),
  );
  const outputs = call({
    settings: [name, settings],
    inputs,
    outputs: supplied,
    plan(gpu) {
      assertOptions(name, settings, STEP_OPTIONS);
      return planMhc(gpu, name, { ...settings, ...inputs, ...supplied });
    },
  });
  return {
    ...Object.fromEntries(names.map(([output, result]) => [result, outputs[output]])) as Results,
    [Symbol.dispose]() {
      for (const output in outputs) if (!supplied[output]) outputs[output].dispose();
    },
  };
}

/** x[B, K]·phi[K, N], with an optional epilogue. The result is f32. */
export function mhcGemm(
  x: Tensor,
  phi: Tensor,
  options: MhcOptions<"mhc-gemm"> & { out?: Tensor<"f32"> } = {},
): Tensor<"f32"> {
  return callPlanner(planMhcGemm, "mhc-gemm", { x, phi }, options, GEMM_OPTIONS);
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
  options: MhcOptions<"mhc-pre"> & { out?: Partial<PreOutputs<D>> } = {},
): PreOutputs<D> & Disposable {
  return run("mhc-pre", { x, fn, base, scale }, options);
}

/** The step after a sublayer: y[j] = post[j]·f + Σᵢ comb[i, j]·x[i]. `out` may be `x`. */
export function mhcPost<D extends DType>(
  x: Tensor<D>,
  f: Tensor<D>,
  post: Tensor,
  comb: Tensor,
  options: MhcOptions<"mhc-post"> & { out?: Tensor<D> } = {},
): Tensor<D> {
  return callPlanner(planMhcPost, "mhc-post", { x, f, post, comb }, options, STEP_OPTIONS);
}

/** The step after the last layer: blends the streams into one, as the pre step does. */
export function mhcHead<D extends DType>(
  x: Tensor<D>,
  fn: Tensor,
  base: Tensor,
  scale: Tensor,
  options: MhcOptions<"mhc-head"> & { out?: Tensor<D> } = {},
): Tensor<D> {
  return callPlanner(planMhcHead, "mhc-head", { x, fn, base, scale }, options, STEP_OPTIONS);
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
  options: MhcOptions<"mhc-post-pre"> & { out?: Partial<PostPreOutputs<D>> } = {},
): PostPreOutputs<D> & Disposable {
  return run("mhc-post-pre", { x, f, post, comb, fn, base, scale }, options);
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
  options: MhcOptions<"mhc-pre-delayed"> & { out?: Partial<PreOutputs<D> & DelayedOutputs> } = {},
): PreOutputs<D> & DelayedOutputs & Disposable {
  return run("mhc-pre-delayed", { x, fn, base, scale, pre, gain }, options);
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
  options: MhcOptions<"mhc-post-pre-delayed"> & {
    out?: Partial<PostPreOutputs<D> & DelayedOutputs>;
  } = {},
): PostPreOutputs<D> & DelayedOutputs & Disposable {
  return run("mhc-post-pre-delayed", { x, f, post, comb, fn, base, scale, pre, gain }, options);
}
