import type { BoundPlan, Gpu } from "../../../kernels/runtime/mod.ts";

/** A plan, bound and ready to be launched many times. */
export interface Workload {
  /** Its name in an outside profiler. */
  readonly label: string;
  /** Whether launches find their data in the cache. */
  readonly cache: "cold" | "warm";
  /** The bytes that are moved to empty the cache, where the device allowed fewer than usual. */
  readonly coldBytes?: number;
  /** The most launches that one pass may have. */
  readonly mostLaunches: number;
  /** What must run, untimed, before each pass. */
  readonly preparation: readonly BoundPlan[];
  /** The next launches, which go on through the rotation from where the last ones stopped. */
  next(count: number): BoundPlan[];
  /** Once those launches are submitted, checks the outputs that they left. Gives any fault. */
  audit?(): Promise<string | undefined>;
}

/** Moving this many bytes leaves nothing in the cache. WebGPU does not tell the cache's size. */
export function cacheSweepBytes(gpu: Gpu): number {
  return (gpu.info.software ? 32 : 256) * 2 ** 20;
}
