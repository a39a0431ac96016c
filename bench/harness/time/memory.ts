import { type Gpu, OutOfMemoryError } from "../../../kernels/runtime/mod.ts";

/** Gives what `work` gives, or the error if the device ran out of memory, which it survives. */
export async function unlessOutOfMemory<T>(
  gpu: Gpu,
  work: () => Promise<T>,
): Promise<T | OutOfMemoryError> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof OutOfMemoryError)) throw error;
    // The work that was queued on the missing buffers failed too, and would be reported later.
    await gpu.finish().catch(() => {});
    return error;
  }
}
