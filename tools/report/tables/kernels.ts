import { isTimed, type Rates, ratesOf } from "../../../bench/results/rates.ts";
import type { Result, Results } from "../../../bench/results/results.ts";
import { formatNumber, formatTime } from "../../../bench/results/units.ts";
import type { Block, Cell, Table } from "../../output/table.ts";
import { isPeerRun, kindOf, originOf, type Report, type Run, runsOf } from "../model.ts";
import { columnsOf, counted, joined, shareFigure, statusFigure, timeFigure } from "./block.ts";

function verifiedRates(result: Result, run: Results): Rates {
  return isTimed(result) ? ratesOf(result, run) : {};
}

/** A result's share of the roof that bounds it; of the copy, where its arithmetic is unknown. */
export function roofShareOf(result: Result, run: Results): number | undefined {
  const { roofShare, copyShare } = verifiedRates(result, run);
  return roofShare ?? copyShare;
}

/** The verified time of all an inspected program's calls of a kernel, or else 0. */
export function totalOf(result: Result): number {
  return isTimed(result) && result.totalNs || 0;
}

/** The same for all its kernels together. */
export function programTimeOf({ results }: Results): number {
  return results.reduce((sum, result) => sum + totalOf(result), 0);
}

/** A row for each of `results`, with rates against the roofs of `run`. */
function kernelsTable(results: readonly Result[], run: Results): Table {
  const programNs = programTimeOf(run);
  const row = (result: Result): Cell[] => {
    const totalNs = totalOf(result);
    const { gbPerSecond, gflopPerSecond, bound, copyShare } = verifiedRates(result, run);
    return [
      result.id,
      timeFigure(result),
      String(result.calls ?? ""),
      totalNs ? formatTime(totalNs) : "",
      totalNs ? shareFigure(totalNs / programNs) : "",
      gbPerSecond ? formatNumber(gbPerSecond) : "",
      gflopPerSecond ? formatNumber(gflopPerSecond) : "",
      shareFigure(roofShareOf(result, run)),
      result.matrices && bound === "arithmetic" ? "matrices" : bound ?? (copyShare ? "copy" : ""),
    ];
  };
  const figures = ["time", "calls", "in all", "share", "GB/s", "GFLOP/s", "of roof"];
  return {
    columns: [...columnsOf(["kernel"], figures), { title: "which roof" }],
    rows: results.map(row),
  };
}

/** `check` times nothing, so its rows have errors instead. */
function checksTable(results: readonly Result[]): Table {
  return {
    columns: columnsOf(["kernel", "status"], ["max ULP", "max error"]),
    rows: results.map((result) => {
      const { id, error } = result;
      const errors = error ? [formatNumber(error.maxUlp), error.maxAbs.toExponential(1)] : ["", ""];
      return [id, statusFigure(result), ...errors];
    }),
  };
}

/** Failures first, then a program's costliest kernels, or those furthest from their roof. */
export function rankedResults(run: Results): Result[] {
  const rank = (result: Result): number =>
    result.status === "fail"
      ? -Number.MAX_VALUE
      : -totalOf(result) || (roofShareOf(result, run) ?? Number.MAX_VALUE);
  return run.results.toSorted((left, right) => rank(left) - rank(right));
}

function kernelsBlock(run: Run): Block {
  const results = rankedResults(run.saved);
  const isCheck = kindOf(run) === "check";
  const lack = isCheck ? "checked, and not timed" : !run.saved.roofs && "no roofs were measured";
  return {
    title: originOf(run),
    note: joined(counted(results.length, "result"), lack),
    ...isCheck ? checksTable(results) : kernelsTable(results, run.saved),
  };
}

/** A block for each run, by platform in the order of the files, with peers last. */
export function kernelsBlocks(report: Report): Block[] {
  const rank = (run: Run): number =>
    isPeerRun(run) ? report.platforms.length : report.platforms.indexOf(run.platform);
  const runs = [...runsOf(report, "kernels"), ...runsOf(report, "check")];
  return runs.sort((left, right) => rank(left) - rank(right)).map(kernelsBlock);
}
