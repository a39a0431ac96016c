import { type BoundPlan, type Gpu, GpuError, planCopy } from "../../kernels/runtime/mod.ts";
import { cacheSweepBytes, type Workload } from "./workload.ts";

const COPIES = 2;

/** Large copies: the memory roof, and the means of emptying the cache. */
export interface CopyRoof {
  /** Copies that rotate over buffers, so that none finds its data cached. */
  readonly workload: Workload;
  /** The bytes that one copy reads and writes. */
  readonly bytes: number;
  /** One copy, which leaves nothing else in the cache. */
  readonly evict: BoundPlan;
}

/** Allocates the copies and checks that they copy. `owner` takes their buffers. */
export async function createCopyRoof(gpu: Gpu, owner: DisposableStack): Promise<CopyRoof> {
  const bytes = cacheSweepBytes(gpu);
  const pattern = new Uint32Array(bytes / 8);
  for (let i = 0; i < pattern.length; i++) pattern[i] = Math.imul(i + 1, 0x9e3779b1);

  // The pattern passes through every buffer, so one check covers them all.
  const chain = Array.from(
    { length: 2 * COPIES },
    (_, index) => owner.use(index === 0 ? gpu.tensor(pattern) : gpu.zeros([pattern.length], "u32")),
  );
  const plan = owner.use(planCopy(gpu, { x: chain[0] }));
  for (let index = 1; index < chain.length; index++) {
    plan.run({ x: chain[index - 1], y: chain[index] });
  }
  const copied = await chain.at(-1)!.read();
  for (let i = 0; i < pattern.length; i++) {
    if (copied[i] !== pattern[i]) throw new GpuError(`a plain copy went wrong at element ${i}`);
  }

  const copies = Array.from(
    { length: COPIES },
    (_, index) => plan.bind({ x: chain[2 * index], y: chain[2 * index + 1] }),
  );
  let cursor = 0;
  return {
    bytes,
    evict: copies[0],
    workload: {
      label: "copy",
      cache: "cold",
      mostLaunches: Infinity,
      preparation: [],
      next: (length) => Array.from({ length }, () => copies[cursor++ % COPIES]),
    },
  };
}
