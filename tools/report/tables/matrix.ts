// The results that several runs share, side by side, with the verdicts of `compare`.

import {
  compareRuns,
  DEFAULT_THRESHOLD,
  isRegression,
  type Row,
  VERDICTS,
} from "../../../bench/results/compare/compare_runs.ts";
import { differencesOf } from "../../../bench/results/compare/doubts.ts";
import type { Status } from "../../../bench/results/results.ts";
import { counted, formatNumber } from "../../../bench/results/units.ts";
import { type Cell, joined, type Table, withoutEmptyColumns } from "../../output/table.ts";
import { isPeerRun, originOf, type Report, type Run } from "../model.ts";
import { rateFigure } from "./cells.ts";

const TITLES = {
  kernels: "Kernels",
  check: "Checks of kernels",
  selftest: "Self-test",
  peaks: "Peaks",
  sweep: "Sweeps",
} as const;

const NOT_RUN: Cell = { text: "not run", status: "bypassed" };

/** The earlier run on its card that a run is judged against, if any shares an id with it. */
function baseOf(run: Run, earlier: readonly Run[]): Run | undefined {
  const ids = new Set(run.saved.results.map(({ id }) => id));
  const overlap = ({ saved }: Run): number => saved.results.filter(({ id }) => ids.has(id)).length;
  const onCard = earlier.filter((it) => it.platform.card === run.platform.card && overlap(it) > 0);
  const onPlatform = onCard.filter(({ platform }) => platform === run.platform);
  // The one that shares the most ids: the latest such under this runtime, or else the first.
  return (onPlatform.length > 0 ? onPlatform.reverse() : onCard)
    .sort((left, right) => overlap(right) - overlap(left))[0];
}

function verdictCell(row?: Row): Cell {
  if (!row?.before || !row.after || row.verdict === "not timed") return "";
  const { verdict, ratio, reason } = row;
  const isChange = ratio && (verdict === "slower" || verdict === "faster");
  const said = isChange ? `${formatNumber(Math.max(ratio, 1 / ratio))}× ${verdict}` : verdict;
  const differences = differencesOf([row]);
  const isGain = isChange || verdict === "fixed";
  return {
    text: differences.length > 0 ? `${said} (not comparable)` : said,
    status: isRegression(row) ? "fail" : isGain ? "pass" : undefined,
    isWarned: differences.length > 0,
    // Among the slower, the greatest loss comes first.
    rank: VERDICTS.indexOf(verdict) + 1 / (2 + (ratio ?? 1)),
    hint: joined(reason, ...differences),
  };
}

function matrixTable(title: string, runs: readonly Run[]): Table[] {
  const byId = Map.groupBy(runs.flatMap(({ saved }) => saved.results), ({ id }) => id);
  const isShared = (id: string): boolean => byId.get(id)!.length > 1;
  const has = (id: string, status: Status): boolean =>
    byId.get(id)!.some((it) => it.status === status);
  const isDisputed = (id: string): boolean => has(id, "pass") && has(id, "fail");
  const ids = [...byId.keys()].filter(isShared);
  const sharing = runs.filter(({ saved }) => saved.results.some(({ id }) => isShared(id)));
  if (ids.length === 0) return [];
  const isOneCard = new Set(sharing.map(({ platform }) => platform.card)).size === 1;
  const shown = sharing.map((run, index) => {
    const base = baseOf(run, sharing.slice(0, index));
    const comparison = base && compareRuns(base.saved, run.saved, { threshold: DEFAULT_THRESHOLD });
    return {
      heading: isOneCard ? joined(run.platform.runtime, run.name) : originOf(run),
      cells: new Map(run.saved.results.map((result) => [result.id, rateFigure(result)])),
      against: `${run.name} against ${base?.name}`,
      verdicts: new Map(comparison?.rows.map((row) => [row.id, row])),
    };
  });
  const rank = (id: string): number => {
    const rows = shown.flatMap(({ verdicts }) => verdicts.get(id) ?? []);
    const hasGained = rows.some(({ verdict }) => verdict === "faster");
    const gravestFirst = [isDisputed(id), has(id, "fail"), rows.some(isRegression), hasGained];
    return [...gravestFirst, true].indexOf(true);
  };
  const ranks = new Map(ids.map((id) => [id, rank(id)]));
  const disputed = ids.filter(isDisputed).length;
  return [withoutEmptyColumns({
    title,
    note: joined(
      isOneCard && sharing[0].platform.device.name,
      `${counted(ids.length, "id")} in more than one run`,
      disputed > 0 ? `${disputed} passed in one and failed in another` : "none disagree on passing",
    ),
    warnings: shown.flatMap(({ against, verdicts }) =>
      differencesOf([...verdicts.values()]).map((difference) => `${against}: ${difference}`)
    ),
    columns: [
      { title: "id" },
      ...shown.flatMap((it) => [{ title: it.heading, numeric: true }, { title: it.against }]),
    ],
    rows: ids.sort((left, right) => ranks.get(left)! - ranks.get(right)!).map((id) => [
      id,
      ...shown.flatMap((it) => [it.cells.get(id) ?? NOT_RUN, verdictCell(it.verdicts.get(id))]),
    ]),
  })];
}

/** For each kind of run: the ids that several runs have down, and those runs across. */
export function matrixTables({ runs }: Report): Table[] {
  const titleOf = (run: Run): string => isPeerRun(run) ? "Peers" : TITLES[run.kind];
  return [...Map.groupBy(runs, titleOf)].flatMap(([title, alike]) => matrixTable(title, alike));
}
