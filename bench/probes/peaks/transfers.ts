import type { Gpu } from "../../../kernels/runtime/mod.ts";
import { isRemote, learnWait, timeOnHost } from "../../harness/time/host_clock.ts";
import type { Job } from "../../harness/job.ts";
import type { Result } from "../../results/results.ts";
import { summarise } from "../../results/statistics.ts";
import { firstThatFits } from "./fit.ts";
import { type Scale, scrambledWords, sizeName } from "./peak.ts";

const BYTES = { gpu: 128 * 2 ** 20, software: 32 * 2 ** 20 } as const;
const SAMPLES = 5;

const REMOTE = "the data would cross kgauge's socket to the browser, which is not the GPU's bus";

type Direction = "upload" | "download";

function idOf(direction: Direction, bytes: number): string {
  return `probes/${direction}/i32/${sizeName(bytes)}/tensor`;
}

/**
 * Times `Tensor.write` until the GPU has the data, or `Tensor.read`, by the host's clock: most of
 * a transfer is the host's work. The data must survive the round trip.
 */
async function timeTransfer(
  gpu: Gpu,
  direction: Direction,
  bytes: number,
  seed: number,
): Promise<Result> {
  const id = idOf(direction, bytes);
  // Running out of memory in an upload would lose the device; in an allocation it does not.
  using tensor = gpu.zeros([bytes / 4], "i32");
  await gpu.finish();
  const data = scrambledWords(bytes / 4, seed);
  tensor.write(data);
  const returned = await tensor.read();
  const changed = data.reduce((count, word, i) => count + Number(word !== returned[i]), 0);
  if (changed > 0) {
    return { id, status: "fail", reason: `${changed} of ${data.length} words came back changed` };
  }
  await learnWait(gpu);
  const samplesNs: number[] = [];
  while (samplesNs.length < SAMPLES) {
    const start = performance.now();
    const stop = (): void => void samplesNs.push(Math.round((performance.now() - start) * 1e6));
    if (direction === "upload") {
      tensor.write(data);
      // A write starts only with the next submit.
      await timeOnHost(gpu, { label: "upload", launches: [] }, undefined, stop);
    } else await tensor.read().then(stop);
  }
  const summary = summarise(samplesNs);
  const rate = { value: bytes / summary.medianNs, unit: "GB/s" };
  return { id, status: "pass", bytes, flops: 0, ...summary, timer: "host", rate };
}

/** Only a lack of memory shrinks it, since most of a transfer's time is the host's. */
export function transferJob(direction: Direction, scale: Scale, seed: number): Job {
  const id = idOf(direction, BYTES[scale]);
  return {
    id,
    async run({ gpu }): Promise<Result> {
      if (isRemote(gpu)) return { id, status: "bypassed", reason: REMOTE };
      const measure = (shrink: number): Promise<Result> =>
        timeTransfer(gpu, direction, BYTES[scale] / shrink, seed);
      return await firstThatFits(id, 1, measure);
    },
  };
}
