import { InputError, KgaugeError } from "../../../wgsl/read/errors.ts";

export { InputError, KgaugeError };

/** The request is valid, but this device lacks the feature or the capacity for it. */
export class UnsupportedError extends InputError {
  override name = "UnsupportedError";
}

/** The GPU or its driver refused or failed. */
export class GpuError extends KgaugeError {
  override name = "GpuError";
}

/** There is no WebGPU adapter, or it gave no device. */
export class NoGpuError extends GpuError {
  override name = "NoGpuError";
}

/** A shader did not compile, or no pipeline could be made from it. */
export class ShaderError extends GpuError {
  override name = "ShaderError";
}

/** An allocation failed. The device stays usable. */
export class OutOfMemoryError extends GpuError {
  override name = "OutOfMemoryError";
}

/** The device is gone, and its tensors with it. Open another `Gpu`. */
export class DeviceLostError extends GpuError {
  override name = "DeviceLostError";
}
