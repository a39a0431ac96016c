import type { MatrixTypes } from "../../../kernels/runtime/mod.ts";
import { caseId } from "../../cases/case.ts";
import type { Job } from "../../harness/job.ts";
import type { Runner } from "../../harness/runner.ts";
import { resultId } from "../../results/ids.ts";
import type { Result } from "../../results/results.ts";
import { peaksFor } from "../cases.ts";
import { firstThatFits, launchMs, quickShrink, SHRINKS } from "./fit.ts";
import { matrixPeak } from "./matrix_peaks.ts";
import { type Peak, type Scale, scaleOf } from "./peak.ts";
import { transferJob } from "./transfers.ts";

async function measure(runner: Runner, peak: Peak, variant: string): Promise<Result> {
  const result = await runner.bench(peak, variant);
  const { medianNs } = result;
  const { work, workingSetBytes } = peak;
  if (medianNs === undefined) return { ...result, workingSetBytes };
  const rate = work
    ? { value: work.count / medianNs, unit: work.unit }
    : { value: medianNs / 1000, unit: "µs" };
  return { ...result, rate, workingSetBytes };
}

/** A job for each variant of one probe. They share one size, found when the first of them runs. */
function jobsOf(peakAt: (shrink: number) => Peak): Job[] {
  const sizes = new Map(SHRINKS.map((shrink) => [shrink, peakAt(shrink)]));
  const whole = sizes.get(1)!;
  let least: number | undefined;
  return Object.keys(whole.variants).map((variant) => {
    const id = resultId(caseId(whole), variant);
    const run = async (runner: Runner): Promise<Result> => {
      least ??= await quickShrink((shrink) => launchMs(runner.gpu, sizes.get(shrink)!));
      const result = await firstThatFits(
        id,
        least,
        (it) => measure(runner, sizes.get(it)!, variant),
      );
      return { group: whole.group, workingSetBytes: whole.workingSetBytes, ...result };
    };
    return { id, run };
  });
}

/**
 * What `kgauge peaks` runs on one device, by the title of what each job measures. A job's id has
 * the probe's full size, and its result's the size that ran.
 */
export function peakJobs(scale: Scale, seed: number): Map<string, Job[]> {
  const kernels = peaksFor(scale).map(({ title }, index) =>
    [title, jobsOf((shrink) => peaksFor(scale, shrink)[index])] as const
  );
  const transfers = (["upload", "download"] as const)
    .map((direction): [string, Job[]] => [direction, [transferJob(direction, scale, seed)]]);
  return new Map([...kernels, ...transfers]);
}

/**
 * The verified rate of subgroup matrices, in operations a second, each multiply-add counting two.
 * None where the device lists no tile of `types`, or multiplies wrongly.
 */
export async function measureMatrixRoof(
  runner: Runner,
  types: MatrixTypes,
): Promise<number | undefined> {
  const [job] = jobsOf((shrink) => matrixPeak(types, scaleOf(runner.gpu.info), shrink));
  const { status, rate } = await job.run(runner) as Result;
  return status === "pass" ? rate!.value * 1e9 : undefined;
}
