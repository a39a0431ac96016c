// A Gpu makes tensors and a tensor names its Gpu, so the two classes share a file.

import { assertKnownFields } from "../device/assertions.ts";
import { Device, type GpuOptions } from "../device/device.ts";
import { InputError } from "../device/errors.ts";
import { openDevice } from "../device/open_device.ts";
import type { Storage } from "../device/storage.ts";
import { download, upload } from "../device/transfer.ts";
import {
  bytesOf,
  type DType,
  type DTypeOf,
  dtypeOf,
  type HostArray,
  hostArray,
  sizeOf,
} from "./dtype.ts";
import { gather } from "./gather.ts";
import {
  byteSpan,
  formatLayout,
  formatList,
  isContiguous,
  type Layout,
  type LayoutInit,
  numel,
  signatureOf,
  toLayout,
} from "./layout.ts";
import { broadcast, permuted, reshaped, sliced, transposed } from "./views.ts";

/**
 * A WebGPU device, with the tensors and compiled kernels on it.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu, leakyRelu } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using x = gpu.tensor(new Float32Array([-2, 3]), [2]);
 * using y = leakyRelu(x, { slope: 0.5 });
 * assert.deepEqual([...await y.read()], [-1, 3]);
 * ```
 */
export class Gpu extends Device {
  /** Opens the fastest adapter. Rejects with `NoGpuError` if there is none. */
  static async open(options: GpuOptions = {}): Promise<Gpu> {
    const device = await openDevice(options.webgpu ?? globalThis.navigator?.gpu);
    try {
      return new Gpu(device, options, true);
    } catch (error) {
      device.destroy();
      throw error;
    }
  }

  /** Works on an application's own device, which disposal leaves alive. */
  static from(device: GPUDevice, options: GpuOptions = {}): Gpu {
    if (typeof device?.createBuffer !== "function") {
      throw new InputError("Gpu.from needs a GPUDevice; Gpu.open() makes one of its own");
    }
    return new Gpu(device, options, false);
  }

  /** Uploads `data` as a row-major tensor, by default of one dimension. */
  tensor<A extends HostArray, D extends DType = DTypeOf<A>>(
    data: A,
    shape: readonly number[] = [data?.length],
    options: { dtype?: D } = {},
  ): Tensor<D> {
    assertKnownFields("options", options, ["dtype"]);
    const tensor = this.zeros(shape, dtypeOf(data, options.dtype) as D);
    try {
      tensor.write(data as HostArray as HostArray<D>);
    } catch (error) {
      tensor.dispose();
      throw error;
    }
    return tensor;
  }

  /** A row-major tensor of zeros. */
  zeros<D extends DType = "f32">(shape: readonly number[], dtype: D = "f32" as D): Tensor<D> {
    const layout = toLayout({ dtype, shape });
    return new Tensor(this, this.context.allocator.allocate(byteSpan(layout).end), layout, true);
  }

  /** A tensor over the application's own storage buffer, which stays the application's. */
  wrap<D extends DType>(buffer: GPUBuffer, layout: LayoutInit & { dtype: D }): Tensor<D> {
    return new Tensor(this, this.context.allocator.adopt(buffer), toLayout(layout), false);
  }
}

/**
 * Elements in a GPU buffer. A `Gpu` makes tensors; their methods make views, which share the
 * buffer and last as long as the tensor that owns it.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { Gpu } from "@kgauge/kgauge";
 *
 * using gpu = await Gpu.open();
 * using x = gpu.tensor(new Float32Array([1, 2, 3, 4, 5, 6]), [2, 3]);
 * assert.deepEqual([...await x.transpose().slice(0, 1).read()], [2, 5, 3, 6]);
 * ```
 */
export class Tensor<D extends DType = DType> implements Layout, Disposable {
  readonly gpu: Gpu;
  readonly dtype: D;
  readonly shape: readonly number[];
  /** The step along each dimension, in elements. */
  readonly strides: readonly number[];
  /** The position of the first element, in elements. */
  readonly offset: number;
  readonly #storage: Storage;
  readonly #ownsStorage: boolean;
  #signature?: string;

  /** @internal Use `gpu.tensor`, `gpu.zeros` or `gpu.wrap`. */
  constructor(gpu: Gpu, storage: Storage, layout: Layout, ownsStorage: boolean) {
    const { end } = byteSpan(layout);
    if (end > storage.usedBytes) {
      throw new InputError(
        `the view (${formatLayout(layout)}) lies outside its buffer: ` +
          `it reaches byte ${end} of ${storage.usedBytes}`,
      );
    }
    this.gpu = gpu;
    this.dtype = layout.dtype as D;
    this.shape = layout.shape;
    this.strides = layout.strides;
    this.offset = layout.offset;
    this.#storage = storage;
    this.#ownsStorage = ownsStorage;
  }

  /** @internal The buffer, with any error in the work that wrote it. */
  get storage(): Storage {
    this.gpu.context.errors.assertAlive();
    if (this.#storage.released) {
      throw new InputError(`the tensor of shape ${formatList(this.shape)} has been disposed of`);
    }
    return this.#storage;
  }

  /** @internal A cache key for the dtype, shape and strides. */
  get signature(): string {
    return this.#signature ??= signatureOf(this);
  }

  /** The buffer, for the application's own passes. Work on it is from now on submitted at once. */
  get buffer(): GPUBuffer {
    this.storage.exposed = true;
    this.gpu.flush();
    return this.storage.buffer;
  }

  get numel(): number {
    return numel(this.shape);
  }

  /** A view of the same buffer with any layout. The offset counts from the buffer's start. */
  view<E extends DType = D>(layout: Omit<LayoutInit, "dtype"> & { dtype?: E }): Tensor<E> {
    const { dtype = this.dtype, shape, strides, offset } = layout ?? {};
    const validated = toLayout({ dtype, shape, strides, offset }, "the view");
    return new Tensor(this.gpu, this.storage, validated, false);
  }

  /** A view with two dimensions swapped, by default the last two. */
  transpose(first = -2, second = -1): Tensor<D> {
    return this.#viewAs(transposed(this, first, second));
  }

  /** A view with the dimensions in the order `axes`. */
  permute(axes: readonly number[]): Tensor<D> {
    return this.#viewAs(permuted(this, axes));
  }

  /** A view of every `step`th index of one dimension, with bounds as in `Array.slice`. */
  slice(axis: number, start = 0, end: number = Infinity, step = 1): Tensor<D> {
    return this.#viewAs(sliced(this, axis, start, end, step));
  }

  /** A view that repeats the tensor to fill `shape`, by NumPy's rules. */
  broadcastTo(shape: readonly number[]): Tensor<D> {
    return this.#viewAs(broadcast(this, shape));
  }

  /** A view of a contiguous tensor under another shape. */
  reshape(shape: readonly number[]): Tensor<D> {
    return this.#viewAs(reshaped(this, shape));
  }

  /**
   * The elements in row-major order. Rejects with any GPU error that affected them. Reading `into`
   * an array that is used again is about twice as fast for large tensors as filling a new one.
   */
  async read(options: { into?: HostArray<D> } = {}): Promise<HostArray<D>> {
    assertKnownFields("options", options, ["into"]);
    const { into } = options;
    const { dtype, shape, strides, storage } = this;
    if (into !== undefined) this.#assertHoldsAll(into);
    const { start, end } = byteSpan(this);
    const span = into && isContiguous(this)
      ? into
      : hostArray(dtype, (end - start) / sizeOf(dtype));
    await download(this.gpu, storage, start, bytesOf(span));
    if (span === into) return into;
    const offset = this.offset - start / sizeOf(dtype);
    const elements = gather(span, { dtype, shape, strides, offset }) as HostArray<D>;
    if (into) bytesOf(into).set(bytesOf(elements));
    return into ?? elements;
  }

  /** Queues an upload into a contiguous tensor that covers whole 4-byte words of its buffer. */
  write(data: HostArray<D>): void {
    this.#assertHoldsAll(data);
    const { start, end } = byteSpan(this);
    const coversWords = start % 4 === 0 && (end % 4 === 0 || end === this.storage.usedBytes);
    if (!isContiguous(this) || !coversWords) {
      throw new InputError(
        `write() needs contiguous whole words, not ${formatLayout(this)}; ` +
          `upload a tensor and copy(tensor, { out }) instead`,
      );
    }
    this.gpu.flush();
    upload(this.gpu, this.storage, start, bytesOf(data));
  }

  /** Frees the buffer if this tensor owns it. Views and wrapped buffers free nothing. */
  dispose(): void {
    if (this.#ownsStorage && !this.#storage.released) this.gpu.context.queue.release(this.#storage);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #assertHoldsAll(data: HostArray): void {
    dtypeOf(data, this.dtype);
    if (data.length === this.numel) return;
    throw new InputError(
      `shape ${formatList(this.shape)} holds ${this.numel} elements, ` +
        `but the data has ${data.length}`,
    );
  }

  #viewAs(layout: Layout): Tensor<D> {
    return new Tensor(this.gpu, this.storage, layout, false);
  }
}

/** Throws unless `value` is a tensor. `name` is its name in the message. */
export function assertTensor(name: string, value: unknown): asserts value is Tensor {
  if (!(value instanceof Tensor)) {
    throw new InputError(`${name} must be a Tensor, such as gpu.tensor(data, shape) returns`);
  }
}
