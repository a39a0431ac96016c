import { mean } from "simple-statistics";
import { DEFAULT_THRESHOLD } from "../../bench/results/compare/compare_runs.ts";
import { differencesOf } from "../../bench/results/compare/doubts.ts";
import { judgeTimes } from "../../bench/results/compare/judge_times.ts";
import { formatNumber } from "../../bench/results/units.ts";
import { type Entry, fastest, timed, type TimedEntry } from "./model.ts";

/** The variant that the library runs, and so the one that peers are measured against. */
const OURS = "tuned";

/** How our kernels stand to one peer. */
export interface SpeedUp {
  /** Such as `tuned against torch`. */
  label: string;
  /** The geometric mean of the peer's time over ours, such as `1.20×`. */
  text: string;
  /** The cases by verdict, such as `3 faster, 2 level`. */
  verdicts: string;
  /** The names of the runs that the times come from. */
  runs: string[];
  /** The ways in which the two sides were not timed alike. */
  warnings: string[];
}

/** `compare`'s verdict on an entry, against a rival on the same card. */
function verdictOf(entry: TimedEntry, rival: TimedEntry): string {
  // Two runtimes compile the control kernel differently, so its times say nothing across them.
  const sameDevice = entry.run.platform === rival.run.platform;
  return judgeTimes(rival.result, entry.result, { threshold: DEFAULT_THRESHOLD, sameDevice })
    .verdict;
}

/** The entry that `compare` would call faster than each of the others, if there is one. */
export function clearWinner(entries: readonly TimedEntry[]): TimedEntry | undefined {
  const best = fastest(entries);
  const rivals = entries.filter((entry) => entry !== best);
  const wins = rivals.length > 0 && rivals.every((rival) => verdictOf(best!, rival) === "faster");
  return wins ? best : undefined;
}

/**
 * One for each peer that shares a case with our kernels. Where peers share cases with each other,
 * it is led by one against the fastest on each case. The entries must be of one card.
 */
export function speedUps(entries: readonly Entry[]): SpeedUp[] {
  const times = timed(entries);
  const ours = new Map(times.filter((it) => it.variant === OURS).map((it) => [it.caseId, it]));
  const shared = times.filter(({ isPeer, caseId }) => isPeer && ours.has(caseId));
  const best = Array.from(
    Map.groupBy(shared, ({ caseId }) => caseId).values(),
    (it) => fastest(it)!,
  );
  const peers = [...Map.groupBy(shared, ({ variant }) => variant)];
  if (best.length < shared.length) peers.unshift(["the fastest peer", best]);
  return peers.map(([peer, theirs]) => {
    const pairs = theirs.map((entry) => [ours.get(entry.caseId)!, entry] as const);
    const logs = pairs.map(([our, their]) => Math.log(their.result.medianNs / our.result.medianNs));
    const verdicts = pairs.map((pair) => verdictOf(...pair))
      .map((verdict): string => verdict === "faster" || verdict === "slower" ? verdict : "level");
    return {
      label: `${OURS} against ${peer}`,
      text: `${formatNumber(Math.exp(mean(logs)))}×`,
      verdicts: ["faster", "level", "slower"].filter((word) => verdicts.includes(word))
        .map((word) => `${verdicts.filter((it) => it === word).length} ${word}`).join(", "),
      runs: [...new Set(pairs.flat().map(({ run }) => run.name))],
      warnings: differencesOf(
        pairs.map(([our, their]) => ({ before: our.result, after: their.result })),
      ),
    };
  });
}
