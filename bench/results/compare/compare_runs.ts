import { mean } from "simple-statistics";
import { sameDeviceName } from "../../../kernels/runtime/mod.ts";
import { isTimed } from "../rates.ts";
import type { Results } from "../results.ts";
import { gapsOf, warningsOf } from "./doubts.ts";
import { assertCounted, judgeCounts, trafficOf } from "./judge_counts.ts";
import { judgeTimes } from "./judge_times.ts";
import { type Match, matchRuns, type Pair, pairResults, runtimeOf } from "./pair_results.ts";

/** The smallest change that matters, unless the user says otherwise. */
export const DEFAULT_THRESHOLD = 0.05;

/** What can become of a case, the most pressing first. */
export const VERDICTS = [
  "newly failing",
  "slower",
  "more traffic",
  "inconclusive",
  "faster",
  "less traffic",
  "still failing",
  "fixed",
  "removed",
  "added",
  "not timed",
  "not counted",
  "same",
] as const;

/** What became of a case. */
export type Verdict = typeof VERDICTS[number];

/** A pair, judged. */
export interface Row extends Pair {
  verdict: Verdict;
  /** The new median over the old one, if both are verified. */
  ratio?: number;
  /** The Mann–Whitney p-value, if both are verified. */
  p?: number;
  /** Why it failed, was bypassed, is inconclusive or has more traffic. */
  reason?: string;
}

/** What to compare, and how strictly. */
export interface CompareOptions {
  /** The smallest change that matters: 0.05 is 5%. */
  threshold: number;
  /** The variant to take from the old run, and from the new one. */
  variants?: readonly [string, string];
  /** Makes every gap a regression. */
  strict?: boolean;
  /** Gives no verdict on times from a software renderer, which vary with its host's load. */
  ignoreSoftwareTimes?: boolean;
  /** Judges the memory traffic that `explain` counted, and no times. */
  counts?: boolean;
  /** Substrings of the ids to keep. */
  filters?: readonly string[];
}

/** Two runs, compared. */
export interface RunComparison
  extends Pick<CompareOptions, "threshold" | "variants" | "strict" | "counts"> {
  /** Whether `compare` exits with status 1. */
  regressed: boolean;
  /** The old run's device, and the new one's. */
  devices: readonly [Results["device"], Results["device"]];
  /** Reasons to distrust the whole comparison. */
  warnings: string[];
  /** What was not compared, and so could hide a regression. */
  gaps: string[];
  /** The geometric mean of the ratios, if there are any. */
  meanRatio?: number;
  /** One for each case in either run. */
  rows: Row[];
}

/** Whether a row makes `compare` exit with status 1. */
export function isRegression({ verdict }: Row): boolean {
  return verdict === "slower" || verdict === "more traffic" || verdict === "newly failing";
}

/** Judges a pair from the runs of `match`: by correctness if that has changed, or else by speed. */
function judge(
  { before, after }: Pair,
  match: Match,
  { threshold, counts, ignoreSoftwareTimes }: CompareOptions,
): Omit<Row, keyof Pair> {
  if (!after) return { verdict: "removed" };
  const hadFailed = before?.status === "fail";
  if (after.status === "fail") {
    return { verdict: hadFailed ? "still failing" : "newly failing", reason: after.reason };
  }
  if (!before) return { verdict: "added", reason: after.reason };
  if (hadFailed && after.status === "pass") return { verdict: "fixed" };

  const reason = after.reason ?? before.reason;
  if (counts) {
    const [old, now] = [before, after].map(trafficOf);
    return old && now ? judgeCounts(old, now, threshold) : { verdict: "not counted", reason };
  }
  if (!isTimed(before) || !isTimed(after)) return { verdict: "not timed", reason };
  const [old, now] = [match.before!, match.after!];
  if (ignoreSoftwareTimes && (old.device.software || now.device.software)) {
    return { verdict: "not timed", reason: "on a software renderer" };
  }
  const sameDevice = runtimeOf(old) === runtimeOf(now) &&
    sameDeviceName(old.device.name, now.device.name);
  return judgeTimes(before, after, { threshold, sameDevice });
}

/** Pairs the results of two runs, and judges each pair. Lists of runs are matched by runtime. */
export function compareRuns(
  before: Results | readonly Results[],
  after: Results | readonly Results[],
  options: CompareOptions,
): RunComparison {
  const { threshold, variants, strict, counts, filters = [] } = options;
  const [olds, news] = [[before].flat(), [after].flat()];
  const matches = matchRuns(olds, news);
  const pairs = pairResults(matches, filters, variants);
  if (counts) assertCounted(pairs);
  const rows = pairs.map((pair): Row => {
    const match = matches.find(({ runtime }) => runtime === pair.runtime)!;
    return { ...pair, ...judge(pair, match, options) };
  });
  const logRatios = rows.flatMap(({ ratio }) => ratio ? Math.log(ratio) : []);
  // Two variants seldom have the same cases, so only a strict comparison misses the unpaired.
  const expected = variants && !strict ? rows.filter(({ after }) => after) : rows;
  const gaps = gapsOf(matches, expected, counts);
  return {
    regressed: rows.some(isRegression) || Boolean(strict) && gaps.length > 0,
    ...{ threshold, variants, strict, counts },
    devices: [olds[0].device, news[0].device],
    warnings: warningsOf(matches, pairs, variants !== undefined, counts),
    gaps,
    meanRatio: logRatios.length > 0 ? Math.exp(mean(logRatios)) : undefined,
    rows,
  };
}
