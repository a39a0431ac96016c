import { formatLaunch, splitPoint } from "../../bench/results/ids.ts";
import { leadersOf, measuredNoise } from "../../bench/results/ranking.ts";
import { isTimed, ratesOf, type TimedResult } from "../../bench/results/rates.ts";
import type { Result } from "../../bench/results/results.ts";
import { formatNumber, formatTime } from "../../bench/results/units.ts";
import { withWarning } from "./findings.ts";
import { statusCell } from "./results_table.ts";
import type { Figure, Table } from "./table.ts";

/** Numbers by their values, and before words such as `cover`. */
const { compare: byValue } = new Intl.Collator("en", { numeric: true });

function cellOf(result: Result, leaders: readonly TimedResult[]): Figure {
  if (result.medianNs === undefined) return statusCell(result);
  const text = `${result.noisy ? "?" : ""}${formatTime(result.medianNs)}`;
  if (!isTimed(result)) {
    return withWarning({ text: `${text} ${result.status}`, isWarned: true }, result);
  }
  const share = leaders[0].medianNs / result.medianNs;
  const best = leaders.length === 1 && result === leaders[0];
  const hint = `${formatNumber(1 / share)}× the least time`;
  return withWarning({ text, best, share, hint }, result);
}

function verdictOf([first, ...tied]: readonly TimedResult[]): string | undefined {
  if (!first) return undefined;
  const { gbPerSecond, gflopPerSecond } = ratesOf(first, {});
  const figures = [
    formatLaunch(splitPoint(first.id).point),
    formatTime(first.medianNs),
    gbPerSecond && `${formatNumber(gbPerSecond)} GB/s`,
    gflopPerSecond && `${formatNumber(gflopPerSecond)} GFLOP/s`,
  ].filter(Boolean).join(", ");
  if (tied.length === 0) return `best: ${figures}`;
  const doubt = measuredNoise(first) === undefined
    ? "the noise was not measured"
    : `${tied.length} more within the noise`;
  return `least time: ${figures}; ${doubt}`;
}

function heatmap(title: string, results: readonly Result[]): Table {
  const points = results.map(({ id }) => splitPoint(id).point);
  const names = Object.keys(points[0]);
  const across = names.findLast((name) => points.some((it) => it[name] !== points[0][name]));
  const column = names.length > 2 && across ? across : names.at(-1)!;
  const down = names.filter((name) => name !== column);
  const heads = [...new Set(points.map((point) => point[column] ?? ""))].sort(byValue);
  const leaders = leadersOf(results);
  const lines = Map.groupBy(points.keys(), (at) => down.map((name) => points[at][name]).join(", "));
  return {
    title,
    note: verdictOf(leaders),
    isHeatmap: leaders.length > 0,
    columns: [[down.join(", "), column].filter(Boolean).join(" \\ "), ...heads]
      .map((title) => ({ title, numeric: true })),
    rows: [...lines].sort(([left], [right]) => byValue(left, right)).map(([label, members]) => {
      const byHead = new Map(members.map((at) => [points[at][column] ?? "", results[at]]));
      const cells = heads.map((head) => byHead.has(head) ? cellOf(byHead.get(head)!, leaders) : "");
      return [label || "time", ...cells];
    }),
  };
}

/**
 * A table of times for each kernel and case that was swept, with the last parameter across and the
 * others down. Its note names the best point, if one stands clear of the noise.
 */
export function heatmaps(results: readonly Result[]): Table[] {
  const byKernel = Map.groupBy(results, ({ id }) => splitPoint(id).kernel);
  return [...byKernel].flatMap(([kernel, all]) => {
    const swept = all.filter(({ id }) => id !== kernel);
    return swept.length > 0 ? heatmap(kernel, swept) : [];
  });
}
