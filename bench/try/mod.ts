/**
 * Trying a shader: what `kgauge try` does, for a program or a page.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu } from "@kgauge/kgauge";
 * import { filesOf, tryShaders } from "@kgauge/kgauge/shader";
 *
 * const files = filesOf({
 *   "double.wgsl": `
 *     @group(0) @binding(0) var<storage> x: array<f32>;
 *     @group(0) @binding(1) var<storage, read_write> y: array<f32>;
 *     @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
 *       y[id.x] = 2 * x[id.x];
 *     }`,
 *   "double.js": ({ x }: { x: Float64Array }) => x.map((value) => 2 * value),
 * });
 * using gpu = await Gpu.open({ serial: true });
 * const { results: [result] } = await tryShaders(gpu, {
 *   shaders: [{ file: "double.wgsl" }],
 *   in: { x: "f32[100]" },
 *   out: { y: "f32[100]" },
 *   ref: { file: "double.js" },
 * }, files);
 * // Two workgroups of 64 run past the end of 100 elements.
 * assert.equal(result.status, "fail");
 * assert.equal(result.findings?.[0].kind, "out-of-bounds");
 * ```
 *
 * @module
 */

import type { Gpu } from "../../kernels/runtime/mod.ts";
import { runJob } from "../harness/job.ts";
import { Runner, type RunnerOptions } from "../harness/runner.ts";
import type { Results } from "../results/results.ts";
import type { Experiment } from "./experiment.ts";
import type { Files } from "./files.ts";
import { experimentJobs } from "./jobs.ts";
import { loadExperiments } from "./load.ts";

export type * from "./experiment.ts";
export { type Files, filesOf, type SavedTensor, type TensorFile } from "./files.ts";
export type { ReferenceFunction, ReferenceInput } from "./work/function_reference.ts";

/** Sanitizes, verifies and times an experiment. `gpu` must have been opened as `serial`. */
export async function tryShaders(
  gpu: Gpu,
  experiment: Experiment,
  files: Files,
  options: RunnerOptions = {},
): Promise<Results> {
  const jobs = await experimentJobs(gpu, await loadExperiments([experiment], files), options);
  using runner = new Runner(gpu, { thorough: true, endToEnd: false, ...options });
  return runner.document("try", (await Array.fromAsync(jobs, (job) => runJob(job, runner))).flat());
}
