// A table for each run of kernels.

import { isTimed } from "../../../bench/results/rates.ts";
import { counted, formatNumber, formatTime } from "../../../bench/results/units.ts";
import { errorCells } from "../../output/results_table.ts";
import { joined, type NamedCells, type Table, tableOf } from "../../output/table.ts";
import { entriesOf, type Entry, isPeerRun, originOf, type Report, type Run } from "../model.ts";
import { shareFigure, statusFigure, timeFigure } from "./cells.ts";

/** The verified time of all an inspected program's calls of a kernel, or else 0. */
export function totalOf({ result }: Entry): number {
  return isTimed(result) && result.totalNs || 0;
}

/** The same for all its kernels together. */
export function programTimeOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, entry) => sum + totalOf(entry), 0);
}

/** Failures first, then a program's costliest kernels, or those furthest from their roof. */
export function rankedEntries(run: Run): Entry[] {
  const rank = (entry: Entry): number => {
    if (entry.result.status === "fail") return -Number.MAX_VALUE;
    return -totalOf(entry) || (entry.roofShare ?? entry.copyShare ?? Number.MAX_VALUE);
  };
  return entriesOf(run).sort((left, right) => rank(left) - rank(right));
}

function timeCells(entry: Entry, programNs: number): NamedCells {
  const { result, gbPerSecond, gflopPerSecond, bound, copyShare, roofShare } = entry;
  const totalNs = totalOf(entry);
  const roof = result.matrices && bound === "arithmetic" ? "matrices" : bound;
  return {
    "time": timeFigure(result),
    "calls": result.calls?.toString(),
    "in all": totalNs && formatTime(totalNs),
    "share": shareFigure(totalNs / programNs),
    "GB/s": gbPerSecond && formatNumber(gbPerSecond),
    "GFLOP/s": gflopPerSecond && formatNumber(gflopPerSecond),
    "of roof": shareFigure(roofShare ?? copyShare),
    "which roof": roof ?? (copyShare && "copy"),
  };
}

function kernelsTable(run: Run): Table {
  const entries = rankedEntries(run);
  const programNs = programTimeOf(entries);
  const isCheck = run.kind === "check";
  const rows = entries.map((entry) => ({
    kernel: entry.result.id,
    ...isCheck
      ? { status: statusFigure(entry.result), ...errorCells(entry.result) }
      : timeCells(entry, programNs),
  }));
  const lack = isCheck ? "checked, and not timed" : !run.saved.roofs && "no roofs were measured";
  return {
    title: originOf(run),
    note: joined(counted(rows.length, "result"), lack, ...run.saved.gaps ?? []),
    ...tableOf(rows, ["kernel", "status", "which roof"]),
  };
}

/** By platform in the order of the files, with peers last. */
export function kernelsTables({ runs, platforms }: Report): Table[] {
  const rank = (run: Run): number =>
    isPeerRun(run) ? platforms.length : platforms.indexOf(run.platform);
  return ["kernels", "check"].flatMap((kind) => runs.filter((run) => run.kind === kind))
    .sort((left, right) => rank(left) - rank(right)).map(kernelsTable);
}
