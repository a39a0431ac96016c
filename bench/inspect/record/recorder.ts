/**
 * Records one device from inside the program that uses it.
 *
 * Every call of a kernel is counted, and is watched for NaNs by two small dispatches around it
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
import type { BoundCall } from "./bound_call.ts";
import { CallCopy } from "./call_copy.ts";
import { callerOf } from "./caller.ts";
import { type GridSource, SplitPass } from "./compute_pass.ts";
import { NanWatch } from "./nan_watch.ts";
import { type RawDevice, rawDeviceOf } from "./raw_device.ts";
import { RecordedKernel } from "./recorded_kernel.ts";
import { Resources } from "./resources.ts";
import { wrap } from "./wrap.ts";

/** The copies of one call, and of all of a device's calls, come to this much at most. */
const MOST_BYTES = { call: 2 ** 30, all: 2 ** 32 };

/** How stale the counts and the watch's reports may be when a program is killed. */
const SETTLE_MS = 100;

/** What one command buffer holds. */
interface EncodedWork {
  calls: [kernel: RecordedKernel, workgroups: number][];
  /** Each begins reading a call's copies. */
  onSubmit: (() => Promise<void>)[];
}

export class Recorder {
  readonly #id = Math.random().toString(36).slice(2);
  readonly #device: GPUDevice;
  readonly #raw: RawDevice;
  readonly #sink: RecordingSink;
  readonly #filters: readonly string[];
  readonly #resources: Resources;
  /** By text, entry point and constants. Those that the filters leave out are null. */
  readonly #kernels = new Map<string, RecordedKernel | null>();
  readonly #byPipeline = new WeakMap<GPUComputePipeline, RecordedKernel | null>();
  readonly #work = new WeakMap<GPUCommandBuffer, EncodedWork>();
  readonly #counts = { inFlight: 0, unknownCalls: 0, renderPasses: 0 };
  #nans?: NanWatch;
  #reading: Promise<unknown> = Promise.resolve();
  #unpolled = 0;
  #copiedBytes = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #savedAt = 0;
  #isStopped = false;

  /** With `filters`, it records only kernels whose label or entry point contains one of them. */
  constructor(device: GPUDevice, sink: RecordingSink, filters: readonly string[] = []) {
    this.#device = device;
    this.#raw = rawDeviceOf(device);
    this.#sink = sink;
    this.#filters = filters;
    this.#resources = new Resources(device, () => this.#settle());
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
    clearTimeout(this.#timer);
    this.#timer = undefined;
    await this.#settle();
    this.saveCounts();
  }

  /** Puts the counts in the sink at once, as a program that is exiting must. */
  saveCounts(): void {
    const kernels = [...this.#kernels.values()].filter((it) => it !== null)
      .map((it) => [this.#keyOf(it.index), it.counts]);
    this.#savedAt = Date.now();
    this.#sink.set(this.#id, {
      kind: "counts",
      ...this.#counts,
      kernels: Object.fromEntries(kernels),
    });
  }

  #keyOf(kernel: number): string {
    return `${this.#id}.${kernel}`;
  }

  #follow(encoder: GPUCommandEncoder): GPUCommandEncoder {
    if (this.#isStopped) return encoder;
    const work: EncodedWork = { calls: [], onSubmit: [] };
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
    const nans = this.#nans ??= new NanWatch(this.#raw);
    kernel.encoded++;
    work.calls.push([kernel, "buffer" in grid ? 0 : grid[0] * grid[1] * grid[2]]);
    const call = kernel.bind(pass, grid, this.#resources, nans);
    const copy = call && this.#copyOf(kernel, call, pass, work, method);
    if (copy) pass.interrupt(() => copy.copyBefore(encoder, nans.store));
    call?.watch?.(pass, "before");
    pass.dispatch(grid);
    call?.watch?.(pass, "after");
    if (copy) pass.interrupt(() => copy.copyAfter(encoder));
  }

  /** Gives null for a kernel that is left out, and nothing for a pipeline that was not seen. */
  #kernelOf(pipeline: GPUComputePipeline, method: object): RecordedKernel | null | undefined {
    const shader = this.#resources.shaders.get(pipeline);
    if (!shader || this.#byPipeline.has(pipeline)) return this.#byPipeline.get(pipeline);
    const identity = JSON.stringify([shader.entryPoint, shader.overrides]) + shader.code;
    if (!this.#kernels.has(identity)) {
      const kernel = new RecordedKernel(this.#kernels.size, shader);
      const { entryPoint } = kernel;
      const isWanted = this.#filters.length === 0 ||
        this.#filters.some((it) => shader.label.includes(it) || entryPoint.includes(it));
      this.#kernels.set(identity, isWanted ? kernel : null);
      if (isWanted) {
        const { subgroupMinSize, subgroupMaxSize } = this.#device.adapterInfo;
        this.#sink.set(this.#keyOf(kernel.index), {
          kind: "kernel",
          shader: { ...shader, entryPoint },
          device: describeDevice(this.#device.adapterInfo),
          subgroupSize: Math.min(Math.max(32, subgroupMinSize || 32), subgroupMaxSize || 32),
          firstUse: performance.timeOrigin + performance.now(),
          caller: callerOf(method),
        });
      }
    }
    return this.#byPipeline.set(pipeline, this.#kernels.get(identity)!).get(pipeline);
  }

  /** Arranges for a call to be copied, if it is one of those that are checked. */
  #copyOf(
    kernel: RecordedKernel,
    call: BoundCall,
    { immediates }: SplitPass,
    work: EncodedWork,
    method: object,
  ): CallCopy | undefined {
    const slot = kernel.chooser.choose(call, this.#resources, immediates);
    if (slot === undefined) return undefined;
    const refuse = (reason: string): undefined => void (kernel.counts.unrecorded ??= reason);
    let copy: CallCopy;
    try {
      copy = new CallCopy(this.#raw, call);
    } catch (error) {
      return refuse((error as Error).message);
    }
    const replaced: CallCopy | undefined = kernel.copies[slot];
    const total = this.#copiedBytes + copy.bytes - (replaced?.bytes ?? 0);
    if (copy.bytes > MOST_BYTES.call) return refuse("a call's inputs and outputs pass 1 GiB");
    if (total > MOST_BYTES.all) return refuse("the recording has reached 4 GiB");
    this.#copiedBytes = total;
    kernel.copies[slot] = copy;
    const facts = { kind: "call", call: kernel.encoded, caller: callerOf(method) } as const;
    const immediate = kernel.variables!.find(({ space }) => space === "immediate");
    work.onSubmit.push(async () => {
      if (kernel.copies[slot] !== copy) return copy.discard();
      try {
        const { bindings, ...data } = await copy.read();
        const own = immediate && { [immediate.name]: immediates ?? new Uint8Array() };
        const entry = { ...facts, ...data, bindings: { ...bindings, ...own } };
        if (kernel.copies[slot] === copy) {
          this.#sink.set(`${this.#keyOf(kernel.index)}.${slot}`, entry);
        }
      } catch (error) {
        refuse((error as Error).message);
      }
    });
    return copy;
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
    if (work.onSubmit.length > 0) this.#await(Promise.all(work.onSubmit.map((read) => read())));
    this.#timer ??= setTimeout(() => this.flush(), SETTLE_MS);
  }

  /** Resolves once the copies and the watch's reports of all that was submitted are in the sink. */
  async #settle(): Promise<void> {
    const calls = this.#unpolled;
    this.#unpolled = 0;
    if (calls > 0) {
      this.#await(
        this.#nans!.collect().then((found) => {
          for (const [kernel, entry] of found) this.#sink.set(`${this.#keyOf(kernel)}.nan`, entry);
          this.#counts.inFlight -= calls;
        }),
      );
    }
    await this.#reading;
    // A busy program may never let the timer run.
    if (Date.now() - this.#savedAt > SETTLE_MS) this.saveCounts();
  }

  /** A device that is lost leaves its calls in flight, and must not fail the program's own waits. */
  #await(reading: Promise<unknown>): void {
    this.#reading = Promise.allSettled([this.#reading, reading]).then(() => {});
  }
}
