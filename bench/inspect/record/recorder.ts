/**
 * Records one device from inside the program that uses it.
 *
 * Every call of a kernel is counted, and is watched for NaNs by small dispatches around it
 * (nan_watch.ts). A few calls are chosen (call_chooser.ts), and their buffers are copied before and
 * after them by the program's own command buffer (call_copy.ts). The copies are read back as the
 * program goes on, and put in a `RecordingSink`. Nothing is judged here.
 *
 * This folder runs in other people's programs, so it keeps to the JavaScript of Node 20.
 *
 * @module
 */

import { describeDevice } from "../../../kernels/runtime/device/device_info.ts";
import type { RecordingSink } from "../recording.ts";
import { CallCopier, type ChosenCall } from "./call_copier.ts";
import { callerOf } from "./caller.ts";
import { type GridSource, SplitPass } from "./compute_pass.ts";
import { NanWatch } from "./nan_watch.ts";
import { type RawDevice, rawDeviceOf } from "./raw_device.ts";
import { RecordedKernel } from "./recorded_kernel.ts";
import { Resources } from "./resources.ts";
import { wrap } from "./wrap.ts";

/** How stale the counts and the watch's reports may be when a program is killed. */
const SETTLE_MS = 100;

/** What one command buffer holds. */
interface EncodedWork {
  calls: [kernel: RecordedKernel, workgroups: number][];
  copies: ChosenCall[];
}

export class Recorder {
  readonly #raw: RawDevice;
  readonly #resources: Resources;
  readonly #copier: CallCopier;
  /** By text, entry point and constants. */
  readonly #kernels = new Map<string, RecordedKernel>();
  /** Those that the filters leave out are null. */
  readonly #byPipeline = new WeakMap<GPUComputePipeline, RecordedKernel | null>();
  readonly #work = new WeakMap<GPUCommandBuffer, EncodedWork>();
  readonly #counts = { inFlight: 0, unknownCalls: 0, renderPasses: 0 };
  #nans?: NanWatch;
  #reading: Promise<unknown> = Promise.resolve();
  #unpolled = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #saveDue?: AbortSignal;
  #savedAt = 0;
  #isStopped = false;

  /**
   * With `filters`, it records only kernels whose label or entry point contains one of them.
   * Recorders that share a sink need an `id` each, with no dot or space in it.
   */
  constructor(
    readonly device: GPUDevice,
    readonly sink: RecordingSink,
    readonly filters: readonly string[] = [],
    readonly id = "0",
  ) {
    this.#raw = rawDeviceOf(device);
    this.#resources = new Resources(device, () => this.#settle());
    this.#copier = new CallCopier(this.#raw, this.#resources, sink);
    wrap(device, "createCommandEncoder", (create, ...args) => this.#follow(create(...args)));
    wrap(device.queue, "submit", (submit, buffers) => {
      const all = [...buffers];
      submit(all);
      for (const buffer of all) this.#submitted(buffer);
    });
    wrap(
      device.queue,
      "onSubmittedWorkDone",
      (wait) => Promise.all([wait(), this.#settle()]).then(() => {}),
    );
    wrap(device, "destroy", (destroy) => void this.stop().then(destroy));
  }

  /** Reads what has been submitted, and records no more. */
  async stop(): Promise<void> {
    if (this.#isStopped) return void await this.#reading;
    this.#isStopped = true;
    await this.flush();
  }

  /** Puts all that has been submitted so far in the sink. */
  async flush(): Promise<void> {
    await this.#settle();
    this.saveCounts();
  }

  /** Puts the counts in the sink at once, as a program that is exiting must. */
  saveCounts(): void {
    const kernels = Array.from(this.#kernels.values(), (it) => [it.key, it.counts]);
    this.#savedAt = Date.now();
    this.sink.set(this.id, {
      kind: "counts",
      ...this.#counts,
      kernels: Object.fromEntries(kernels),
    });
  }

  #follow(encoder: GPUCommandEncoder): GPUCommandEncoder {
    if (this.#isStopped) return encoder;
    const work: EncodedWork = { calls: [], copies: [] };
    this.#resources.followCopies(encoder);
    wrap(encoder, "beginComputePass", (begin, descriptor = {}) => {
      const pass = begin(descriptor);
      // The last part of a split pass writes its closing timestamp.
      const { querySet, endOfPassWriteIndex } = descriptor.timestampWrites ?? {};
      const timestampWrites = querySet && endOfPassWriteIndex !== undefined
        ? { querySet, endOfPassWriteIndex }
        : undefined;
      new SplitPass(
        pass,
        () => begin({ ...descriptor, timestampWrites }),
        (split, grid, method) => this.#dispatch(encoder, work, split, grid, method),
      );
      return pass;
    });
    wrap(encoder, "beginRenderPass", (begin, descriptor) => {
      this.#counts.renderPasses++;
      return begin(descriptor);
    });
    wrap(encoder, "finish", (finish, ...args) => {
      const buffer = finish(...args);
      this.#work.set(buffer, work);
      return buffer;
    });
    return encoder;
  }

  #dispatch(
    encoder: GPUCommandEncoder,
    work: EncodedWork,
    pass: SplitPass,
    grid: GridSource,
    method: object,
  ): void {
    const kernel = pass.pipeline && this.#kernelOf(pass.pipeline, method);
    if (kernel === undefined) this.#counts.unknownCalls++;
    if (!kernel) return pass.dispatch(grid);
    const nans = this.#nans ??= new NanWatch(this.#raw, this.device.adapterInfo);
    kernel.encoded++;
    work.calls.push([kernel, "buffer" in grid ? 0 : grid[0] * grid[1] * grid[2]]);
    const call = kernel.bind(pass, grid, this.#resources, nans);
    const chosen = call && this.#copier.choose(kernel, call, pass, method);
    if (chosen) {
      work.copies.push(chosen);
      pass.interrupt(() => chosen.copy.copyBefore(encoder, nans.store));
    }
    if (call?.watch) call.watch(pass, grid);
    else pass.dispatch(grid);
    if (chosen) pass.interrupt(() => chosen.copy.copyParts(encoder, "after"));
  }

  /** Gives null for a kernel that is left out, and nothing for a pipeline that was not seen. */
  #kernelOf(pipeline: GPUComputePipeline, method: object): RecordedKernel | null | undefined {
    if (this.#byPipeline.has(pipeline)) return this.#byPipeline.get(pipeline);
    const shader = this.#resources.shaders.get(pipeline)?.();
    if (!shader) return undefined;
    const identity = JSON.stringify([shader.entryPoint, shader.overrides]) + shader.code;
    const index = this.#kernels.size;
    const kernel = this.#kernels.get(identity) ??
      new RecordedKernel(index, `${this.id}.${index}`, shader);
    const { entryPoint } = kernel;
    const isWanted = this.filters.length === 0 ||
      this.filters.some((it) => shader.label.includes(it) || entryPoint.includes(it));
    if (isWanted && !this.#kernels.has(identity)) {
      this.#kernels.set(identity, kernel);
      const { subgroupMinSize, subgroupMaxSize } = this.device.adapterInfo;
      this.sink.set(kernel.key, {
        kind: "kernel",
        shader: { ...shader, entryPoint },
        device: describeDevice(this.device.adapterInfo),
        subgroupSize: Math.min(Math.max(32, subgroupMinSize || 32), subgroupMaxSize || 32),
        firstUse: performance.timeOrigin + performance.now(),
        caller: callerOf(method),
      });
    }
    return this.#byPipeline.set(pipeline, isWanted ? kernel : null).get(pipeline);
  }

  #submitted(buffer: GPUCommandBuffer): void {
    const work = this.#work.get(buffer);
    if (!work || this.#isStopped) return;
    this.#work.delete(buffer);
    for (const [{ counts }, workgroups] of work.calls) {
      counts.calls++;
      counts.workgroups += workgroups;
    }
    this.#unpolled += work.calls.length;
    this.#counts.inFlight += work.calls.length;
    for (const chosen of work.copies) this.#await(this.#copier.keep(chosen));
    this.#timer ??= setTimeout(() => this.#settle(), SETTLE_MS);
  }

  /** Resolves once the copies and the watch's reports of all that was submitted are in the sink. */
  async #settle(): Promise<void> {
    const calls = this.#unpolled;
    this.#unpolled = 0;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (calls > 0) {
      this.#await(
        this.#nans!.collect().then((found) => {
          for (const [kernel, entry] of found) this.sink.set(`${this.id}.${kernel}.nan`, entry);
          this.#counts.inFlight -= calls;
        }),
      );
    }
    await this.#reading;
    // A busy program may never let the timer run.
    if (Date.now() - this.#savedAt > SETTLE_MS) return this.saveCounts();
    if (this.#saveDue?.aborted === false) return;
    // Unlike setTimeout, this keeps no process alive, and is no leak to a test.
    this.#saveDue = AbortSignal.timeout(SETTLE_MS);
    this.#saveDue.addEventListener("abort", () => this.saveCounts());
  }

  /** A device that is lost leaves its calls in flight, and must not fail the program's own waits. */
  #await(reading: Promise<unknown>): void {
    this.#reading = Promise.allSettled([this.#reading, reading]).then(() => {});
  }
}
