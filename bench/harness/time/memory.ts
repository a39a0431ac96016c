import { type Gpu, OutOfMemoryError } from "../../../kernels/runtime/mod.ts";

/**
 * Gives what `work` gives, or the error if the device ran out of memory, which it survives. What
 * the work puts in `allocated` is freed, unless it succeeds and there is an `owner` to take that.
 */
export async function unlessOutOfMemory<T>(
  gpu: Gpu,
  work: (allocated: DisposableStack) => Promise<T>,
  owner?: DisposableStack,
): Promise<T | OutOfMemoryError> {
  try {
    using allocated = new DisposableStack();
    const value = await work(allocated);
    owner?.use(allocated.move());
    return value;
  } catch (error) {
    if (!(error instanceof OutOfMemoryError)) throw error;
    // The work that was queued on the missing buffers failed too, and would be reported later.
    await gpu.finish().catch(() => {});
    return error;
  }
}
