import { errorFunction, sum, wilcoxonRankSum } from "simple-statistics";
import type { TimedResult } from "../rates.ts";
import { noiseOf, NOISY_ABOVE } from "../statistics.ts";
import { formatPercent } from "../units.ts";

const SIGNIFICANT_BELOW = 0.05;

/** With fewer samples on each side, no ordering of them is significant. */
const FEWEST_SAMPLES = 4;

/** The one doubt that timing the same way again cannot settle. */
export const TOO_FEW_SAMPLES = "too few samples";

/** A change must be this many times the noise. A disturbed machine also moves between runs. */
const NOISE_MULTIPLE = { quiet: 2, noisy: 3 } as const;

/** How a new time stands to an old one. */
export interface TimeVerdict {
  /** `inconclusive` is a change past the threshold that chance or the machine could explain. */
  verdict: "slower" | "faster" | "same" | "inconclusive";
  /** The new median over the old one. */
  ratio: number;
  /** The Mann–Whitney p-value. */
  p: number;
  /** Why it is inconclusive. */
  reason?: string;
}

/**
 * The two-sided p-value of the Mann–Whitney U test: the chance of ranks this far apart if both
 * sets came from one distribution. It is the normal approximation, corrected for ties and
 * continuity.
 */
export function mannWhitneyP(left: readonly number[], right: readonly number[]): number {
  const pairs = left.length * right.length;
  const count = left.length + right.length;
  const u = wilcoxonRankSum([...left], [...right]) - left.length * (left.length + 1) / 2;
  const equals = Map.groupBy([...left, ...right], (value) => value).values();
  const ties = sum(Array.from(equals, ({ length }) => length ** 3 - length));
  const variance = pairs / 12 * (count + 1 - ties / (count * (count - 1)));
  const distance = Math.abs(u - pairs / 2) - 0.5;
  return distance <= 0 ? 1 : 1 - errorFunction(distance / Math.sqrt(2 * variance));
}

/** The size of a ratio as a change, equal for a ratio and its inverse. */
function changeOf(ratio: number): number {
  return Math.abs(Math.log(ratio));
}

function samplesOf({ samplesNs, medianNs }: TimedResult): number[] {
  return samplesNs?.length ? samplesNs : [medianNs];
}

/** How far the device's own speed may have differed between the two measurements. */
function controlChange(before: TimedResult, after: TimedResult, sameDevice: boolean): number {
  if (sameDevice && before.controlNs && after.controlNs) {
    return changeOf(after.controlNs / before.controlNs);
  }
  return changeOf((1 + (after.drift ?? 0)) / (1 + (before.drift ?? 0)));
}

/**
 * Judges two verified times for the same work. `sameDevice` is whether the control kernel's times
 * can be compared across their runs.
 */
export function judgeTimes(
  before: TimedResult,
  after: TimedResult,
  { threshold, sameDevice }: { threshold: number; sameDevice: boolean },
): TimeVerdict {
  const sides = [before, after];
  const ratio = after.medianNs / before.medianNs;
  const p = mannWhitneyP(samplesOf(before), samplesOf(after));
  const doubted = (reason: string): TimeVerdict => ({ verdict: "inconclusive", ratio, p, reason });
  if (Math.max(ratio, 1 / ratio) <= 1 + threshold) return { verdict: "same", ratio, p };
  if (p >= SIGNIFICANT_BELOW) {
    const isShort = sides.some((side) => samplesOf(side).length < FEWEST_SAMPLES);
    return doubted(isShort ? TOO_FEW_SAMPLES : "the samples overlap");
  }
  const control = controlChange(before, after, sameDevice);
  const change = changeOf(ratio) - control;
  if (change <= Math.log1p(threshold)) {
    return doubted(`the control kernel moved ${formatPercent(Math.expm1(control), 1)}`);
  }
  const noises = sides.map((side) => side.noise ?? noiseOf(samplesOf(side)));
  const isNoisy = sides.some(({ noisy }, index) => noisy ?? noises[index] > NOISY_ABOVE);
  const noise = Math.hypot(...noises);
  if (change <= NOISE_MULTIPLE[isNoisy ? "noisy" : "quiet"] * noise) {
    return doubted(`noise of ${formatPercent(noise, 1)}`);
  }
  return { verdict: ratio > 1 ? "slower" : "faster", ratio, p };
}
