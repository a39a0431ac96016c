import type { Gpu } from "../../kernels/runtime/mod.ts";
import { OPERATIONS } from "../families.ts";
import { runJob } from "../harness/job.ts";
import { Runner, type RunnerOptions } from "../harness/runner.ts";
import type { Result, Results } from "../results/results.ts";
import type { Experiment } from "./experiment.ts";
import type { Files } from "./files.ts";
import { experimentJobs } from "./jobs.ts";
import { loadExperiment } from "./load.ts";

/** Sanitizes, verifies and times an experiment. `gpu` must have been opened as `serial`. */
export async function tryShaders(
  gpu: Gpu,
  experiment: Experiment,
  files: Files,
  options: RunnerOptions = {},
): Promise<Results> {
  const loaded = await loadExperiment(experiment, files, OPERATIONS);
  using runner = new Runner(gpu, { thorough: true, endToEnd: false, ...options });
  const results: Result[] = [];
  for (const job of await experimentJobs(gpu, [loaded], options)) {
    results.push(...await runJob(job, runner));
  }
  return runner.document("try", results);
}
