import { type BoundPlan, type Gpu, GpuError, planCopy } from "../../../kernels/runtime/mod.ts";
import { fillWords, fingerprints } from "../verify/words.ts";
import { estimateLaunchNs } from "./control.ts";
import { unlessOutOfMemory } from "./memory.ts";
import type { Clock } from "./pass.ts";
import type { TimeSampler } from "./sampler.ts";
import { cacheSweepBytes, inTurns } from "./workload.ts";

/** The least that is moved to empty a cache, however slow or small the device. */
export const FEWEST_SWEEP_BYTES = 2 * 2 ** 20;

const LONGEST_COPY_NS = 100e6;

/** A checked copy that reads and writes `bytes` in all. `owner` takes its buffers. */
export async function bindCopy(
  gpu: Gpu,
  bytes: number,
  owner: DisposableStack,
): Promise<BoundPlan> {
  const [x, y] = [0, 1].map(() => owner.use(gpu.zeros([Math.floor(bytes / 8)], "u32")));
  for (const { storage } of [x, y]) await gpu.context.errors.raise(storage.allocation);
  // A GPU may move zeros faster than data.
  fillWords(gpu, [x], 1, 0x9e3779b1);
  const launch = owner.use(planCopy(gpu, { x })).bind({ x, y });
  launch.run();
  const [sent, arrived] = await fingerprints(gpu, [[x], [y]]);
  if (sent !== arrived) throw new GpuError("a plain copy went wrong");
  return launch;
}

/** The bytes to move to empty the cache: fewer than usual if one copy of them would be slow. */
export async function measureSweepBytes(gpu: Gpu, clock: Clock): Promise<number> {
  const usual = cacheSweepBytes(gpu);
  // A small copy is mostly overhead, so each size that seems to fit is tried in its turn.
  for (let bytes = Math.min(FEWEST_SWEEP_BYTES, gpu.limits.bufferBytes);;) {
    const copyNs = await unlessOutOfMemory(gpu, async (allocated) => {
      return await estimateLaunchNs(clock, await bindCopy(gpu, bytes, allocated));
    });
    if (copyNs instanceof Error) return usual;
    const fitting = bytes * 2 ** Math.floor(Math.log2(LONGEST_COPY_NS / copyNs));
    if (fitting <= bytes) return bytes;
    if (fitting >= usual || fitting / 2 > gpu.limits.bufferBytes) return Math.min(fitting, usual);
    bytes = fitting;
  }
}

/** The bytes a second of a copy of `bytes`. None if it does not fit: a smaller one is cached. */
export async function measureCopyRoof(
  gpu: Gpu,
  sampler: TimeSampler,
  bytes: number,
): Promise<number | undefined> {
  if (bytes / 2 > gpu.limits.bufferBytes) return undefined;
  using owner = new DisposableStack();
  // Two copies take turns if there is room, so that none finds even a part of its data cached.
  const copies: BoundPlan[] = [];
  while (copies.length < 2) {
    const copy = await unlessOutOfMemory(gpu, (it) => bindCopy(gpu, bytes, it), owner);
    if (copy instanceof Error) break;
    copies.push(copy);
  }
  if (copies.length === 0) return undefined;
  const brief = gpu.info.software;
  const { medianNs } = await sampler.measure(inTurns("copy", "cold", copies), { brief });
  return bytes / medianNs * 1e9;
}
