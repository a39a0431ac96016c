import { sum } from "simple-statistics";
import { type BoundPlan, type Gpu, Tensor, toLayout } from "../../../kernels/runtime/mod.ts";
import { robustSlope } from "../../results/statistics.ts";
import { sleep } from "../verify/pause.ts";
import { bindControlKernel } from "./control.ts";
import { hostStepMs, readIdle } from "./host_clock.ts";
import {
  type Clock,
  encodePasses,
  MOST_PASSES,
  type Pass,
  type Sample,
  withPreparation,
} from "./pass.ts";

/** A few marks tell whether ticks are nanoseconds. Any other period takes more, to be exact. */
const MARKS = { rough: 5, exact: 12 } as const;
const MARK_GAP_MS = 20;

/** A period this near 1 ns is that, and the rest is the host's noise. Others are 10 ns or more. */
const PERIOD_SNAP = 0.25;

/** Allows for the error in a measured period. */
const WALL_MARGIN = 1.05;

/** Timestamps are too short if the wall clock shows this many times as much, past these delays. */
const MOST_WALL_MULTIPLE = 4;
const STALL_NS = 100e6;
const LAUNCH_DELAY_NS = 50e3;

const SHORTEST_LAUNCH_NS = 500;

function greatestDivisor(first: bigint, second: bigint): bigint {
  return second === 0n ? first : greatestDivisor(second, first % second);
}

/** Times passes by the GPU's timestamps at their ends. */
export class TimestampClock implements Clock {
  readonly kind = "gpu";
  tickNs = 1;
  stepNs = 1;
  readonly #gpu: Gpu;
  readonly #querySet: GPUQuerySet;
  readonly #ticks: Tensor<"i64">;
  readonly #hostStepNs = hostStepMs() * 1e6;
  #waitNs = 0;

  /** `calibrate` must come before `time`. */
  constructor(gpu: Gpu) {
    const count = 2 * MOST_PASSES;
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    const storage = gpu.context.allocator.allocate(8 * count, usage);
    this.#gpu = gpu;
    this.#querySet = gpu.device.createQuerySet({ type: "timestamp", count });
    this.#ticks = new Tensor(gpu, storage, toLayout({ dtype: "i64", shape: [count] }), true);
  }

  /** Finds the ticks' period, since Deno gives them raw, and their step. False if they stand still. */
  async calibrate(): Promise<boolean> {
    using owner = new DisposableStack();
    // On Apple's GPUs, a pass with no dispatch gets no timestamps.
    const control = bindControlKernel(this.#gpu, owner);
    control.run();
    this.#waitNs = (await readIdle(this.#gpu)).resolved * 1e6;
    await this.#mark(control, MARKS.rough);
    if (this.tickNs !== 1) await this.#mark(control, MARKS.exact);
    return this.tickNs > 0 && Number.isFinite(this.tickNs);
  }

  async time(samples: readonly Sample[], afterwards?: () => Promise<void>): Promise<number[]> {
    const passes = samples.flat().flatMap(withPreparation);
    const start = await this.#submit(passes, 0);
    let wallNs = 0;
    const [ticks] = await Promise.all([
      this.#resolve(passes.length).finally(() => wallNs = (performance.now() - start) * 1e6),
      afterwards?.(),
    ]);
    const times = passes.map((_, index) => {
      const [start, end] = ticks.subarray(2 * index);
      return start !== 0n && end >= start ? Number(end - start) * this.tickNs : NaN;
    });
    if (!this.#agrees(times, passes, wallNs)) return samples.map(() => NaN);
    let next = 0;
    return samples.map((sample) =>
      sum(sample.map((pass) => times[(next += withPreparation(pass).length) - 1]))
    );
  }

  [Symbol.dispose](): void {
    this.#querySet.destroy();
    this.#ticks.dispose();
  }

  /** Whether passes that took `wallNs` by the host's clock can have taken these times. */
  #agrees(times: number[], passes: readonly Pass[], wallNs: number): boolean {
    const total = sum(times.filter(Number.isFinite));
    const rounding = passes.length * this.stepNs + this.#hostStepNs;
    const launches = sum(passes.map((pass) => pass.launches.length));
    const delays = 3 * this.#waitNs + STALL_NS + launches * LAUNCH_DELAY_NS;
    // Timestamps that stand still read as nothing, however many launches they span.
    const isStill = total === 0 && launches * SHORTEST_LAUNCH_NS > rounding - this.#hostStepNs;
    return !isStill && total <= WALL_MARGIN * wallNs + rounding &&
      wallNs <= MOST_WALL_MULTIPLE * total + rounding + delays;
  }

  /** Sets the period and the step from passes that are submitted at known times. */
  async #mark(control: BoundPlan, count: number): Promise<void> {
    const hostTimes: number[] = [];
    for (let mark = 0; mark < count; mark++) {
      if (mark > 0) await sleep(Math.max(MARK_GAP_MS, 4 * this.#hostStepNs / 1e6));
      hostTimes.push(await this.#submit([{ label: "calibration", launches: [control] }], mark));
    }
    const all = await this.#resolve(count);
    const ticks = all.map((tick) => tick - all[0]);
    const period = robustSlope(hostTimes.map((ms, mark) => [Number(ticks[2 * mark]), ms * 1e6]));
    this.tickNs = Math.abs(period - 1) < PERIOD_SNAP ? 1 : period;
    // Chrome rounds every timestamp down to a multiple of 65,536 ns.
    this.stepNs = Math.abs(Number(ticks.reduce(greatestDivisor))) * this.tickNs;
  }

  /** Gives the host's time just before the first submit. */
  async #submit(passes: readonly Pass[], firstPair: number): Promise<number> {
    const { device, context: { errors } } = this.#gpu;
    const commands = await encodePasses(this.#gpu, passes, (index) => ({
      querySet: this.#querySet,
      beginningOfPassWriteIndex: 2 * (firstPair + index),
      endOfPassWriteIndex: 2 * (firstPair + index) + 1,
    }));
    const start = performance.now();
    const [, submitted] = errors.capture("timing launches", () => {
      for (const each of commands) device.queue.submit([each]);
    });
    await errors.raise(submitted);
    return start;
  }

  /** Resolving in the submit that writes the timestamps can read stale ones. */
  async #resolve(pairs: number): Promise<BigInt64Array> {
    const { errors, queue } = this.#gpu.context;
    const resolved = queue.submit(
      "reading timestamps",
      (encoder) =>
        encoder.resolveQuerySet(this.#querySet, 0, 2 * pairs, this.#ticks.storage.buffer, 0),
    );
    const reading = this.#ticks.slice(0, 0, 2 * pairs).read();
    return (await Promise.all([reading, errors.raise(resolved)]))[0];
  }
}
