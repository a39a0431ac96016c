import {
  type Instruction,
  planDispatchProbe,
  planInstructionProbe,
  planMatrixProbe,
} from "../../../kernels/probes/mod.ts";
import { CHAINS, MATRIX_SIDE } from "../../../kernels/probes/peaks/instructions.ts";
import { words } from "../../../kernels/probes/peaks/probe_plan.ts";
import { LANES } from "../../../kernels/probes/sizes.ts";
import { MATRIX_TYPES, TILED_SIDE } from "../../../kernels/probes/tiles.ts";
import type { DType, HostArray, MatrixTypes } from "../../../kernels/runtime/mod.ts";
import * as reference from "../../../references/probes/peaks.ts";
import type { Variant } from "../../cases/case.ts";
import {
  type Peak,
  type PeakSpec,
  type Scale,
  scrambledWords,
  stepping,
  WORKGROUPS,
} from "./peak.ts";

interface ChainWork {
  title: string;
  dtype: DType;
  /** The operations in one step of one chain. */
  operations: number;
  /** The steps on a GPU, which take about a millisecond on a large one. */
  steps: number;
}

const CHAIN_WORK: Readonly<Record<Instruction, ChainWork>> = {
  f32: { title: "f32 multiply-add", dtype: "f32", operations: 2, steps: 1024 },
  f16: { title: "f16 multiply-add", dtype: "f16", operations: 4, steps: 1024 },
  f64: { title: "f64 multiply-add", dtype: "f64", operations: 2, steps: 256 },
  i32: { title: "i32 multiply-add", dtype: "i32", operations: 2, steps: 512 },
  i8: { title: "packed int8 multiply-add", dtype: "i8", operations: 8, steps: 512 },
  shuffle: { title: "subgroup shuffle", dtype: "i32", operations: 1, steps: 256 },
};

const SOFTWARE_STEPS = 128;

const MATRIX_SIZES = {
  gpu: { workgroups: 132 * 4, steps: 1024 },
  software: { workgroups: 16, steps: 4 },
} as const;

export const MATRIX_TITLES: Readonly<Record<MatrixTypes, string>> = {
  "f16-f32": "f16 matrices, sums in f32",
  "f16-f16": "f16 matrices, sums in f16",
  "i8-i32": "int8 matrices",
};

/**
 * Chains that stay on whole numbers under 2048, which even f16 holds exactly. A factor of 1 makes a
 * chain count its steps, and one of −1 shows that it multiplies.
 */
function smallOperands(seed: number): Int32Array {
  return scrambledWords(4 * LANES, seed).map((word, index) =>
    index % 4 === 0 ? word >> 24 : word < 0 ? -1 : 1
  );
}

/** An odd factor loses none of a chain's bits. */
function oddOperands(seed: number): Int32Array {
  return scrambledWords(4 * LANES, seed).map((word) => word | 1);
}

/** The probe of one instruction's rate. A longer loop costs less to steer and more to fetch. */
function instructionPeak(instruction: Instruction, scale: Scale, shrink: number): PeakSpec {
  const { title, dtype, operations, steps: gpuSteps } = CHAIN_WORK[instruction];
  const isFloat = dtype.startsWith("f");
  const workgroups = WORKGROUPS[scale] / shrink;
  const steps = scale === "gpu" ? gpuSteps : SOFTWARE_STEPS;
  const fields = stepping(
    { workgroups, steps },
    isFloat ? "GFLOP/s" : "GOP/s",
    CHAINS * operations,
  );
  const unrolled = (unroll: number): [string, Variant] => [
    `unroll-${unroll}`,
    (gpu, launch) =>
      planInstructionProbe(gpu, { instruction, workgroups, steps, launch: { unroll, ...launch } }),
  ];
  const gpuUnrolls = instruction === "f32" ? [32, 16, 64] : [32];
  return {
    ...fields,
    title,
    operation: instruction === "shuffle" ? "subgroup-shuffle" : "multiply-add",
    dtype,
    inputs: { x: { ...words(LANES, 4), fill: isFloat ? smallOperands : oddOperands } },
    reference: ({ x }) => ({
      y: reference.repeated(reference.CHAIN_SUMS[instruction](x.values, steps), workgroups),
    }),
    flops: instruction === "shuffle" ? 0 : fields.work.count,
    variants: Object.fromEntries((scale === "gpu" ? gpuUnrolls : [8]).map(unrolled)),
  };
}

/** Whole numbers whose sums are exact, so that the answer tells how many steps ran. */
function matrixOperands(types: MatrixTypes, seed: number): HostArray {
  const random = scrambledWords(2 * MATRIX_SIDE * TILED_SIDE, seed);
  if (types === "i8-i32") return Int8Array.from(random, (word) => word >> 26);
  if (types === "f16-f32") return Float16Array.from(random, (word) => word >> 29);
  // f16 counts only to 2048, so a row of A has a single entry, and a step adds 1 or −1.
  return Float16Array.from(random, (word, index) => {
    const line = Math.floor(index / TILED_SIDE);
    const isKept = line >= MATRIX_SIDE || (index - line) % TILED_SIDE === 0;
    return isKept ? word >> 31 | 1 : 0;
  });
}

/** It is bypassed on a device that lists no tile of its types. */
function matrixPeak(types: MatrixTypes, scale: Scale, shrink: number): PeakSpec {
  const workgroups = Math.ceil(MATRIX_SIZES[scale].workgroups / shrink);
  const { steps } = MATRIX_SIZES[scale];
  const [dtype, sums] = types.split("-") as DType[];
  const count = 2 * workgroups * steps * MATRIX_SIDE ** 2 * TILED_SIDE;
  const shape = [2 * MATRIX_SIDE, TILED_SIDE];
  return {
    title: MATRIX_TITLES[types],
    operation: "subgroup-matrix",
    dtype,
    name: `${workgroups}x${MATRIX_SIDE}x${MATRIX_SIDE},steps=${steps},sums=${sums}`,
    inputs: { x: { dtype, shape, fill: (seed) => matrixOperands(types, seed) } },
    outputs: { y: { dtype: sums, shape: [workgroups, MATRIX_SIDE, MATRIX_SIDE] } },
    reference: ({ x }) => ({
      y: reference.repeated(reference.repeatedProducts(x.values, TILED_SIDE, steps), workgroups),
    }),
    flops: count,
    work: { unit: dtype === "i8" ? "GOP/s" : "GFLOP/s", count },
    variants: { "largest-tile": (gpu) => planMatrixProbe(gpu, { types, workgroups, steps }) },
  };
}

/** The probes of arithmetic, shuffles and subgroup matrices. */
export function instructionPeaks(scale: Scale, shrink: number): PeakSpec[] {
  return [
    ...Object.keys(CHAIN_WORK).map((it) => instructionPeak(it as Instruction, scale, shrink)),
    ...MATRIX_TYPES.map((types) => matrixPeak(types, scale, shrink)),
  ];
}

export const DISPATCH_PEAK: Peak = {
  title: "dispatch",
  family: "probes",
  operation: "dispatch",
  dtype: "i32",
  name: "1x1",
  inputs: {},
  outputs: { y: words(1) },
  reference: () => ({ y: [1] }),
  variants: { serial: planDispatchProbe },
};
