import { compose, type Gpu, type Plan, uniformWords } from "../../runtime/mod.ts";
import { BLOCK_WORDS } from "./memory.ts";
import { planProbe, words } from "./probe_plan.ts";
import {
  assertMultiple,
  assertPowerOfTwo,
  assertProbeSize,
  LANES,
  type ProbeSize,
} from "../sizes.ts";
import storageAtomics from "./wgsl/storage_atomics.wgsl" with { type: "text" };
import workgroupAtomics from "./wgsl/workgroup_atomics.wgsl" with { type: "text" };
import workgroupRead from "./wgsl/workgroup_read.wgsl" with { type: "text" };

const UNROLL = 8;
const MOST_COUNTERS = 2 ** 23;

/** Work in which each invocation starts at its own place, and moves on before every step. */
export interface WalkSize extends ProbeSize {
  /** How far it moves, wrapping at the end. */
  stride: number;
}

function assertWalk(walk: WalkSize): void {
  assertProbeSize(walk, UNROLL);
  assertMultiple("stride", walk.stride, 1, MOST_COUNTERS);
}

function planWorkgroupWalk(
  gpu: Gpu,
  walk: WalkSize,
  label: string,
  code: string,
  size: number,
): Plan {
  assertWalk(walk);
  const constants = { LANES, UNROLL, LOADS: BLOCK_WORDS / (4 * LANES) };
  return planProbe(gpu, {
    label,
    x: words([size]),
    y: words([walk.workgroups, LANES]),
    dispatches: [{
      shader: { label, code: compose(constants, code) },
      grid: [walk.workgroups, 1, 1],
      bindings: { params: uniformWords(walk.steps, walk.stride) },
    }],
  });
}

/**
 * Plans the workgroup-memory probe. `x[4096]` is staged as four rows of 256 vectors; a step reads
 * one column of them, and `y[workgroups, 256]` gets each lane's sum.
 */
export function planWorkgroupReadProbe(gpu: Gpu, walk: WalkSize): Plan {
  return planWorkgroupWalk(gpu, walk, "workgroup read", workgroupRead, BLOCK_WORDS);
}

/**
 * Plans the workgroup-atomics probe. A step adds the lane's word of `x[256]` to one of its
 * workgroup's counters, which end in `y[workgroups, 256]`.
 */
export function planWorkgroupAtomicsProbe(gpu: Gpu, walk: WalkSize): Plan {
  return planWorkgroupWalk(gpu, walk, "workgroup atomics", workgroupAtomics, LANES);
}

/**
 * Plans the storage-atomics probe. It clears `y[counters]`; then a step adds the lane's word of
 * `x[256]` to one of them. `counters` is a power of two.
 */
export function planStorageAtomicsProbe(gpu: Gpu, walk: WalkSize & { counters: number }): Plan {
  const { counters, workgroups, steps, stride } = walk;
  assertWalk(walk);
  assertPowerOfTwo("counters", counters, LANES, MOST_COUNTERS);
  const label = "storage atomics";
  const code = compose({ LANES, UNROLL }, storageAtomics);
  return planProbe(gpu, {
    label,
    x: words([LANES]),
    y: words([counters]),
    dispatches: Object.entries({ clear: counters / LANES, add: workgroups })
      .map(([entryPoint, count]) => ({
        shader: { label, code, entryPoint },
        grid: [count, 1, 1],
        bindings: { params: uniformWords(steps, stride, counters - 1) },
      })),
  });
}
