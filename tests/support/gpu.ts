import { Gpu, type GpuOptions, type Limits } from "../../kernels/mod.ts";

let open: (options: GpuOptions) => Promise<Gpu> = (options) => Gpu.open(options);

/** Makes every later `gpuTest` run on another WebGPU implementation. */
export function useGpuFrom(opener: typeof open) {
  open = opener;
}

/** Opens a `Gpu` on the implementation under test. */
export function openTestGpu(options: GpuOptions = {}) {
  return open(options);
}

/** A test with a `Gpu` of its own. With no WebGPU it fails. */
export function gpuTest(name: string, body: (gpu: Gpu) => unknown, options: GpuOptions = {}) {
  Deno.test(name, async () => {
    using gpu = await open(options);
    await body(gpu);
  });
}

/** Makes `gpu` plan as if its device had lower limits, so that small tensors pass them. */
export function lowerLimits(gpu: Gpu, limits: Partial<Limits>) {
  Object.assign(gpu.limits, limits);
}
