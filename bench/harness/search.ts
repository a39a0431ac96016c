// Trying a kernel at many values of its parameters, for `sweep`, `tune` and `try --sweep` alike.

import { type Launch, OutOfMemoryError } from "../../kernels/runtime/mod.ts";
import { caseId, type Kernel } from "../cases/case.ts";
import { type Point, resultId } from "../results/ids.ts";
import type { Result } from "../results/results.ts";
import { type Job, runJob } from "./job.ts";

/** Every combination of the parameters' values. The last parameter changes fastest. */
export function combinations<V>(
  space: Readonly<Record<string, readonly V[]>>,
): Record<string, V>[] {
  return Object.entries(space).reduce<Record<string, V>[]>(
    (partial, [name, values]) =>
      partial.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}

/** A kernel at one point of a search. The point ends its id, and its numbers are its launch. */
export function kernelAt({ declared, variant }: Omit<Kernel, "id">, point: Point): Kernel {
  const numbers = Object.entries(point).filter(([, value]) => typeof value === "number");
  const launch = numbers.length > 0 ? Object.fromEntries(numbers) as Launch : undefined;
  return { id: resultId(caseId(declared), variant, point), declared, variant, launch };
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
