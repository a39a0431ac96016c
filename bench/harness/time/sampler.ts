import { median, shuffle } from "simple-statistics";
import { GpuError } from "../../../kernels/runtime/mod.ts";
import { randomSource } from "../../cases/random.ts";
import type { Timing } from "../../results/results.ts";
import { DRIFTED_ABOVE, noiseOf, summarise } from "../../results/statistics.ts";
import type { Booster } from "./booster.ts";
import { type Control, controlLaunches } from "./control.ts";
import type { Clock, Sample } from "./pass.ts";
import { type SampleShape, shapeFor } from "./sample_shape.ts";
import type { Workload } from "./workload.ts";

const WARM_UP_BUDGET_MS = 400;
const STEADY_WITHIN = 0.02;

/** A sample is kept at its size unless the right one is this many times larger or smaller. */
const RESIZE_BEYOND = { larger: 1.25, smaller: 2 } as const;
const MOST_RESIZES = 4;

const SAMPLING_BUDGET_MS = 500;
const FEWEST_SAMPLES = 7;
const ENOUGH_SAMPLES = 30;

/** Sampling ends once the median's standard error, 1.25 × noise / √n, is this small. */
const TARGET_ERROR = 0.004;
const MOST_FAILED_ROUNDS = 8;
const MOST_BOOSTS = 4;

/** In a race, each takes at least this many turns, of at most this many samples. */
const FEWEST_TURNS = 4;
const MOST_SAMPLES_PER_TURN = 4;

const ORDER = randomSource(1, "passes");

export const PROFILE = { warmUps: 5, launches: 50 } as const;

/** How many samples to take. By default, until the median is well known or the budget is spent. */
export interface SamplingEffort {
  /** Takes exactly this many samples. */
  repeats?: number;
  /** Takes few samples, and waits for neither a steady time nor low noise: for a search. */
  brief?: boolean;
}

/** A workload's time, or why its launches were wrong. */
export type Measured = Timing | { fault: string };

interface RoundReadings {
  samples: number[];
  controls: number[];
}

/** The state of one workload's measurement. */
interface Sampling extends RoundReadings {
  workload: Workload;
  shape: SampleShape;
  fault?: string;
}

/** Warms workloads up and samples their times. */
export class TimeSampler {
  /** The control kernel's time in the first measurement on each kind of clock. */
  readonly #baselines: Partial<Record<Clock["kind"], number>> = {};

  /**
   * `control` runs among the samples, to show changes in the device's clock. With a `booster`,
   * rounds that ran on a slowed clock are dropped and repeated.
   */
  constructor(
    private readonly clock: Clock,
    private readonly control: Control,
    private readonly booster?: Booster,
  ) {}

  /** Times a workload of the harness's own, for which a wrong launch is the device's fault. */
  async measure(workload: Workload, effort?: SamplingEffort): Promise<Timing> {
    const [measured] = await this.race([workload], effort);
    if ("fault" in measured) throw new GpuError(`${workload.label}: ${measured.fault}`);
    return measured;
  }

  /** Times workloads in turns, so that they share any change in the device's speed. */
  async race(workloads: readonly Workload[], effort: SamplingEffort = {}): Promise<Measured[]> {
    const { kind } = this.clock;
    const all: Sampling[] = [];
    for (const workload of workloads) all.push(await this.#warmUp(workload, effort));
    // A warm-up's last round counts, except in a race, where it was not taken in turns.
    for (const { samples } of all) samples.splice(all.length > 1 ? 0 : effort.repeats ?? Infinity);
    await this.#sample(all, effort);
    if (this.clock.kind !== kind) return await this.race(workloads, effort);
    return all.map((it) => it.fault ? { fault: it.fault } : this.#finish(it));
  }

  /** A fixed run of labelled passes with one launch each, for an outside profiler to capture. */
  async profile(workload: Workload): Promise<Measured> {
    const shape = { launches: 1, passes: [1], samples: 1 };
    const passes = Array.from({ length: PROFILE.warmUps + PROFILE.launches }, (_, index) => {
      const role = index < PROFILE.warmUps
        ? `warm-up ${index + 1}`
        : `launch ${index - PROFILE.warmUps + 1}`;
      return sampleOf(workload, shape, role);
    });
    const times = await this.clock.time(passes);
    const fault = await workload.audit?.();
    if (fault) return { fault };
    const samples = times.slice(PROFILE.warmUps).filter(Number.isFinite);
    // Single launches may be too short for this clock, and then get their time in the usual way.
    const isResolved = samples.length > 0 && median(samples) > 10 * this.clock.stepNs;
    return isResolved
      ? this.#timingOf({ workload, shape, samples })
      : (await this.race([workload], { brief: true }))[0];
  }

  /** Sizes the samples, and runs until both the workload and the control kernel hold steady. */
  async #warmUp(workload: Workload, { brief }: SamplingEffort): Promise<Sampling> {
    // A software driver compiles at the first dispatch.
    const shape = { launches: 1, passes: [1], samples: 2 };
    const progress: Sampling = { workload, shape, samples: [], controls: [] };
    let launchNs = Math.min(...(await this.#round(progress, shape.samples)).samples) +
      this.clock.stepNs;
    const preparationNs = await this.#timePreparation(workload);
    const deadline = performance.now() + WARM_UP_BUDGET_MS;
    progress.shape = shapeFor(this.clock, launchNs, workload.mostLaunches, preparationNs);
    for (let resizes = 0; !progress.fault;) {
      const round = await this.#round(progress, progress.shape.samples);
      if (progress.fault) break;
      const size = progress.shape.launches;
      const latestNs = median(round.samples);
      const isSteady = (isNear(latestNs, launchNs) || isLevel(round.samples)) &&
        this.#driftOf(median(round.controls)) <= DRIFTED_ABOVE;
      launchNs = latestNs;
      // On a busy machine, a delay can be most of a short sample. The least has the least of it.
      const leastNs = Math.min(...round.samples) + this.clock.stepNs / size;
      const better = shapeFor(this.clock, leastNs, workload.mostLaunches, preparationNs);
      const change = better.launches / size;
      const isOff = change > RESIZE_BEYOND.larger || 1 / change > RESIZE_BEYOND.smaller;
      if (isOff && resizes++ < MOST_RESIZES) {
        progress.shape = better;
      } else if (brief || isSteady || performance.now() >= deadline) {
        return { ...progress, ...round, samples: round.samples.filter((time) => time > 0) };
      }
    }
    return progress;
  }

  async #timePreparation({ preparation: launches }: Workload): Promise<number> {
    if (launches.length === 0) return 0;
    return (await this.clock.time([[{ label: "prepare", launches }]]))[0] || 0;
  }

  async #sample(all: readonly Sampling[], { repeats, brief }: SamplingEffort): Promise<void> {
    const deadline = performance.now() + SAMPLING_BUDGET_MS * all.length;
    const isDone = ({ samples, fault }: Sampling): boolean => {
      if (fault) return true;
      if (repeats !== undefined) return samples.length >= repeats;
      if (samples.length >= ENOUGH_SAMPLES && errorOf(samples) <= TARGET_ERROR) return true;
      return samples.length >= FEWEST_SAMPLES && (brief || performance.now() >= deadline);
    };
    const turn = all.length === 1
      ? Infinity
      : Math.min(Math.ceil((repeats ?? Infinity) / FEWEST_TURNS), MOST_SAMPLES_PER_TURN);
    let emptyRounds = 0;
    // The order is reversed each time, so that a steady drift favours none.
    for (let order = all; !all.every(isDone); order = order.toReversed()) {
      for (const progress of order) {
        const { shape, samples, controls, workload, fault } = progress;
        const count = Math.min(shape.samples, turn, (repeats ?? Infinity) - samples.length);
        if (fault || count === 0) continue;
        const round = await this.#round(progress, count);
        const times = round.samples.filter((time) => time > 0);
        emptyRounds = times.length > 0 || progress.fault ? 0 : emptyRounds + 1;
        if (emptyRounds > MOST_FAILED_ROUNDS) throw unreadable(workload);
        samples.push(...times);
        controls.push(...round.controls);
      }
    }
  }

  /** Takes samples between two readings of the control kernel. Sets `fault` if a launch is wrong. */
  async #round(progress: Sampling, count: number): Promise<RoundReadings> {
    const { workload, shape } = progress;
    const audit = async (): Promise<void> => void (progress.fault = await workload.audit?.());
    let boosts = 0;
    for (let failures = 0; failures < MOST_FAILED_ROUNDS;) {
      const launches = controlLaunches(this.control, this.clock);
      const [, before, ...times] = await this.clock.time([
        [{ label: "wake", launches: [this.control.launch] }],
        [{ label: "control", launches }],
        ...Array.from({ length: count }, () => sampleOf(workload, shape, "sample")),
        [{ label: "control", launches }],
      ], audit);
      const controls = [before, ...times.splice(-1)].filter((time) => time > 0)
        .map((time) => time / launches.length);
      const samples = times.filter(Number.isFinite).map((time) => time / shape.launches);
      if (progress.fault) return { samples, controls };
      if (samples.length === 0 || controls.length === 0) failures++;
      else if (boosts++ >= MOST_BOOSTS || !await this.booster?.restore(Math.max(...controls))) {
        return { samples, controls };
      }
    }
    throw unreadable(workload);
  }

  #driftOf(controlNs: number): number {
    return controlNs / (this.#baselines[this.clock.kind] ?? controlNs) - 1;
  }

  #finish(progress: Sampling): Timing {
    const controlNs = median(progress.controls);
    this.#baselines[this.clock.kind] ??= controlNs;
    const control = { controlNs: controlNs * this.control.scale, drift: this.#driftOf(controlNs) };
    return { ...this.#timingOf(progress), ...control };
  }

  #timingOf({ workload, shape, samples }: Omit<Sampling, "controls">): Timing {
    const { kind: timer, stepNs } = this.clock;
    const launchesPerSample = shape.launches;
    const samplesNs = samples.map((sample) => Math.round(sample * 10) / 10);
    const { cache, coldBytes } = workload;
    const summary = summarise(samplesNs, stepNs / launchesPerSample);
    return { ...summary, launchesPerSample, timer, cache, ...coldBytes && { coldBytes } };
  }
}

function errorOf(samples: readonly number[]): number {
  return 1.25 * noiseOf(samples) / Math.sqrt(samples.length);
}

function isNear(first: number, second: number, within = STEADY_WITHIN): boolean {
  return Math.abs(first / second - 1) <= within;
}

/** Whether a round's second half is so like its first that no second round is needed to tell. */
function isLevel(samples: number[]): boolean {
  const half = samples.length >> 1;
  return half >= 4 &&
    isNear(median(samples.slice(0, half)), median(samples.slice(half)), STEADY_WITHIN / 4);
}

function sampleOf(
  { label, preparation, next }: Workload,
  { passes }: SampleShape,
  role: string,
): Sample {
  // In a fixed order, the passes of every sample could be rounded alike.
  return shuffle([...passes], ORDER).map((count) => ({
    label: `${label} ${role}`,
    preparation,
    launches: next(count),
  }));
}

function unreadable({ label }: Workload): GpuError {
  return new GpuError(`no clock gave a time for ${label} that the wall clock agrees with`);
}
