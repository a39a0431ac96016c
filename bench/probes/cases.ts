import { planDispatchProbe } from "../../kernels/probes/mod.ts";
import type { Family } from "../cases/operation.ts";
import { atomicPeaks } from "./peaks/atomic_peaks.ts";
import { instructionPeaks } from "./peaks/instruction_peaks.ts";
import { matrixPeaks } from "./peaks/matrix_peaks.ts";
import { memoryPeaks } from "./peaks/memory_peaks.ts";
import { type Peak, type Scale, wordsOf } from "./peaks/peak.ts";

const DISPATCH: Peak = {
  title: "dispatch",
  family: "probes",
  operation: "dispatch",
  dtype: "i32",
  name: "1x1",
  inputs: {},
  outputs: { y: wordsOf(1) },
  reference: () => ({ y: [1] }),
  variants: { serial: (gpu) => planDispatchProbe(gpu) },
};

/** The peak probes, sized for one kind of device, with their work divided by one of `SHRINKS`. */
export function peaksFor(scale: Scale, shrink = 1): Peak[] {
  const kinds = [memoryPeaks, instructionPeaks, matrixPeaks, atomicPeaks];
  return [...kinds.flatMap((peaksOf) => peaksOf(scale, shrink)), DISPATCH];
}

/** The probes family. It has no operation that takes a user's tensors. */
export const probes: Family = {
  name: "probes",
  operations: [],
  cases: [...new Set([...peaksFor("software"), ...peaksFor("gpu")])],
};
