import type { Family } from "../cases/operation.ts";
import { DISPATCH_PEAK, instructionPeaks } from "./peaks/instruction_peaks.ts";
import { atomicPeaks, memoryPeaks } from "./peaks/memory_peaks.ts";
import type { Peak, Scale } from "./peaks/peak.ts";

/** The peak probes, sized for one kind of device, with their work divided by one of `SHRINKS`. */
export function peaksFor(scale: Scale, shrink = 1): Peak[] {
  const sized = [memoryPeaks, instructionPeaks, atomicPeaks]
    .flatMap((peaksOf) => peaksOf(scale, shrink))
    .map((spec): Peak => ({ family: "probes", group: `peaks-${scale}`, dtype: "i32", ...spec }));
  return [...sized, DISPATCH_PEAK];
}

/** The probes family. It has no operation that takes a user's tensors. */
export const probes: Family = {
  name: "probes",
  operations: [],
  cases: [...new Set([...peaksFor("software"), ...peaksFor("gpu")])],
};
