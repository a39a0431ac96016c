// The probes of device memory, its caches, workgroup memory and atomics.

import { compose, type Gpu, type Plan, uniformWords } from "../../runtime/mod.ts";
import {
  assertMultiple,
  assertPowerOfTwo,
  assertProbeSize,
  LANES,
  type ProbeSize,
} from "../sizes.ts";
import { planProbe, planRowProbe, words } from "./probe_plan.ts";
import read from "./wgsl/read.wgsl" with { type: "text" };
import storageAtomics from "./wgsl/storage_atomics.wgsl" with { type: "text" };
import workgroupAtomics from "./wgsl/workgroup_atomics.wgsl" with { type: "text" };
import workgroupRead from "./wgsl/workgroup_read.wgsl" with { type: "text" };
import workingSet from "./wgsl/working_set.wgsl" with { type: "text" };
import write from "./wgsl/write.wgsl" with { type: "text" };

/** The words that a workgroup moves with one 16-byte access a lane. */
const SWEEP_WORDS = 4 * LANES;

/** The words in a row of the read probe. */
export const ROW_WORDS = 32 * SWEEP_WORDS;

/** The words in a block of the working-set probe, and in the workgroup-memory probe's tile. */
export const BLOCK_WORDS = 4 * SWEEP_WORDS;

/** The shader picks a block with 16 random bits. */
const MOST_BLOCKS = 2 ** 16;

const MOST_COUNTERS = 2 ** 23;
const UNROLL = 8;

/** Work in which each invocation starts at its own place, and moves on before every step. */
export interface WalkSize extends ProbeSize {
  /** How far it moves, wrapping at the end. */
  stride: number;
}

/** Plans the read probe. `y[rows, 256]` gets each lane's sum over a row of `x[rows, 32768]`. */
export function planReadProbe(gpu: Gpu, { rows }: { rows: number }): Plan {
  assertMultiple("rows", rows, 1);
  const code = compose({ LANES, LOADS: ROW_WORDS / SWEEP_WORDS }, read);
  return planRowProbe(gpu, {
    label: "read",
    code,
    x: words(rows, ROW_WORDS),
    y: words(rows, LANES),
  });
}

/** Plans the write probe. Each word of `y[rows, 1024]` gets its index times 0x9e3779b1. */
export function planWriteProbe(gpu: Gpu, { rows }: { rows: number }): Plan {
  assertMultiple("rows", rows, 1);
  const code = compose({ LANES }, write);
  return planRowProbe(gpu, { label: "write", code, y: words(rows, SWEEP_WORDS) });
}

/**
 * Plans the working-set probe. Each workgroup reads `steps` random rows of `x[blocks, 4096]`, and
 * `y[workgroups, 256]` gets each lane's sum. `blocks` is a power of two.
 */
export function planWorkingSetProbe(gpu: Gpu, descriptor: ProbeSize & { blocks: number }): Plan {
  const { blocks, workgroups, steps } = descriptor;
  assertProbeSize(descriptor, 1);
  assertPowerOfTwo("blocks", blocks, 1, MOST_BLOCKS);
  return planProbe(gpu, {
    label: "working set",
    code: compose({ LANES, LOADS: BLOCK_WORDS / SWEEP_WORDS }, workingSet),
    x: words(blocks, BLOCK_WORDS),
    y: words(workgroups, LANES),
    workgroups: { main: workgroups },
    uniforms: { params: uniformWords(steps, blocks - 1) },
  });
}

function assertWalk(walk: WalkSize): void {
  assertProbeSize(walk, UNROLL);
  assertMultiple("stride", walk.stride, 1, MOST_COUNTERS);
}

function planWalk(gpu: Gpu, walk: WalkSize, label: string, file: string, length: number): Plan {
  assertWalk(walk);
  return planProbe(gpu, {
    label,
    code: compose({ LANES, UNROLL, LOADS: BLOCK_WORDS / SWEEP_WORDS }, file),
    x: words(length),
    y: words(walk.workgroups, LANES),
    workgroups: { main: walk.workgroups },
    uniforms: { params: uniformWords(walk.steps, walk.stride) },
  });
}

/**
 * Plans the workgroup-memory probe. `x[4096]` is staged as four rows of 256 vectors; a step reads
 * one column of them, and `y[workgroups, 256]` gets each lane's sum.
 */
export function planWorkgroupReadProbe(gpu: Gpu, walk: WalkSize): Plan {
  return planWalk(gpu, walk, "workgroup read", workgroupRead, BLOCK_WORDS);
}

/**
 * Plans the workgroup-atomics probe. A step adds the lane's word of `x[256]` to one of its
 * workgroup's counters, which end in `y[workgroups, 256]`.
 */
export function planWorkgroupAtomicsProbe(gpu: Gpu, walk: WalkSize): Plan {
  return planWalk(gpu, walk, "workgroup atomics", workgroupAtomics, LANES);
}

/**
 * Plans the storage-atomics probe. It clears `y[counters]`; then a step adds the lane's word of
 * `x[256]` to one of them. `counters` is a power of two.
 */
export function planStorageAtomicsProbe(gpu: Gpu, walk: WalkSize & { counters: number }): Plan {
  const { counters, workgroups, steps, stride } = walk;
  assertWalk(walk);
  assertPowerOfTwo("counters", counters, LANES, MOST_COUNTERS);
  return planProbe(gpu, {
    label: "storage atomics",
    code: compose({ LANES, UNROLL }, storageAtomics),
    x: words(LANES),
    y: words(counters),
    workgroups: { clear: counters / LANES, add: workgroups },
    uniforms: { params: uniformWords(steps, stride, counters - 1) },
  });
}
