import { assertKnownFields, assertOneOf } from "./assertions.ts";
import { describeDevice, type DeviceInfo, isDenos } from "./device_info.ts";
import { ErrorWatch } from "./error_watch.ts";
import { UnsupportedError } from "./errors.ts";
import {
  type Feature,
  FEATURES,
  featuresOf,
  type SubgroupMatrixConfig,
  subgroupMatrixConfigsOf,
} from "./open_device.ts";
import { PipelineCache } from "./pipeline_cache.ts";
import { Allocator, type MemoryUse, type Storage } from "./storage.ts";
import { type Tuning, type TuningFile, tuningFor } from "./tuning_file.ts";
import { WorkQueue } from "./work_queue.ts";

export interface GpuOptions {
  /** Features to leave unused even if the device has them, which selects the fallbacks. */
  without?: readonly Feature[];
  /** Keeps dispatches from overlapping on the GPU, as timing needs. */
  serial?: boolean;
  /** Launch parameters that replace the built-in ones: by key, or a file of `kgauge tune`. */
  tuning?: Tuning | TuningFile;
  /** The WebGPU that `Gpu.open` uses, such as Dawn's `create([])`. By default `navigator.gpu`. */
  webgpu?: GPU;
}

/** The device limits that shape kernels. */
export interface Limits {
  /** The most bytes in one buffer, and so in one tensor. */
  bufferBytes: number;
  /** The most bytes that a shader sees of one buffer. Plans split larger tensors. */
  bindingBytes: number;
  /** The most invocations in a one-dimensional workgroup. */
  workgroupSize: number;
  /** The most workgroup memory. */
  workgroupBytes: number;
  /** The most workgroups in each dimension of a dispatch. */
  workgroupsPerDimension: number;
  /** The most storage buffers that one shader may use. */
  storageBuffers: number;
  /** The narrowest subgroup that a kernel may get. */
  minSubgroupSize: number;
  /** The widest subgroup that a kernel may get. */
  maxSubgroupSize: number;
}

/** The machinery behind one `Gpu`. It is internal: applications use `Gpu`, `Tensor` and `Plan`. */
interface Context {
  /** Error scopes and device loss. */
  readonly errors: ErrorWatch;
  readonly allocator: Allocator;
  readonly queue: WorkQueue;
  readonly pipelines: PipelineCache;
  /** On a serial `Gpu`, a buffer that every dispatch binds as writable, so none can overlap. */
  readonly fence?: Storage;
}

/** Byte positions within a binding must fit a u32, with room to round up. */
const MOST_BINDING_BYTES = 2 ** 31;

/** The features that only one implementation of WebGPU offers, whatever the card. */
const OFFERED_BY: Partial<Record<Feature, "Dawn" | "Deno">> = {
  "subgroup-matrix": "Dawn",
  "f64": "Deno",
  "int64": "Deno",
  "f32-atomics": "Deno",
  "int64-atomics": "Deno",
};

/** The part of a `Gpu` that knows nothing of tensors: what the device has, and its queue. */
export class Device implements Disposable {
  /** For the application's own WebGPU calls. */
  readonly device: GPUDevice;
  readonly info: DeviceInfo;
  /** What plans must fit. */
  readonly limits: Limits;
  /** The optional features in use. */
  readonly features: ReadonlySet<Feature>;
  /** The tiles of subgroup matrices. There are none without the feature `subgroup-matrix`. */
  readonly subgroupMatrixConfigs: readonly SubgroupMatrixConfig[];
  /** Launch parameters that replace the built-in ones. */
  readonly tuning: Tuning;
  /** @internal */
  readonly context: Context;
  readonly #ownsDevice: boolean;

  protected constructor(device: GPUDevice, options: GpuOptions, ownsDevice: boolean) {
    assertKnownFields("options", options, ["without", "serial", "tuning", "webgpu"]);
    const [without, serial] = [options.without ?? [], options.serial ?? false];
    for (const feature of without) assertOneOf("feature", feature, FEATURES);
    const { adapterInfo, limits } = device;
    this.device = device;
    this.info = describeDevice(adapterInfo);
    this.limits = {
      bufferBytes: limits.maxBufferSize!,
      bindingBytes: Math.min(limits.maxStorageBufferBindingSize!, MOST_BINDING_BYTES),
      workgroupSize: Math.min(
        limits.maxComputeInvocationsPerWorkgroup!,
        limits.maxComputeWorkgroupSizeX!,
      ),
      workgroupBytes: limits.maxComputeWorkgroupStorageSize!,
      workgroupsPerDimension: limits.maxComputeWorkgroupsPerDimension!,
      // A serial device binds one more for its fence.
      storageBuffers: limits.maxStorageBuffersPerShaderStage! - Number(serial),
      minSubgroupSize: adapterInfo.subgroupMinSize || 4,
      maxSubgroupSize: adapterInfo.subgroupMaxSize || 128,
    };
    this.features = featuresOf(device, without);
    this.subgroupMatrixConfigs = this.features.has("subgroup-matrix")
      ? subgroupMatrixConfigsOf(device)
      : [];
    this.tuning = tuningFor(this.info, options.tuning ?? {}, adapterInfo.description);
    const errors = new ErrorWatch(device);
    const allocator = new Allocator(device, errors);
    const queue = new WorkQueue(device, errors, allocator);
    const pipelines = new PipelineCache(device, errors, serial);
    const fence = serial ? allocator.allocate(4) : undefined;
    this.context = { errors, allocator, queue, pipelines, fence };
    this.#ownsDevice = ownsDevice;
  }

  /** The buffers that this `Gpu` holds, those of cached plans included. */
  get memory(): MemoryUse {
    return this.context.allocator.use;
  }

  /** Throws an `UnsupportedError` unless the device has all of `features`. */
  require(purpose: string, ...features: Feature[]): void {
    const missing = features.filter((feature) => !this.features.has(feature));
    if (missing.length === 0) return;
    const only = missing.map((feature) => OFFERED_BY[feature]).find(Boolean);
    const cause = only && isDenos(this.device) !== (only === "Deno")
      ? `this runtime's WebGPU lacks on any card; ${only}'s has it`
      : `${this.info.name} lacks`;
    throw new UnsupportedError(`${purpose} needs ${missing.join(" and ")} support, which ${cause}`);
  }

  /** Submits queued calls now. Otherwise they go at the next `await`, read or write. */
  flush(): void {
    this.context.queue.flush();
  }

  /** Waits for the GPU. Rejects with the first error in the calls since the last `finish`. */
  finish(): Promise<void> {
    return this.context.queue.finish();
  }

  /** Frees every tensor and plan, and the device too if `Gpu.open` made it. */
  dispose(): void {
    this.flush();
    this.context.errors.close("this Gpu has been disposed of; open a new one");
    this.context.allocator.destroyAll();
    if (this.#ownsDevice) this.device.destroy();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
