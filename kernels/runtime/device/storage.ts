import { roundUp } from "../../../wgsl/read/values/types.ts";
import { type Completion, type ErrorWatch, stateOf, SUCCESS } from "./error_watch.ts";
import { InputError, UnsupportedError } from "./errors.ts";
import { USAGE } from "./flags.ts";

/** Buffers are padded to this many bytes, so that a kernel may load its last vector whole. */
export const PADDING = 32;

const TENSOR_USAGE = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;

const MOST_RETIRED_BYTES = 256 * 2 ** 20;

/** The size of the buffers that large reads go through. */
export const STAGING_BYTES = 16 * 2 ** 20;

/** The same for small reads. A new buffer can make a driver pin a whole block, which takes 35 ms. */
const SMALL_STAGING_BYTES = 64 * 2 ** 10;

/** Pinning host memory costs more than copying it, so this many of each size are kept. */
const MOST_SPARE_STAGING = 8;

/** A buffer, and what is known of its health. Tensors and their views share one. */
export interface Storage {
  readonly buffer: GPUBuffer;
  /** Tells buffers apart in cache keys. */
  readonly id: number;
  /** The buffer's size, cached because reading it from WebGPU is a native call. */
  readonly size: number;
  /** The bytes that were asked for; the rest is padding. */
  readonly usedBytes: number;
  readonly allocation: Completion;
  /** Whether everything that produced the present contents succeeded. */
  contents: Completion;
  /** Whether the application holds the buffer, and so may use or destroy it at any time. */
  exposed: boolean;
  released: boolean;
}

/** The buffers that a `Gpu` holds, but for up to 129 MiB of host memory that it keeps for reads. */
export interface MemoryUse {
  buffers: number;
  bytes: number;
}

/** Creates and destroys a `Gpu`'s buffers. */
export class Allocator {
  readonly #device: GPUDevice;
  readonly #errors: ErrorWatch;
  readonly #maxBufferSize: number;
  readonly #live = new Set<Storage>();
  /** Released, but perhaps still used by commands that are not yet submitted. */
  #retired: Storage[] = [];
  readonly #spareStaging: Storage[] = [];

  constructor(device: GPUDevice, errors: ErrorWatch) {
    this.#device = device;
    this.#errors = errors;
    this.#maxBufferSize = device.limits.maxBufferSize!;
  }

  /** The buffers that are not yet destroyed. */
  get use(): MemoryUse {
    const held = [...this.#live, ...this.#retired];
    return { buffers: held.length, bytes: held.reduce((sum, { size }) => sum + size, 0) };
  }

  /** Whether so much memory awaits destruction that pending commands should be submitted. */
  get crowded(): boolean {
    return this.#retired.reduce((sum, { size }) => sum + size, 0) > MOST_RETIRED_BYTES;
  }

  /** Throws if no buffer can hold `bytes`. */
  assertFits(bytes: number): void {
    if (roundUp(bytes, PADDING) <= this.#maxBufferSize) return;
    throw new UnsupportedError(
      `a tensor of ${bytes} bytes passes this device's limit of ${this.#maxBufferSize} bytes ` +
        `for one buffer; split it into several tensors`,
    );
  }

  /** A new buffer of zeros, for tensors unless `usage` says otherwise. */
  allocate(bytes: number, usage: number = TENSOR_USAGE): Storage {
    this.assertFits(bytes);
    const size = roundUp(Math.max(bytes, 1), PADDING);
    const [buffer, allocation] = this.#errors.capture(
      `allocating ${size} bytes`,
      () => this.#device.createBuffer({ size, usage }),
    );
    allocation.then((error) => error && this.#destroySpares());
    return this.#track(describe(buffer, size, bytes, allocation));
  }

  /** A buffer to read at least `bytes` through, up to `STAGING_BYTES`. */
  takeStaging(bytes: number): Storage {
    const size = bytes > STAGING_BYTES / 4 ? STAGING_BYTES : Math.max(bytes, SMALL_STAGING_BYTES);
    const index = this.#spareStaging.findLastIndex((spare) => spare.size === size);
    if (index < 0) return this.allocate(size, USAGE.MAP_READ | USAGE.COPY_DST);
    return this.#track(this.#spareStaging.splice(index, 1)[0]);
  }

  /** Keeps an unmapped staging buffer for another read, or destroys it. */
  returnStaging(staging: Storage, isSound: boolean): void {
    if (!this.#live.delete(staging)) return;
    const isKept = isSound && [SMALL_STAGING_BYTES, STAGING_BYTES].includes(staging.size) &&
      this.#spareStaging.filter(({ size }) => size === staging.size).length < MOST_SPARE_STAGING;
    if (isKept) this.#spareStaging.push(staging);
    else staging.buffer.destroy();
  }

  /** A buffer that is about to be overwritten. Reusing a retired one spares the GPU a clear. */
  recycle(bytes: number): Storage {
    const index = this.#retired.findIndex(({ usedBytes, exposed, buffer, allocation }) =>
      usedBytes === bytes && !exposed && buffer.usage === TENSOR_USAGE &&
      stateOf(allocation) !== "failed"
    );
    if (index < 0) return this.allocate(bytes);
    const [{ buffer, size, allocation }] = this.#retired.splice(index, 1);
    return this.#track(describe(buffer, size, bytes, allocation));
  }

  /** The application's own buffer, which is never destroyed here. */
  adopt(buffer: GPUBuffer): Storage {
    if (!(buffer?.usage & USAGE.STORAGE)) {
      throw new InputError("only a GPUBuffer with GPUBufferUsage.STORAGE can be wrapped");
    }
    // Bindings and copies cover whole words.
    const size = buffer.size - buffer.size % 4;
    return { ...describe(buffer, size, size, SUCCESS), exposed: true };
  }

  /** Gives a buffer up. It is destroyed by the next `collect`. */
  retire(storage: Storage): void {
    storage.released = true;
    if (this.#live.delete(storage)) this.#retired.push(storage);
  }

  /** Destroys the retired buffers. No unsubmitted command may use them. */
  collect(): void {
    for (const { buffer } of this.#retired) buffer.destroy();
    this.#retired = [];
  }

  destroyAll(): void {
    for (const storage of this.#live) this.retire(storage);
    this.collect();
    this.#destroySpares();
  }

  #destroySpares(): void {
    for (const { buffer } of this.#spareStaging.splice(0)) buffer.destroy();
  }

  #track(storage: Storage): Storage {
    this.#live.add(storage);
    return storage;
  }
}

const ids = new WeakMap<GPUBuffer, number>();
let nextId = 0;

function describe(
  buffer: GPUBuffer,
  size: number,
  usedBytes: number,
  allocation: Completion,
): Storage {
  if (!ids.has(buffer)) ids.set(buffer, nextId++);
  return {
    buffer,
    id: ids.get(buffer)!,
    size,
    usedBytes,
    allocation,
    contents: allocation,
    exposed: false,
    released: false,
  };
}
