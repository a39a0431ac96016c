import { type Instruction, planInstructionProbe } from "../../../kernels/probes/mod.ts";
import { CHAINS } from "../../../kernels/probes/peaks/instructions.ts";
import { LANES } from "../../../kernels/probes/sizes.ts";
import type { DType } from "../../../kernels/runtime/mod.ts";
import * as reference from "../../../references/probes/peaks.ts";
import type { Variant } from "../../cases/case.ts";
import { type Peak, type Scale, scrambledWords, sizedFor, wordsOf, WORKGROUPS } from "./peak.ts";

interface ChainWork {
  title: string;
  dtype: DType;
  unit: string;
  /** The operations in one step of one chain. */
  operations: number;
  /** The steps on a GPU, which take about a millisecond on a large one. */
  steps: number;
  fill(seed: number): Int32Array;
  answers(x: ArrayLike<number>, steps: number): Int32Array;
}

const SOFTWARE_STEPS = 128;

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

function floats(dtype: DType, steps: number, width = 1): ChainWork {
  return {
    title: `${dtype} multiply-add`,
    dtype,
    unit: "GFLOP/s",
    operations: 2 * width,
    steps,
    fill: smallOperands,
    answers: (x, count) => reference.chainSums(x, count, reference.floatStep, width),
  };
}

function integers(
  title: string,
  dtype: DType,
  operations: number,
  step: reference.ChainStep,
): ChainWork {
  const answers: ChainWork["answers"] = (x, steps) => reference.chainSums(x, steps, step);
  return { title, dtype, unit: "GOP/s", operations, steps: 512, fill: oddOperands, answers };
}

const KINDS: Readonly<Record<Instruction, ChainWork>> = {
  f32: floats("f32", 1024),
  f16: floats("f16", 1024, 2),
  f64: floats("f64", 256),
  i32: integers("i32 multiply-add", "i32", 2, reference.integerStep),
  i8: integers("packed int8 multiply-add", "i8", 8, reference.dotStep),
  shuffle: {
    title: "subgroup shuffle",
    dtype: "i32",
    unit: "GOP/s",
    operations: 1,
    steps: 256,
    fill: oddOperands,
    answers: reference.shuffleSums,
  },
};

/** The probe of one instruction's rate. A longer loop costs less to steer and more to fetch. */
export function instructionPeak(instruction: Instruction, scale: Scale, shrink = 1): Peak {
  const { title, dtype, unit, operations, fill, answers, steps: gpuSteps } = KINDS[instruction];
  const workgroups = WORKGROUPS[scale] / shrink;
  const steps = scale === "gpu" ? gpuSteps : SOFTWARE_STEPS;
  const count = workgroups * LANES * CHAINS * steps * operations;
  const unrolled = (unroll: number): [string, Variant] => [
    `unroll-${unroll}`,
    (gpu, launch) =>
      planInstructionProbe(gpu, { instruction, workgroups, steps, launch: { unroll, ...launch } }),
  ];
  const unrolls = scale === "software" ? [8] : instruction === "f32" ? [32, 16, 64] : [32];
  return {
    ...sizedFor(scale),
    title,
    operation: instruction === "shuffle" ? "subgroup-shuffle" : "multiply-add",
    dtype,
    name: `${workgroups}x${LANES},steps=${steps}`,
    inputs: { x: { ...wordsOf(LANES, 4), fill } },
    outputs: { y: wordsOf(workgroups, LANES) },
    reference: ({ x }) => ({ y: reference.repeated(answers(x.values, steps), workgroups) }),
    flops: instruction === "shuffle" ? 0 : count,
    work: { unit, count },
    variants: Object.fromEntries(unrolls.map(unrolled)),
  };
}

export function instructionPeaks(scale: Scale, shrink: number): Peak[] {
  return (Object.keys(KINDS) as Instruction[]).map((it) => instructionPeak(it, scale, shrink));
}
