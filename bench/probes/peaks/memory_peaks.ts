import * as probes from "../../../kernels/probes/peaks/memory.ts";
import { BLOCK_WORDS, ROW_WORDS } from "../../../kernels/probes/peaks/memory.ts";
import { words } from "../../../kernels/probes/peaks/probe_plan.ts";
import { LANES } from "../../../kernels/probes/sizes.ts";
import { planCopy } from "../../../kernels/runtime/mod.ts";
import * as reference from "../../../references/probes/peaks.ts";
import { type PeakSpec, randomWords, type Scale, sizeName, stepping, WORKGROUPS } from "./peak.ts";

const KIB = 2 ** 10;
const MIB = 2 ** 20;

/** The bytes on one side of a streaming probe: several times any cache. */
const STREAM_BYTES = { gpu: 256 * MIB, software: 16 * MIB } as const;

const WORKING_SETS = {
  gpu: [16 * KIB, 128 * KIB, MIB, 4 * MIB, 16 * MIB, 32 * MIB, 64 * MIB, 128 * MIB, 256 * MIB],
  software: [16 * KIB, 256 * KIB, 4 * MIB, 64 * MIB],
} as const;

/** Few workgroups with long walks, so that their output takes little of the cache. */
const WORKING_SET_SIZES = {
  gpu: { workgroups: 132 * 16, steps: 128 },
  software: { workgroups: 64, steps: 32 },
} as const;

/** Verifying one workgroup's walk reads megabytes on the host. */
const VERIFIED_WALKS = 16;

function moving(bytes: number): Pick<PeakSpec, "bytes" | "work"> {
  return { bytes, work: { unit: "GB/s", count: bytes } };
}

function readPeak(bytes: number): PeakSpec {
  const rows = bytes / (4 * ROW_WORDS);
  return {
    ...moving(bytes + 4 * rows * LANES),
    title: "read",
    operation: "read",
    name: sizeName(bytes),
    inputs: { x: randomWords(rows, ROW_WORDS) },
    outputs: { y: words(rows, LANES) },
    reference: ({ x }) => ({ y: reference.rowSums(x.values, ROW_WORDS) }),
    variants: { vec4: (gpu) => probes.planReadProbe(gpu, { rows }) },
  };
}

function writePeak(bytes: number): PeakSpec {
  const rows = bytes / (16 * LANES);
  return {
    ...moving(bytes),
    title: "write",
    operation: "write",
    name: sizeName(bytes),
    inputs: {},
    outputs: { y: words(rows, 4 * LANES) },
    reference: () => ({ y: reference.writtenWords(bytes / 4) }),
    variants: { vec4: (gpu) => probes.planWriteProbe(gpu, { rows }) },
  };
}

function copyPeak(bytes: number): PeakSpec {
  const side = Math.sqrt(bytes / 4);
  const x = { dtype: "f32", shape: [side, side] } as const;
  return {
    ...moving(2 * bytes),
    title: "copy",
    operation: "copy",
    dtype: "f32",
    name: x.shape.join("x"),
    inputs: { x },
    outputs: { y: x },
    reference: (inputs) => ({ y: new Float64Array(inputs.x.values) }),
    variants: { tuned: (gpu, launch) => planCopy(gpu, { x, launch }) },
  };
}

function workingSetPeak(workingSetBytes: number, workgroups: number, steps: number): PeakSpec {
  const blocks = workingSetBytes / (4 * BLOCK_WORDS);
  return {
    ...moving(workgroups * steps * 4 * BLOCK_WORDS),
    title: `reread ${sizeName(workingSetBytes).replace(/\d+/, "$& ")}`,
    operation: "working-set",
    name: `${sizeName(workingSetBytes)},steps=${steps}`,
    workingSetBytes,
    inputs: { x: randomWords(blocks, BLOCK_WORDS) },
    outputs: { y: words(workgroups, LANES) },
    sampledRows: VERIFIED_WALKS,
    reference: ({ x }, rows = [...Array(workgroups).keys()]) => ({
      y: reference.randomBlockSums(x.values, BLOCK_WORDS, steps, rows),
    }),
    variants: { vec4: (gpu) => probes.planWorkingSetProbe(gpu, { blocks, workgroups, steps }) },
  };
}

function workgroupReadPeak(walk: probes.WalkSize): PeakSpec {
  return {
    ...stepping(walk, "GB/s", 4 * BLOCK_WORDS / LANES),
    title: "workgroup memory read",
    operation: "workgroup-read",
    inputs: { x: randomWords(BLOCK_WORDS) },
    reference: ({ x }) => ({
      y: reference.repeated(reference.tileWalkSums(x.values, walk), walk.workgroups),
    }),
    variants: { vec4: (gpu) => probes.planWorkgroupReadProbe(gpu, walk) },
  };
}

function storageAtomicsPeak(walk: probes.WalkSize, counters: number): PeakSpec {
  return {
    ...stepping(walk, "GOP/s", 1),
    title: "storage atomic add",
    operation: "storage-atomics",
    inputs: { x: randomWords(LANES) },
    outputs: { y: words(counters) },
    reference: ({ x }) => ({ y: reference.walkedCounters(x.values, walk, counters) }),
    variants: { spread: (gpu) => probes.planStorageAtomicsProbe(gpu, { ...walk, counters }) },
  };
}

function workgroupAtomicsPeak(walk: probes.WalkSize): PeakSpec {
  const one = { ...walk, workgroups: 1 };
  return {
    ...stepping(walk, "GOP/s", 1),
    title: "workgroup atomic add",
    operation: "workgroup-atomics",
    inputs: { x: randomWords(LANES) },
    reference: ({ x }) => ({
      y: reference.repeated(reference.walkedCounters(x.values, one, LANES), walk.workgroups),
    }),
    variants: { spread: (gpu) => probes.planWorkgroupAtomicsProbe(gpu, walk) },
  };
}

/** The probes of device memory, its caches and workgroup memory. */
export function memoryPeaks(scale: Scale, shrink: number): PeakSpec[] {
  const bytes = STREAM_BYTES[scale] / shrink;
  const { workgroups, steps } = WORKING_SET_SIZES[scale];
  const tileSteps = scale === "gpu" ? 248 : 24;
  return [
    readPeak(2 * bytes),
    writePeak(bytes),
    copyPeak(bytes),
    ...WORKING_SETS[scale].map((it) => workingSetPeak(it, workgroups, Math.ceil(steps / shrink))),
    workgroupReadPeak({ workgroups: WORKGROUPS[scale] / shrink, steps: tileSteps, stride: 8 }),
  ];
}

/** The probes of atomic additions, each lane of a subgroup on a counter of its own. */
export function atomicPeaks(scale: Scale, shrink: number): PeakSpec[] {
  const [workgroups, isGpu] = [WORKGROUPS[scale] / shrink, scale === "gpu"];
  const counters = isGpu ? 2 ** 20 : 2 ** 14;
  return [
    storageAtomicsPeak({ workgroups, steps: isGpu ? 32 : 8, stride: 4128 }, counters),
    workgroupAtomicsPeak({ workgroups, steps: isGpu ? 1000 : 24, stride: 33 }),
  ];
}
