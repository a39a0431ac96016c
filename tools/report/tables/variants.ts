import { differencesOf } from "../../../bench/results/compare/doubts.ts";
import { formatNumber } from "../../../bench/results/units.ts";
import type { Block, Cell } from "../../output/table.ts";
import {
  currentEntries,
  type Entry,
  fastest,
  operationOf,
  type Platform,
  type Report,
  timed,
} from "../model.ts";
import { clearWinner, speedUps } from "../speed_ups.ts";
import { columnsOf, joined, timeFigure } from "./block.ts";

function caseRow(entries: readonly Entry[], cells: readonly (Entry | undefined)[]): Cell[] {
  const times = timed(entries);
  const least = fastest(times)?.result.medianNs ?? NaN;
  const winner = clearWinner(times);
  const [{ dtype, name, caseId }] = entries;
  return [
    `${dtype} ${name}`.trim() || caseId,
    ...cells.map((entry): Cell => {
      if (!entry) return "";
      const { result } = entry;
      const ns = times.find((it) => it.result === result)?.result.medianNs;
      if (!ns || times.length === 1) return timeFigure(result);
      const hint = `${formatNumber(ns / least)}× the least time`;
      return { ...timeFigure(result), best: result === winner?.result, bar: least / ns, hint };
    }),
  ];
}

function operationBlock(title: string, entries: readonly Entry[], platform: Platform): Block {
  const runs = [...new Set(entries.map(({ run }) => run.name))];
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
    rows: cases.map((ofCase) =>
      caseRow(ofCase, headings.map((heading) => ofCase.find((it) => headingOf(it) === heading)))
    ),
  };
}

/** For each platform and operation: the cases that have rival variants down, those across. */
export function variantBlocks(report: Report): Block[] {
  return report.platforms.flatMap((platform) => {
    const cases = Map.groupBy(currentEntries(report, platform), ({ caseId }) => caseId);
    const contested = [...cases.values()].filter(({ length }) => length > 1);
    const hasOurs = (entries: readonly Entry[]): boolean => entries.some(({ isPeer }) => !isPeer);
    // A winner among peers, on a case that this platform never ran, would read as its loss.
    const rivals = ([...cases.values()].some(hasOurs) ? contested.filter(hasOurs) : contested)
      .flat();
    return Array.from(
      Map.groupBy(rivals, operationOf),
      ([title, entries]) => operationBlock(title, entries, platform),
    );
  });
}
