import { Gpu, type GpuOptions } from "../../kernels/mod.ts";
import { connectToDawn } from "../../tools/runtimes/dawn.ts";

// Dawn aborts the process if a test file ends with a promise pending, as an error scope is after a
// plan that nothing awaited. Its next poll settles those.
Deno.test.afterAll(() => new Promise((resolve) => setImmediate(resolve)));

/** A `Gpu` on Dawn, set up as `--on dawn` is. `null` compiles and validates, and runs nothing. */
export async function openDawnGpu(backEnd: "null" | "vulkan", options: GpuOptions = {}) {
  const { webgpu } = await connectToDawn(backEnd);
  return await Gpu.open({ ...options, webgpu });
}
