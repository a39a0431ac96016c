import {
  type Completion,
  type ErrorWatch,
  firstError,
  followed,
  stateOf,
  SUCCESS,
} from "./error_watch.ts";
import type { Allocator, Storage } from "./storage.ts";

/** A submit costs the host as much as several calls do, so calls share one. */
const CALLS_PER_SUBMIT = 64;

/** An allocation this large may have failed, which the host learns only later. */
const DOUBTFUL_BYTES = 64 * 2 ** 20;

/** Dispatches whose bind groups are made. */
export interface Commands {
  /** Whether the pipelines and bind groups could be made. */
  readonly prepared: Completion;
  /** Whether they could be made the first time that this program was bound. */
  readonly proven: Completion;
  /** The copies between tensors and textures, which must stand before and after the pass. */
  readonly textures?: Record<"copyIn" | "copyOut", (encoder: GPUCommandEncoder) => void>;
  record(pass: GPUComputePassEncoder): void;
}

/** Encodes commands as one pass, whose timestamps leave out any copies of textures. */
export function encodePass(
  encoder: GPUCommandEncoder,
  commands: readonly Commands[],
  descriptor?: GPUComputePassDescriptor,
): void {
  for (const { textures } of commands) textures?.copyIn(encoder);
  const pass = encoder.beginComputePass(descriptor);
  for (const each of commands) each.record(pass);
  pass.end();
  for (const { textures } of commands) textures?.copyOut(encoder);
}

/** Compute work that is ready to be recorded. */
export interface QueuedWork {
  readonly commands: Commands;
  /** Every buffer that the work reads or writes. */
  readonly used: readonly Storage[];
  readonly written: readonly Storage[];
  /** Those of them that it overwrites whole without reading, which ends any earlier failure. */
  readonly replaced: readonly Storage[];
}

/** Everything whose failure would make the work's results wrong. */
export function dependenciesOf({ commands, used, replaced }: QueuedWork): Completion[] {
  const completions = used.map((it) => replaced.includes(it) ? it.allocation : it.contents);
  completions.push(commands.prepared);
  return completions;
}

/**
 * What may yet turn out to invalidate the work's commands, if anything. WebGPU drops a whole submit
 * for one invalid command, so calls share a submit only if they share this doubt.
 */
function doubtAbout({ commands, used }: QueuedWork): object | undefined {
  // Copies of textures must see the calls before them, and be seen by those after.
  if (commands.textures) return {};
  for (const { exposed, allocation, size } of used) {
    // The application may have destroyed or mapped a buffer that it holds.
    if (exposed) return {};
    const state = stateOf(allocation);
    if (state === "failed" || (state === "pending" && size >= DOUBTFUL_BYTES)) return commands;
  }
  if (stateOf(commands.prepared) === "failed") return commands;
  return stateOf(commands.proven) === "succeeded" ? undefined : commands.proven;
}

/** The calls that will share one submit. */
interface Batch {
  readonly doubt?: object;
  readonly commands: Commands[];
  /** How each call ends, with what it depends on. */
  readonly completions: Set<Completion>;
  /** How the submit itself ends. */
  readonly submitted: PromiseWithResolvers<Awaited<Completion>>;
}

function newBatch(doubt?: object): Batch {
  const submitted = Promise.withResolvers<Awaited<Completion>>();
  followed(submitted.promise);
  return { doubt, commands: [], completions: new Set(), submitted };
}

/** Gathers library calls into one pass, and submits it before anything can observe the delay. */
export class WorkQueue {
  readonly #device: GPUDevice;
  readonly #errors: ErrorWatch;
  readonly #allocator: Allocator;
  #batch?: Batch;
  #holdsWrites = false;
  #unreported: Completion = SUCCESS;

  constructor(device: GPUDevice, errors: ErrorWatch, allocator: Allocator) {
    this.#device = device;
    this.#errors = errors;
    this.#allocator = allocator;
  }

  /** Queues compute work. Its failure reaches the buffers that it writes, and `finish`. */
  enqueue(work: QueuedWork): void {
    const doubt = doubtAbout(work);
    if (this.#batch && this.#batch.doubt !== doubt) this.flush();
    const batch = this.#batch ??= newBatch(doubt);
    const completion = firstError([...dependenciesOf(work), batch.submitted.promise]);
    batch.commands.push(work.commands);
    batch.completions.add(completion);
    for (const storage of work.written) storage.contents = completion;
    const observable = work.used.some(({ exposed }) => exposed);
    if (observable || batch.commands.length >= CALLS_PER_SUBMIT) this.flush();
    else if (batch.commands.length === 1) queueMicrotask(() => this.flush());
  }

  /** Takes note of a `writeBuffer`, which the driver holds in a copy until the next submit. */
  noteWrite(completion: Completion): void {
    this.#holdsWrites = true;
    this.#unreported = firstError([this.#unreported, completion]);
  }

  /** Frees a buffer once the queued work is submitted. */
  release(storage: Storage): void {
    this.#allocator.retire(storage);
    if (!this.#batch || this.#allocator.crowded) this.flush();
  }

  flush(): void {
    const batch = this.#batch;
    this.#batch = undefined;
    if (batch) {
      const { commands, completions, submitted } = batch;
      try {
        submitted.resolve(
          this.#submit("running kernels", (encoder) => encodePass(encoder, commands)),
        );
      } catch (error) {
        submitted.resolve(error as Awaited<Completion>);
      }
      this.#unreported = firstError([this.#unreported, ...completions]);
    }
    this.#allocator.collect();
  }

  /** Submits other commands, after the queued work. */
  submit(activity: string, encode: (encoder: GPUCommandEncoder) => void): Completion {
    this.flush();
    return this.#submit(activity, encode);
  }

  /** Waits for the GPU, and throws the first error in the work queued since the last call. */
  async finish(): Promise<void> {
    this.flush();
    const writes = this.#holdsWrites ? this.#submit("uploading", () => {}) : SUCCESS;
    const completion = firstError([this.#unreported, writes]);
    this.#unreported = SUCCESS;
    await this.#errors.wait("finishing work", () => this.#device.queue.onSubmittedWorkDone());
    await this.#errors.raise(completion);
  }

  #submit(activity: string, encode: (encoder: GPUCommandEncoder) => void): Completion {
    this.#holdsWrites = false;
    return this.#errors.capture(activity, () => {
      const encoder = this.#device.createCommandEncoder();
      encode(encoder);
      this.#device.queue.submit([encoder.finish()]);
    })[1];
  }
}
