// A packed suite's files and jobs.

import type { Job } from "../../../bench/harness/job.ts";
import { type Files, type SavedTensor, stemOf } from "../../../bench/try/files.ts";
import { experimentJobs, type JobOptions } from "../../../bench/try/jobs.ts";
import type { LoadedExperiment } from "../../../bench/try/load.ts";
import { type Gpu, hostArray, InputError, UnsupportedError } from "../../../kernels/runtime/mod.ts";
import { CompileError } from "../../../wgsl/read/template/source.ts";
import type { PackedSuite } from "../messages.ts";
import { importSandboxed } from "./sandboxed_module.ts";

function find<T>(entries: readonly [string, T][], wanted: string): T {
  const found = entries.find(([name]) => name === wanted);
  if (!found) throw new InputError(`cannot read ${wanted}: this page does not hold it`);
  return found[1];
}

export function unpackedFiles(suite: PackedSuite): Files {
  return {
    text: (path) => Promise.resolve(find(suite.texts, path)),
    module: (path) => importSandboxed(path, find(suite.modules, path)),
    tensors(spec) {
      const { tensors, metadata } = find(suite.tensors, spec);
      const need = (name: string): SavedTensor => {
        const { dtype, shape, base64 } = find(tensors, name);
        const read: SavedTensor["read"] = () =>
          Promise.resolve(hostArray(dtype, Uint8Array.fromBase64(base64).buffer));
        return { dtype, shape, read };
      };
      return Promise.resolve({ names: tensors.map(([name]) => name), metadata, need });
    },
  };
}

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
  given: JobOptions,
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
