import type { Fixtures } from "../verify/fixtures.ts";
import { whileShown } from "../verify/pause.ts";
import { BufferPool, TensorSet } from "../verify/tensor_set.ts";
import type { PlannedKernel } from "../verify/verify.ts";
import { isRemote } from "./host_clock.ts";
import { unlessOutOfMemory } from "./memory.ts";

/**
 * The host's nanoseconds to allocate, upload, launch once and download. There are none across a
 * socket, in a hidden tab, or if the tensors do not fit even once the fixtures have made room.
 */
export async function timeEndToEnd(
  fixtures: Fixtures,
  { declared, fixture, plan }: PlannedKernel,
  signal?: AbortSignal,
): Promise<number | undefined> {
  const { gpu } = fixture;
  if (isRemote(gpu)) return undefined;
  const run = async (): Promise<number> => {
    await gpu.finish();
    const start = performance.now();
    using pool = new BufferPool(gpu);
    using set = new TensorSet(pool, declared, fixture.buffers);
    plan.run(set.tensors);
    await Promise.all(Object.keys(declared.outputs).map((name) => set.tensors[name].read()));
    return Math.round((performance.now() - start) * 1e6);
  };
  for (let attempt = 0; attempt < 2; attempt++) {
    const timed = await unlessOutOfMemory(gpu, () => whileShown(run, signal));
    if (!(timed instanceof Error)) return timed.wasShown ? timed.value : undefined;
    fixtures[Symbol.dispose]();
  }
}
