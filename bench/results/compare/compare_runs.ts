import { mean } from "simple-statistics";
import type { Result, Results } from "../results.ts";
import { InputError, sameDeviceName } from "../../../kernels/runtime/mod.ts";
import { isTimed } from "../rates.ts";
import { assertCounted, judgeCounts, trafficOf } from "./judge_counts.ts";
import { type Criteria, judgeTimes } from "./judge_times.ts";
import { gapsOf, warningsOf } from "./doubts.ts";
import {
  filterPairs,
  type Match,
  matchRuns,
  type Pair,
  pairResults,
  runtimeOf,
} from "./pair_results.ts";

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

type Judgement = Omit<Row, keyof Pair>;

/** With no `criteria`, times are not judged. */
function byTimes(before: Result, after: Result, criteria?: Criteria): Judgement {
  if (!isTimed(before) || !isTimed(after)) {
    return { verdict: "not timed", reason: after.reason ?? before.reason };
  }
  if (!criteria) return { verdict: "not timed", reason: "on a software renderer" };
  return judgeTimes(before, after, criteria);
}

function byCounts(before: Result, after: Result, threshold: number): Judgement {
  const [old, now] = [before, after].map(trafficOf);
  if (old && now) return judgeCounts(old, now, threshold);
  return { verdict: "not counted", reason: after.reason ?? before.reason };
}

/** `bySpeed` judges a pair whose correctness is no news. */
function judge(
  { before, after }: Pair,
  bySpeed: (old: Result, now: Result) => Judgement,
): Judgement {
  if (!after) return { verdict: "removed" };
  const { status, reason } = after;
  const hadFailed = before?.status === "fail";
  if (status === "fail") return { verdict: hadFailed ? "still failing" : "newly failing", reason };
  if (!before) return { verdict: "added", reason };
  if (hadFailed && status === "pass") return { verdict: "fixed" };
  return bySpeed(before, after);
}

/** Whether the control kernel ran the same code on the same card in both runs. */
function isSameDevice({ before, after }: Match): boolean {
  return before !== undefined && after !== undefined && runtimeOf(before) === runtimeOf(after) &&
    sameDeviceName(before.device.name, after.device.name);
}

/** Pairs the results of two runs, and judges each pair. Lists of runs are matched by runtime. */
export function compareRuns(
  before: Results | readonly Results[],
  after: Results | readonly Results[],
  { threshold, variants, strict, ignoreSoftwareTimes, counts, filters = [] }: CompareOptions,
): RunComparison {
  const [olds, news] = [[before].flat(), [after].flat()];
  const matches = matchRuns(olds, news);
  const all = matches.flatMap((match) => pairResults(match, variants));
  if (variants && !all.some((pair) => pair.before && pair.after)) {
    throw new InputError(`no case has both ${variants.join(" and ")}; time the same cases in each`);
  }
  const pairs = filterPairs(all, filters);
  if (counts) assertCounted(pairs);
  const alike = new Set(matches.filter(isSameDevice).map(({ runtime }) => runtime));
  const onSoftware = matches.filter((it) =>
    it.before?.device.software || it.after?.device.software
  );
  const ignored = new Set(ignoreSoftwareTimes ? onSoftware.map(({ runtime }) => runtime) : []);
  const rows = pairs.map((pair): Row => {
    const criteria = { threshold, sameDevice: alike.has(pair.runtime) };
    const bySpeed = (old: Result, now: Result): Judgement =>
      counts
        ? byCounts(old, now, threshold)
        : byTimes(old, now, ignored.has(pair.runtime) ? undefined : criteria);
    return { ...pair, ...judge(pair, bySpeed) };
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
