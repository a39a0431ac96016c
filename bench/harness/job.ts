import { type Gpu, KgaugeError, OutOfMemoryError } from "../../kernels/runtime/mod.ts";
import { type AnyCase, type Kernel, planOf } from "../cases/case.ts";
import type { Result } from "../results/results.ts";
import type { Runner } from "./runner.ts";

/** A piece of a run, which gives results. */
export interface Job {
  /** The id of its first result. */
  id: string;
  /** Its case, if that may be prepared ahead. */
  declared?: AnyCase;
  /** Compiles its shaders ahead. Whatever goes wrong is left for `run` to report. */
  compile?(gpu: Gpu): void;
  /** Verifies it, and times it if that is its purpose. A race gives several results. */
  run(runner: Runner): Promise<Result | Result[]>;
}

/** The job that puts one kernel through a step of the runner's. */
export function jobOf(kernel: Kernel, step: "check" | "bench" | "profile"): Job {
  const { id, declared, variant, launch } = kernel;
  return {
    id,
    declared,
    compile(gpu) {
      try {
        planOf(gpu, kernel).dispose();
      } catch (error) {
        if (!(error instanceof KgaugeError)) throw error;
      }
    },
    run: async (runner) => ({ ...await runner[step](declared, variant, launch), id }),
  };
}

/**
 * The job that verifies kernels and times the right ones in turns, so that the device's drift
 * cancels in their ratios. A `brief` one takes fewer samples.
 */
export function raceOf(kernels: readonly Kernel[], brief?: boolean): Job {
  const run: Job["run"] = async (runner) => {
    try {
      return await runner.race(kernels, { brief });
    } catch (error) {
      if (!(error instanceof OutOfMemoryError) || kernels.length === 1) throw error;
    }
    // Each may still fit alone.
    const results: Result[] = [];
    for (const kernel of kernels) results.push(...await runJob(raceOf([kernel], brief), runner));
    return results;
  };
  return { id: kernels[0].id, run };
}

/** Runs a job. One that is too large for the device is bypassed, so that the others still run. */
export async function runJob({ id, run }: Job, runner: Runner): Promise<Result[]> {
  try {
    return [await run(runner)].flat();
  } catch (error) {
    if (!(error instanceof OutOfMemoryError)) throw error;
    return [{ id, status: "bypassed", reason: error.message }];
  }
}
