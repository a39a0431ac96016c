import { words } from "../../../kernels/probes/peaks/probe_plan.ts";
import { LANES, type ProbeSize } from "../../../kernels/probes/sizes.ts";
import { type DeviceInfo, numel } from "../../../kernels/runtime/mod.ts";
import type { Case, Input } from "../../cases/case.ts";
import { randomSource } from "../../cases/random.ts";

/** The kind of device that a probe is sized for. */
export type Scale = "gpu" | "software";

/** A case that measures one of the device's ceilings. */
export interface Peak extends Case {
  /** What it measures, in words. */
  title: string;
  /** The unit of its rate, and the bytes or operations in one launch. A latency has none. */
  work?: { unit: string; count: number };
  /** The bytes that it reads again and again. */
  workingSetBytes?: number;
}

/**
 * The workgroups of a probe that is bound by the cores. On a GPU there are so many that the last,
 * partial wave costs little, and none at all with 132 cores.
 */
export const WORKGROUPS: Readonly<Record<Scale, number>> = { gpu: 132 * 64, software: 64 };

/** The scale that suits a device. */
export function scaleOf({ software }: Pick<DeviceInfo, "software">): Scale {
  return software ? "software" : "gpu";
}

/** A probe, less the fields that all of one scale share. Its dtype is i32 unless it says. */
export type PeakSpec = Omit<Peak, "family" | "dtype"> & Partial<Peak>;

/** The fields of a probe in which every lane does `perStep` of `unit` at each step. */
export function stepping(
  { workgroups, steps }: ProbeSize,
  unit: string,
  perStep: number,
): Required<Pick<Peak, "name" | "work" | "outputs">> {
  return {
    name: `${workgroups}x${LANES},steps=${steps}`,
    work: { unit, count: workgroups * LANES * steps * perStep },
    outputs: { y: words(workgroups, LANES) },
  };
}

/** A size in an id, such as `256MiB`. */
export function sizeName(bytes: number): string {
  return bytes < 2 ** 20 ? `${bytes / 2 ** 10}KiB` : `${bytes / 2 ** 20}MiB`;
}

/** Seeded words. Xorshift fills hundreds of megabytes in a moment. */
export function scrambledWords(length: number, seed: number): Int32Array {
  const words = new Int32Array(length);
  let state = randomSource(seed, "words")() * 2 ** 32 | 1;
  for (let i = 0; i < length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    words[i] = state ^= state << 5;
  }
  return words;
}

/** An i32 input whose every bit is random. */
export function randomWords(...shape: number[]): Input {
  return { ...words(...shape), fill: (seed) => scrambledWords(numel(shape), seed) };
}
