import type { Job } from "../../../bench/harness/job.ts";
import { stemOf } from "../../../bench/try/files.ts";
import { CompileError } from "../../../wgsl/read/template/source.ts";
import { experimentJobs, type JobOptions } from "../../../bench/try/jobs.ts";
import type { LoadedExperiment } from "../../../bench/try/load.ts";
import { type Gpu, UnsupportedError } from "../../../kernels/runtime/mod.ts";

function isRefusal(error: unknown): error is CompileError | UnsupportedError {
  return error instanceof CompileError || error instanceof UnsupportedError;
}

function refusedJob({ experiment }: LoadedExperiment, index: number, refusal: Error): Job {
  const [{ file, passes }] = experiment.shaders;
  const id = `try/${experiment.name ?? stemOf(file ?? passes![0].file)}/kernel-${index + 1}`;
  const outcome = refusal instanceof CompileError
    ? { id, status: "fail", reason: `it does not compile: ${refusal.message}` } as const
    : { id, status: "bypassed", reason: refusal.message } as const;
  return { id, run: () => Promise.resolve(outcome) };
}

/**
 * A suite's jobs. Where `try` would stop at a kernel that the device refuses, that is a result
 * here: the reader cannot mend it, and the author wants to hear of it, and of the other kernels.
 */
export async function suiteJobs(
  gpu: Gpu,
  experiments: readonly LoadedExperiment[],
  given?: JobOptions,
): Promise<Job[]> {
  // With this, all that is still thrown is the refusal of a reference shader.
  const options = { ...given, keepRefused: true };
  try {
    return await experimentJobs(gpu, experiments, options);
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
  const [taken, refused]: [LoadedExperiment[], Job[]] = [[], []];
  for (const [index, loaded] of experiments.entries()) {
    try {
      await experimentJobs(gpu, [loaded], options);
      taken.push(loaded);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refused.push(refusedJob(loaded, index, error));
    }
  }
  return [...refused, ...await experimentJobs(gpu, taken, options)];
}
