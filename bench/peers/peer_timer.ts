// Times a peer's own compute passes, on a device that is held at its working clock.

import { sum } from "simple-statistics";
import { type Gpu, GpuError } from "../../kernels/runtime/mod.ts";
import { Booster } from "../harness/time/booster.ts";
import { openClock } from "../harness/time/clock.ts";
import { openControl } from "../harness/time/control.ts";
import { encodePasses } from "../harness/time/pass.ts";
import type { Timing } from "../results/results.ts";
import { summarise } from "../results/statistics.ts";

const SAMPLES = 7;
const MOST_BAD_SAMPLES = 5;

export interface PeerTimer {
  /** The length of a timestamp's unit. */
  tickNs: number;
  /**
   * `sample` runs the work `launches` times, and gives the ticks of each of its passes, or nothing
   * if some are missing. Peers are too slow at submitting to keep a GPU's clock up, so it calls
   * `boost` just before they do.
   */
  measure(
    launches: number,
    sample: (boost: () => Promise<void>) => Promise<number[] | undefined>,
  ): Promise<Omit<Timing, "cache">>;
}

/** `gpu` must be on the peer's device, and serial. `owner` takes the buffers. */
export async function openPeerTimer(gpu: Gpu, owner: DisposableStack): Promise<PeerTimer> {
  gpu.require("timing a peer", "timestamps");
  const clock = owner.use(await openClock(gpu));
  const { tickNs } = clock;
  if (tickNs === undefined) throw new GpuError("the device's timestamps do not advance");
  const booster = await Booster.start(clock, await openControl(gpu, clock, owner));
  const boost = async (): Promise<void> =>
    gpu.device.queue.submit(
      await encodePasses(gpu, [{ label: "boost", launches: booster.burst() }]),
    );
  const measure: PeerTimer["measure"] = async (launches, sample) => {
    const controlNs = await booster.warm();
    const samplesNs: number[] = [];
    for (let attempt = 0; samplesNs.length < SAMPLES; attempt++) {
      if (attempt === SAMPLES + MOST_BAD_SAMPLES) {
        throw new GpuError("the peer's passes had missing, zero or reversed timestamps");
      }
      const ticks = await sample(boost);
      if (!ticks?.every((each) => each > 0)) continue;
      samplesNs.push(Math.round(sum(ticks) * tickNs / launches * 10) / 10);
    }
    return { ...summarise(samplesNs), launchesPerSample: launches, timer: "gpu", controlNs };
  };
  return { tickNs, measure };
}
