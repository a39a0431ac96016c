/** Times jax-js by its own profiler, which puts a pair of GPU timestamps around each kernel. */

import { blockUntilReady, jit, type numpy as np, profiler, tree } from "@jax-js/jax";
import { sum } from "simple-statistics";
import { type Gpu, GpuError } from "../../kernels/runtime/mod.ts";
import { Booster } from "../harness/time/booster.ts";
import { openClock } from "../harness/time/clock.ts";
import { openControl } from "../harness/time/control.ts";
import { encodePasses } from "../harness/time/pass.ts";
import { sleep } from "../harness/verify/pause.ts";
import type { Timing } from "../results/results.ts";
import { summarise } from "../results/statistics.ts";

const SAMPLES = 7;
const MOST_BAD_SAMPLES = 5;

/** The profiler delivers its entries after the results, and does not say when it has finished. */
const QUIET_MS = 40;
const DELIVERY_MS = 500;

/** Queues one launch on each set of inputs, and gives their lazy outputs. */
export type JaxLaunches = () => np.Array[][];

/** The outputs of a `jit` call wait on all its inputs, so forcing one submits every kernel. */
const joined = jit((outputs: np.Array[]) => outputs);

function kernelTicks(): number[] {
  return performance.getEntriesByType("measure").map(({ duration }) => duration * 1e6);
}

/** Samples the GPU time of jax-js's kernels. */
export class JaxTimer {
  readonly #gpu: Gpu;
  readonly #booster: Booster;
  /** The length of the profiler's unit. Deno gives raw ticks, and jax-js takes each for 1 ns. */
  readonly tickNs: number;

  private constructor(gpu: Gpu, booster: Booster, tickNs: number) {
    this.tickNs = tickNs;
    this.#gpu = gpu;
    this.#booster = booster;
  }

  /** `gpu` must be on jax-js's device, and serial. `owner` takes the buffers. */
  static async open(gpu: Gpu, owner: DisposableStack): Promise<JaxTimer> {
    gpu.require("jax-js's profiler", "timestamps");
    const clock = owner.use(await openClock(gpu));
    if (clock.tickNs === undefined) throw new GpuError("the device's timestamps do not advance");
    const { tickNs } = clock;
    const booster = await Booster.start(clock, await openControl(gpu, clock, owner));
    return new JaxTimer(gpu, booster, tickNs);
  }

  /** A sample is the sum of the kernels' times in `launches`, over the number of launches. */
  async measure(launches: JaxLaunches): Promise<Omit<Timing, "cache"> & { passes: number }> {
    profiler.startTrace();
    try {
      const { count, kernels } = await this.#countKernels(launches);
      const controlNs = await this.#booster.warm();
      const samplesNs: number[] = [];
      for (let attempt = 0; samplesNs.length < SAMPLES; attempt++) {
        if (attempt === SAMPLES + MOST_BAD_SAMPLES) {
          throw new GpuError("jax-js's profiler gave missing, zero or reversed timestamps");
        }
        const ticks = await this.#sample(launches, kernels);
        if (ticks.length !== kernels || !ticks.every((each) => each > 0)) continue;
        samplesNs.push(Math.round(sum(ticks) * this.tickNs / count * 10) / 10);
      }
      return {
        ...summarise(samplesNs),
        launchesPerSample: count,
        timer: "gpu",
        controlNs,
        passes: kernels / count,
      };
    } finally {
      profiler.stopTrace();
    }
  }

  /** Forces each output by itself, so that a sample with any other count shows as bad. */
  async #countKernels(launches: JaxLaunches): Promise<{ count: number; kernels: number }> {
    performance.clearMeasures();
    const outputs = launches();
    tree.dispose(await blockUntilReady(outputs));
    let kernels = -1;
    while (kernels < kernelTicks().length) {
      kernels = kernelTicks().length;
      await sleep(QUIET_MS);
    }
    if (kernels === 0) throw new GpuError("jax-js's profiler saw no kernel");
    return { count: outputs.length, kernels };
  }

  async #sample(launches: JaxLaunches, kernels: number): Promise<number[]> {
    performance.clearMeasures();
    const outputs = joined(launches().flat());
    // jax-js is too slow at submitting to keep a GPU's clock up, so a burst leads each sample.
    const burst = { label: "boost", launches: this.#booster.burst() };
    this.#gpu.device.queue.submit(await encodePasses(this.#gpu, [burst]));
    await outputs[0].blockUntilReady();
    const deadline = performance.now() + DELIVERY_MS;
    while (kernelTicks().length < kernels && performance.now() < deadline) await sleep(1);
    tree.dispose(outputs);
    return kernelTicks();
  }
}
