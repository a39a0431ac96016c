// Turns a recording into results: each kernel is checked on the CPU, and timed if it passes.

import type { Gpu } from "../../kernels/runtime/mod.ts";
import { diagnose } from "../explain/diagnosis.ts";
import { Runner } from "../harness/runner.ts";
import { type Result, type Results, SCHEMA } from "../results/results.ts";
import { checkKernel, type KernelCheckOptions } from "./check_kernel.ts";
import type { RecordingIndex } from "./kernels.ts";
import { timeOf } from "./replay.ts";

/** How a recording is judged. */
export interface InspectionOptions extends KernelCheckOptions {
  /** Times the kernels. It must be the program's card, opened with `{ serial: true }`. */
  gpu?: Gpu;
  /** Hears of each result as it is finished. */
  onResult?(result: Result, done: number, total: number): void;
}

/** A sentence for each thing in a recording that was not checked, beyond its kernels' reasons. */
function gapsIn({ kernels, inFlight, unknownCalls, renderPasses }: RecordingIndex): string[] {
  const some = (count: number, noun: string, plural = `${noun}s`): string =>
    count === 1 ? `1 ${noun} was` : `${count} ${plural} were`;
  const unwatched = Map.groupBy(kernels.filter((it) => it.unwatched), (it) => it.unwatched);
  return [
    inFlight && `${some(inFlight, "call")} still in flight when the program ended, and not checked`,
    unknownCalls &&
    `${some(unknownCalls, "call")} of pipelines made before the recording began, and not checked`,
    renderPasses &&
    `${some(renderPasses, "render pass", "render passes")} run untouched, and not checked`,
    ...Array.from(unwatched, ([reason, [first, ...rest]]) => {
      const others = rest.length > 0 ? ` and ${rest.length} more` : "";
      return `${first.name}${others}: not wholly watched for NaNs, as ${reason}`;
    }),
  ].filter((it) => typeof it === "string");
}

/** Sanitizes and times the kernels of a recording, of which there must be one at least. */
export async function judgeRecording(
  index: RecordingIndex,
  options: InspectionOptions = {},
): Promise<Results> {
  const [{ gpu, signal }, { kernels }] = [options, index];
  // Emptying a CPU's caches for each of many small kernels would be most of the whole run.
  const warm = gpu?.info.software;
  using runner = gpu && new Runner(gpu, { skipVerify: true, endToEnd: false, warm, signal });
  const results: Result[] = [];
  const gaps = gapsIn(index);
  const soFar = (): Results => ({
    schema: SCHEMA,
    command: "inspect",
    created: new Date().toISOString(),
    device: results.some(({ medianNs }) => medianNs) ? gpu!.info : kernels[0].device,
    roofs: runner?.document("inspect", []).roofs,
    ...gaps.length > 0 && { gaps },
    ...signal?.aborted && { interrupted: true },
    results,
  });
  try {
    for (const kernel of kernels) {
      const { result, typical } = await checkKernel(kernel, options);
      if (runner && typical) Object.assign(result, await timeOf(runner, kernel, typical));
      results.push(result);
      if (result.counts) {
        result.flops = result.counts.flops;
        result.diagnosis = diagnose(result, soFar());
      }
      options.onResult?.(result, results.length, kernels.length);
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  return soFar();
}
