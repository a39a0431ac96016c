/**
 * Measures a device's ceilings: bandwidths, arithmetic rates and overheads.
 *
 * @module
 */

import type { MatrixTypes } from "../../../kernels/runtime/mod.ts";
import { caseId } from "../../cases/case.ts";
import type { Job } from "../../harness/job.ts";
import type { Runner } from "../../harness/runner.ts";
import { resultId } from "../../results/ids.ts";
import type { Result } from "../../results/results.ts";
import { peaksFor } from "../cases.ts";
import { firstThatFits, quickShrink, waitMs } from "./fit.ts";
import { DISPATCH_PEAK, MATRIX_TITLES } from "./instruction_peaks.ts";
import { type Peak, type Scale, scaleOf } from "./peak.ts";
import { transferJob } from "./transfers.ts";

export { scaleOf };

async function measure(runner: Runner, peak: Peak, variant: string): Promise<Result> {
  const result = await runner.bench(peak, variant);
  const { medianNs } = result;
  if (medianNs === undefined) return result;
  const rate = peak.work
    ? { value: peak.work.count / medianNs, unit: peak.work.unit }
    : { value: medianNs / 1000, unit: "µs" };
  return { ...result, rate };
}

/** A job for each variant of one probe. They share one size, found when the first of them runs. */
function jobsOf(scale: Scale, whole: Peak): Job[] {
  const { title, group, workingSetBytes } = whole;
  // Variants share their inputs and answers only if they are of one case.
  const sizes: Record<number, Peak> = { 1: whole };
  const at = (shrink: number): Peak =>
    sizes[shrink] ??= peaksFor(scale, shrink).find((it) => it.title === title)!;
  let least: number | undefined;
  return Object.keys(whole.variants).map((variant) => {
    const id = resultId(caseId(whole), variant);
    const run = async (runner: Runner): Promise<Result> => {
      // A dispatch that does nothing tells the cost of waiting at all.
      least ??= await quickShrink(async (shrink) =>
        await waitMs(runner.gpu, at(shrink)) - await waitMs(runner.gpu, DISPATCH_PEAK)
      );
      const result = await firstThatFits(id, least, (it) => measure(runner, at(it), variant));
      return { group, workingSetBytes, ...result };
    };
    return { id, run };
  });
}

/**
 * What `kgauge peaks` runs on one device, by the title of what each job measures. A job's id has
 * the probe's full size, and its result's the size that ran.
 */
export function peakJobs(scale: Scale, seed: number): Map<string, Job[]> {
  return new Map(peaksFor(scale).map((peak) => [peak.title, jobsOf(scale, peak)]))
    .set("upload", [transferJob("upload", scale, seed)])
    .set("download", [transferJob("download", scale, seed)]);
}

/**
 * The verified rate of subgroup matrices, in operations a second, each multiply-add counting two.
 * None where the device lists no tile of `types`, or multiplies wrongly.
 */
export async function measureMatrixRoof(
  runner: Runner,
  types: MatrixTypes,
): Promise<number | undefined> {
  const [job] = peakJobs(scaleOf(runner.gpu.info), 0).get(MATRIX_TITLES[types])!;
  const { status, rate } = await job.run(runner) as Result;
  return status === "pass" ? rate!.value * 1e9 : undefined;
}
