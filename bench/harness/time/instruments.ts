import {
  type BoundPlan,
  type Gpu,
  InputError,
  UnsupportedError,
} from "../../../kernels/runtime/mod.ts";
import type { Roofs } from "../../results/results.ts";
import { Booster } from "./booster.ts";
import { openClock } from "./clock.ts";
import { openControl } from "./control.ts";
import { unlessOutOfMemory } from "./memory.ts";
import type { Clock } from "./pass.ts";
import { bindCopy, measureArithmeticRoof, measureCopyRoof, measureSweepBytes } from "./roofs.ts";
import { TimeSampler } from "./sampler.ts";

/** What timing needs, set up once for a run and sized for its device. */
export class Instruments implements Disposable {
  /** The bytes that are moved to empty the cache. */
  sweepBytes = 0;
  /** The device's ceilings. There are none if the copy does not fit. */
  roofs?: Roofs;
  #owned = new DisposableStack();
  #evictor?: { bytes: number; launch: BoundPlan; owner: DisposableStack };

  private constructor(
    private readonly gpu: Gpu,
    readonly clock: Clock,
    readonly sampler: TimeSampler,
    readonly booster?: Booster,
  ) {}

  /** Calibrates the clock, warms the device up and measures its roofs. */
  static async open(gpu: Gpu, signal?: AbortSignal): Promise<Instruments> {
    if (!gpu.context.fence) {
      throw new InputError("timing needs Gpu.open({ serial: true }), or launches may overlap");
    }
    using owner = new DisposableStack();
    const clock = owner.use(await openClock(gpu, signal));
    const control = await openControl(gpu, clock, owner);
    const booster = gpu.info.software ? undefined : await Booster.start(clock, control);
    const made = new Instruments(gpu, clock, new TimeSampler(clock, control, booster), booster);
    made.sweepBytes = await measureSweepBytes(gpu, clock);
    const copyBytesPerSecond = await measureCopyRoof(gpu, made.sampler, made.sweepBytes);
    if (copyBytesPerSecond) {
      made.roofs = { copyBytesPerSecond, flopsPerSecond: await made.#arithmeticRoof() };
    }
    made.#owned = owner.move();
    return made;
  }

  /** A copy that moves `bytes`, and so leaves nothing else in the cache. The latest is kept. */
  async evictor(bytes: number): Promise<BoundPlan> {
    if (this.#evictor?.bytes !== bytes) {
      this.dropEvictor();
      using owner = new DisposableStack();
      const launch = await bindCopy(this.gpu, bytes, owner);
      this.#evictor = { bytes, launch, owner: owner.move() };
    }
    return this.#evictor.launch;
  }

  /** Frees the evictor's buffers, until it is next needed. */
  dropEvictor(): void {
    this.#evictor?.owner.dispose();
    this.#evictor = undefined;
  }

  [Symbol.dispose](): void {
    this.dropEvictor();
    this.#owned.dispose();
  }

  async #arithmeticRoof(): Promise<number | undefined> {
    const measure = (): Promise<number | undefined> =>
      measureArithmeticRoof(this.gpu, this).catch((error) => {
        if (!(error instanceof UnsupportedError)) throw error;
        return undefined;
      });
    const rate = await unlessOutOfMemory(this.gpu, measure);
    return rate instanceof Error ? undefined : rate;
  }
}
