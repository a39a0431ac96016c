import {
  planStorageAtomicsProbe,
  planWorkgroupAtomicsProbe,
  type ProbeSize,
} from "../../../kernels/probes/mod.ts";
import { LANES } from "../../../kernels/probes/sizes.ts";
import { repeated, walkedCounters } from "../../../references/probes/peaks.ts";
import { type Peak, randomWords, type Scale, sizedFor, wordsOf, WORKGROUPS } from "./peak.ts";

function adding(
  scale: Scale,
  space: string,
  { workgroups, steps }: ProbeSize,
): Omit<Peak, "outputs" | "reference" | "variants"> {
  return {
    ...sizedFor(scale),
    title: `${space} atomic add`,
    operation: `${space}-atomics`,
    dtype: "i32",
    name: `${workgroups}x${LANES},steps=${steps}`,
    work: { unit: "GOP/s", count: workgroups * LANES * steps },
    inputs: { x: randomWords(LANES) },
  };
}

function storagePeak(scale: Scale, shrink: number): Peak {
  const [counters, steps] = scale === "gpu" ? [2 ** 20, 32] : [2 ** 14, 8];
  const walk = { workgroups: WORKGROUPS[scale] / shrink, counters, steps, stride: 4128 };
  const invocations = walk.workgroups * LANES;
  return {
    ...adding(scale, "storage", walk),
    outputs: { y: wordsOf(counters) },
    reference: ({ x }) => ({ y: walkedCounters(x.values, { ...walk, invocations }) }),
    variants: { spread: (gpu) => planStorageAtomicsProbe(gpu, walk) },
  };
}

function workgroupPeak(scale: Scale, shrink: number): Peak {
  const walk = {
    workgroups: WORKGROUPS[scale] / shrink,
    steps: scale === "gpu" ? 1000 : 24,
    stride: 33,
  };
  const oneWorkgroup = { ...walk, counters: LANES, invocations: LANES };
  return {
    ...adding(scale, "workgroup", walk),
    outputs: { y: wordsOf(walk.workgroups, LANES) },
    reference: ({ x }) => ({
      y: repeated(walkedCounters(x.values, oneWorkgroup), walk.workgroups),
    }),
    variants: { spread: (gpu) => planWorkgroupAtomicsProbe(gpu, walk) },
  };
}

/** The probes of atomic additions, each lane of a subgroup on a counter of its own. */
export function atomicPeaks(scale: Scale, shrink: number): Peak[] {
  return [storagePeak(scale, shrink), workgroupPeak(scale, shrink)];
}
