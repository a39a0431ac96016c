import {
  planReadProbe,
  planWorkgroupReadProbe,
  planWorkingSetProbe,
  planWriteProbe,
} from "../../../kernels/probes/mod.ts";
import { BLOCK_WORDS, ROW_WORDS } from "../../../kernels/probes/peaks/memory.ts";
import { LANES } from "../../../kernels/probes/sizes.ts";
import { planCopy } from "../../../kernels/runtime/mod.ts";
import * as reference from "../../../references/probes/peaks.ts";
import {
  type Peak,
  randomWords,
  type Scale,
  sizedFor,
  sizeName,
  wordsOf,
  WORKGROUPS,
} from "./peak.ts";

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

function moving(bytes: number): Pick<Peak, "bytes" | "work"> {
  return { bytes, work: { unit: "GB/s", count: bytes } };
}

function readPeak(scale: Scale, shrink: number): Peak {
  const bytes = 2 * STREAM_BYTES[scale] / shrink;
  const rows = bytes / (4 * ROW_WORDS);
  return {
    ...sizedFor(scale),
    ...moving(bytes + 4 * rows * LANES),
    title: "read",
    operation: "read",
    dtype: "i32",
    name: sizeName(bytes),
    inputs: { x: randomWords(rows, ROW_WORDS) },
    outputs: { y: wordsOf(rows, LANES) },
    reference: ({ x }) => ({ y: reference.rowSums(x.values, ROW_WORDS) }),
    variants: { vec4: (gpu) => planReadProbe(gpu, { rows }) },
  };
}

function writePeak(scale: Scale, shrink: number): Peak {
  const bytes = STREAM_BYTES[scale] / shrink;
  const rows = bytes / (16 * LANES);
  return {
    ...sizedFor(scale),
    ...moving(bytes),
    title: "write",
    operation: "write",
    dtype: "i32",
    name: sizeName(bytes),
    inputs: {},
    outputs: { y: wordsOf(rows, 4 * LANES) },
    reference: () => ({ y: reference.writtenWords(bytes / 4) }),
    variants: { vec4: (gpu) => planWriteProbe(gpu, { rows }) },
  };
}

function copyPeak(scale: Scale, shrink: number): Peak {
  const side = Math.sqrt(STREAM_BYTES[scale] / shrink / 4);
  const x = { dtype: "f32", shape: [side, side] } as const;
  return {
    ...sizedFor(scale),
    ...moving(2 * STREAM_BYTES[scale] / shrink),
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

function workingSetPeak(scale: Scale, shrink: number, workingSetBytes: number): Peak {
  const { workgroups } = WORKING_SET_SIZES[scale];
  const steps = Math.ceil(WORKING_SET_SIZES[scale].steps / shrink);
  const blocks = workingSetBytes / (4 * BLOCK_WORDS);
  const everyRow = Array.from({ length: workgroups }, (_, row) => row);
  return {
    ...sizedFor(scale),
    ...moving(workgroups * steps * 4 * BLOCK_WORDS),
    title: `reread ${sizeName(workingSetBytes).replace(/\d+/, "$& ")}`,
    operation: "working-set",
    dtype: "i32",
    name: `${sizeName(workingSetBytes)},steps=${steps}`,
    workingSetBytes,
    inputs: { x: randomWords(blocks, BLOCK_WORDS) },
    outputs: { y: wordsOf(workgroups, LANES) },
    sampledRows: VERIFIED_WALKS,
    reference: ({ x }, rows = everyRow) => ({
      y: reference.randomBlockSums(x.values, BLOCK_WORDS, steps, rows),
    }),
    variants: { vec4: (gpu) => planWorkingSetProbe(gpu, { blocks, workgroups, steps }) },
  };
}

function workgroupReadPeak(scale: Scale, shrink: number): Peak {
  const walk = {
    workgroups: WORKGROUPS[scale] / shrink,
    steps: scale === "gpu" ? 248 : 24,
    stride: 8,
  };
  const { workgroups, steps, stride } = walk;
  return {
    ...sizedFor(scale),
    title: "workgroup memory read",
    operation: "workgroup-read",
    dtype: "i32",
    name: `${workgroups}x${LANES},steps=${steps}`,
    work: { unit: "GB/s", count: workgroups * steps * 4 * BLOCK_WORDS },
    inputs: { x: randomWords(BLOCK_WORDS) },
    outputs: { y: wordsOf(workgroups, LANES) },
    reference: ({ x }) => ({
      y: reference.repeated(reference.tileWalkSums(x.values, steps, stride), workgroups),
    }),
    variants: { vec4: (gpu) => planWorkgroupReadProbe(gpu, walk) },
  };
}

/** The probes of device memory, its caches and workgroup memory. */
export function memoryPeaks(scale: Scale, shrink: number): Peak[] {
  return [
    readPeak(scale, shrink),
    writePeak(scale, shrink),
    copyPeak(scale, shrink),
    ...WORKING_SETS[scale].map((bytes) => workingSetPeak(scale, shrink, bytes)),
    workgroupReadPeak(scale, shrink),
  ];
}
