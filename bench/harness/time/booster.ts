import type { BoundPlan } from "../../../kernels/runtime/mod.ts";
import { type Control, controlLaunches } from "./control.ts";
import type { Clock } from "./pass.ts";

const BURST_NS = 50e6;
const MOST_BURST_LAUNCHES = 1024;

/** An idle H100 needs up to 350 ms of steady load to reach its working clock. */
const START_MS = 600;
const RESTORE_BUDGET_MS = 1500;

/** A control kernel this much over its best time means a slowed clock. */
const SLOWED_ABOVE = 0.03;

/**
 * Keeps a GPU at its working clock. A driver lowers the clock within two seconds of light load,
 * and verifying on the CPU, or timing very short kernels, is light load.
 */
export class Booster {
  /** The control kernel's time at the best clock that the device now reaches. */
  #workingNs = Infinity;

  private constructor(private readonly clock: Clock, private readonly control: Control) {}

  /** Loads the device until it is at its working clock, and notes the control's time there. */
  static async start(clock: Clock, control: Control): Promise<Booster> {
    const booster = new Booster(clock, control);
    booster.#workingNs = await booster.#load(START_MS, () => false);
    return booster;
  }

  /** If `controlNs` shows a slowed clock, loads the device until it recovers, and gives true. */
  async restore(controlNs: number): Promise<boolean> {
    // The host's clock is too coarse to tell.
    if (this.clock.kind === "host" || this.#isWorking(controlNs)) return false;
    await this.#recover();
    return true;
  }

  /** Loads the device until it is at its working clock, and gives the control's reported time. */
  async warm(): Promise<number> {
    return await this.#recover() * this.control.scale;
  }

  /** Starts a burst and does not wait for it, so that the clock stays up while the CPU is busy. */
  startBurst(): void {
    for (const launch of this.burst()) launch.run();
  }

  /** A burst of load. Another timer holds the clock up by running it before each sample. */
  burst(controlNs: number = this.#workingNs): BoundPlan[] {
    const count = Math.min(Math.ceil(BURST_NS / controlNs), MOST_BURST_LAUNCHES);
    return new Array(count).fill(this.control.launch);
  }

  #isWorking(controlNs: number): boolean {
    return controlNs <= this.#workingNs * (1 + SLOWED_ABOVE);
  }

  async #recover(): Promise<number> {
    const reached = await this.#load(RESTORE_BUDGET_MS, (ns) => this.#isWorking(ns));
    // A device that is throttled does not recover. Results then go on, and show the drift.
    if (!this.#isWorking(reached)) this.#workingNs = reached;
    return reached;
  }

  /** Runs bursts of the control kernel, and gives its time after the last one. */
  async #load(budgetMs: number, isEnough: (controlNs: number) => boolean): Promise<number> {
    const deadline = performance.now() + budgetMs;
    let controlNs = this.control.launchNs;
    let isRead = false;
    do {
      const launches = controlLaunches(this.control, this.clock);
      const [, measured] = await this.clock.time([
        [{ label: "boost", launches: this.burst(controlNs) }],
        [{ label: "control", launches }],
      ]);
      isRead = measured > 0;
      if (isRead) controlNs = measured / launches.length;
    } while (!(isRead && isEnough(controlNs)) && performance.now() < deadline);
    return controlNs;
  }
}
