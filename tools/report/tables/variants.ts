// Variants and peers against each other, on one card.

import { mean } from "simple-statistics";
import { DEFAULT_THRESHOLD } from "../../../bench/results/compare/compare_runs.ts";
import { differencesOf } from "../../../bench/results/compare/doubts.ts";
import { judgeTimes } from "../../../bench/results/compare/judge_times.ts";
import { formatNumber } from "../../../bench/results/units.ts";
import { type Cell, columnsOf, joined, type Table } from "../../output/table.ts";
import {
  type Entry,
  fastest,
  operationOf,
  type Platform,
  runNames,
  timed,
  type TimedEntry,
} from "../model.ts";
import { timeFigure } from "./cells.ts";

/** The variant that the library runs, and so the one that peers are measured against. */
const OURS = "tuned";

/** How our kernels stand to one peer. */
interface SpeedUp {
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

/**
 * One for each peer that shares a case with our kernels. Where peers share cases with each other,
 * it is led by one against the fastest on each case. The entries must be of one card.
 */
export function speedUps(entries: readonly Entry[]): SpeedUp[] {
  const times = timed(entries);
  const ours = new Map(times.filter((it) => it.variant === OURS).map((it) => [it.caseId, it]));
  const shared = times.filter(({ isPeer, caseId }) => isPeer && ours.has(caseId));
  const best = [...Map.groupBy(shared, ({ caseId }) => caseId).values()].map((it) => fastest(it)!);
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
      runs: runNames(pairs.flat()),
      warnings: differencesOf(
        pairs.map(([our, their]) => ({ before: our.result, after: their.result })),
      ),
    };
  });
}

/** A time among its rivals. It is the best if `compare` would call it faster than each of them. */
function rivalCell(entry: Entry, rivals: readonly TimedEntry[]): Cell {
  const own = rivals.find((it) => it === entry);
  if (!own || rivals.length === 1) return timeFigure(entry.result);
  const ratio = own.result.medianNs / fastest(rivals)!.result.medianNs;
  const best = ratio === 1 && rivals.every((it) => it === own || verdictOf(own, it) === "faster");
  const hint = `${formatNumber(ratio)}× the least time`;
  return { ...timeFigure(own.result), best, share: 1 / ratio, hint };
}

function operationTable(title: string, entries: readonly Entry[], platform: Platform): Table {
  const runs = runNames(entries);
  const headingOf = ({ variant, run }: Entry): string =>
    (variant || "time") + (runs.length > 1 ? ` (${run.name})` : "");
  const oursFirst = entries.toSorted((left, right) => Number(left.isPeer) - Number(right.isPeer));
  const byVariant = [...Map.groupBy(oursFirst, ({ variant }) => variant).values()].flat();
  const headings = [...new Set(byVariant.map(headingOf))];
  const dtypes = [...new Set(entries.map(({ dtype }) => dtype))];
  const sizeOf = (ofCase: Entry[]): number => timed(ofCase)[0]?.result.bytes ?? 0;
  const cases = [...Map.groupBy(entries, ({ caseId }) => caseId).values()].sort((left, right) =>
    dtypes.indexOf(left[0].dtype) - dtypes.indexOf(right[0].dtype) || sizeOf(left) - sizeOf(right)
  );
  const pairs = cases.map(timed).flatMap(([first, ...rest]) =>
    rest.map(({ result }) => ({ before: first.result, after: result }))
  );
  return {
    title,
    warnings: differencesOf(pairs),
    note: joined(
      platform.label,
      runs.length === 1 && runs[0],
      ...speedUps(entries).map(({ label, text, verdicts }) =>
        `${label}: ${text} as fast (${verdicts})`
      ),
    ),
    columns: columnsOf(["case"], headings),
    rows: cases.map((ofCase) => {
      const [{ dtype, name, caseId }] = ofCase;
      const cells = new Map(ofCase.map((it) => [headingOf(it), rivalCell(it, timed(ofCase))]));
      return [`${dtype} ${name}`.trim() || caseId, ...headings.map((it) => cells.get(it) ?? "")];
    }),
  };
}

/** For each operation: the cases that have rival variants down, and those variants across. */
export function variantTables(platform: Platform): Table[] {
  const hasOurs = (entries: readonly Entry[]): boolean => entries.some(({ isPeer }) => !isPeer);
  const cases = [...Map.groupBy(platform.entries, ({ caseId }) => caseId).values()];
  const contested = cases.filter(({ length }) => length > 1);
  // A winner among peers, on a case that this platform never ran, would read as its loss.
  const shown = hasOurs(platform.entries) ? contested.filter(hasOurs) : contested;
  return [...Map.groupBy(shown.flat(), operationOf)]
    .map(([title, entries]) => operationTable(title, entries, platform));
}
