import { NoGpuError } from "./errors.ts";

/** A tile that the device multiplies at once: M×K times K×N, added to M×N. */
export interface SubgroupMatrixConfig {
  readonly componentType: "f32" | "f16" | "u32" | "i32" | "u8" | "i8";
  readonly resultComponentType: SubgroupMatrixConfig["componentType"];
  /** The rows of the left operand and of the sum. */
  readonly M: number;
  /** The columns of the right operand and of the sum. */
  readonly N: number;
  /** The length that is summed over. */
  readonly K: number;
}

const WEBGPU_FEATURES = {
  "timestamps": "timestamp-query",
  "f16": "shader-f16",
  "subgroups": "subgroups",
  "subgroup-matrix": "chromium-experimental-subgroup-matrix",
  "f64": "wgpu-shader-f64",
  "int64": "wgpu-shader-int64",
  "f32-atomics": "wgpu-shader-float32-atomic",
  "int64-atomics": "wgpu-shader-int64-atomic-all-ops",
} as const;

/** Something a device may lack. Kernels fall back or refuse clearly without it. */
export type Feature = keyof typeof WEBGPU_FEATURES | "f16-rounding";

export const FEATURES = [...Object.keys(WEBGPU_FEATURES), "f16-rounding"] as readonly Feature[];

/** What a user's shader may need of its textures. */
const TEXTURE_FEATURES = ["float32-filterable", "bgra8unorm-storage"];

/** Deno grants these on request without listing them on the adapter. */
const UNLISTED = /^(subgroups$|wgpu-)/;

/**
 * Where each opened device came from. Dawn lists its tiles on the adapter alone, and its devices
 * crash once their entry point has been collected.
 */
const origins = new WeakMap<GPUDevice, { api: GPU; info: GPUAdapterInfo }>();

const NVIDIA_VENDORS = ["nvidia", String(0x10de)];

const DRIVER_ADVICE = "Install your GPU's Vulkan, Metal or Direct3D 12 driver. " +
  "With no GPU, Mesa's software driver works: on Debian or Ubuntu, " +
  "apt-get install mesa-vulkan-drivers libvulkan1";

/** The features that `device` was created with, less those in `without`. */
export function featuresOf(device: GPUDevice, without: readonly Feature[]): Set<Feature> {
  const features = Object.entries(WEBGPU_FEATURES)
    .filter(([, name]) => device.features.has(name as GPUFeatureName))
    .map(([feature]) => feature as Feature);
  // WGSL lets pack2x16float round either way. On NVIDIA it is measured to round to nearest even.
  if (NVIDIA_VENDORS.includes(device.adapterInfo.vendor)) features.push("f16-rounding");
  const unused = without.includes("subgroups") ? [...without, "subgroup-matrix"] : without;
  return new Set(features.filter((feature) => !unused.includes(feature)));
}

/** The tiles that `device` lists, as plain data. */
export function subgroupMatrixConfigsOf(device: GPUDevice): SubgroupMatrixConfig[] {
  const info = (origins.get(device)?.info ?? device.adapterInfo) as {
    subgroupMatrixConfigs?: Iterable<SubgroupMatrixConfig>;
  };
  return Array.from(
    info.subgroupMatrixConfigs ?? [],
    ({ componentType, resultComponentType, M, N, K }) => (
      { componentType, resultComponentType, M, N, K }
    ),
  );
}

/** Chrome answers null while its GPU process starts, so that answer is asked for again. */
const RETRY_PAUSES_MS = [250, 250, 500, 1000];

/** The fastest adapter. */
export async function requestAdapter(api: GPU | undefined): Promise<GPUAdapter> {
  if (!api) {
    throw new NoGpuError(
      "this runtime has no WebGPU: navigator.gpu is missing. In Node, pass npm's webgpu package " +
        "as Gpu.open({ webgpu: create([]) }); a page needs https or localhost",
    );
  }
  for (const pause of [0, ...RETRY_PAUSES_MS]) {
    if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause));
    const adapter = await api.requestAdapter({ powerPreference: "high-performance" });
    if (adapter) return adapter;
  }
  throw new NoGpuError(`no WebGPU adapter was found. ${DRIVER_ADVICE}`);
}

/** A device with the adapter's highest limits and `requiredFeatures`. */
async function requestDevice(api: GPU, requiredFeatures: GPUFeatureName[]): Promise<GPUDevice> {
  // An adapter may give only one device.
  const adapter = await requestAdapter(api);
  // Deno ignores `adapter.limits` itself, whose fields are inherited.
  const requiredLimits: Record<string, number> = {};
  for (const name in adapter.limits) {
    const value = adapter.limits[name as keyof GPUSupportedLimits];
    if (typeof value === "number") requiredLimits[name] = value;
  }
  const device = await adapter.requestDevice({ requiredFeatures, requiredLimits });
  origins.set(device, { api, info: adapter.info });
  return device;
}

/** Opens the fastest adapter with its highest limits and every feature that it grants. */
export async function openDevice(api: GPU): Promise<GPUDevice> {
  const { features } = await requestAdapter(api);
  const wanted = [...Object.values(WEBGPU_FEATURES), ...TEXTURE_FEATURES] as GPUFeatureName[];
  const granted = wanted.filter((name) => features.has(name));
  const unlisted = wanted.filter((name) => !features.has(name) && UNLISTED.test(name));
  const complete = await requestDevice(api, [...granted, ...unlisted]).catch(() => undefined);
  if (complete) return complete;
  for (const feature of unlisted) {
    const trial = await requestDevice(api, [feature]).catch(() => undefined);
    if (trial) granted.push(feature);
    trial?.destroy();
  }
  return await requestDevice(api, granted).catch((cause: Error) => {
    throw new NoGpuError(`the adapter gave no device (${cause.message}). ${DRIVER_ADVICE}`);
  });
}

/** The type of a subgroup matrix product's operands, then that of its sums. */
export type MatrixTypes = "f16-f32" | "f16-f16" | "i8-i32";
