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

/** A row for each of `results`, with rates against the roofs of `run`. */
function kernelsTable(results: readonly Result[], run: Results): Table {
  const row = (result: Result): Cell[] => {
    const { gbPerSecond, gflopPerSecond, bound, copyShare } = verifiedRates(result, run);
    return [
      result.id,
      timeFigure(result),
      String(result.calls ?? ""),
      isTimed(result) && result.totalNs ? formatTime(result.totalNs) : "",
      gbPerSecond ? formatNumber(gbPerSecond) : "",
      gflopPerSecond ? formatNumber(gflopPerSecond) : "",
      shareFigure(roofShareOf(result, run)),
      result.matrices && bound === "arithmetic" ? "matrices" : bound ?? (copyShare ? "copy" : ""),
    ];
  };
  return {
    columns: [...columnsOf(["kernel"], ["time", "calls", "in all", "GB/s", "GFLOP/s", "of roof"]), {
      title: "which roof",
    }],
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

/** A run's results: failures first, then a program's costliest, or those furthest from their roof. */
function kernelsBlock(run: Run): Block {
  const { saved } = run;
  const rank = (result: Result): number =>
    result.status === "fail"
      ? -Number.MAX_VALUE
      : result.totalNs
      ? -result.totalNs
      : roofShareOf(result, saved) ?? Number.MAX_VALUE;
  const results = saved.results.toSorted((left, right) => rank(left) - rank(right));
  const isCheck = kindOf(run) === "check";
  const lack = isCheck ? "checked, and not timed" : !saved.roofs && "no roofs were measured";
  return {
    title: originOf(run),
    note: joined(counted(results.length, "result"), lack),
    ...isCheck ? checksTable(results) : kernelsTable(results, saved),
  };
}

/** A block for each run, by platform in the order of the files, with peers last. */
export function kernelsBlocks(report: Report): Block[] {
  const rank = (run: Run): number =>
    isPeerRun(run) ? report.platforms.length : report.platforms.indexOf(run.platform);
  return [...runsOf(report, "kernels"), ...runsOf(report, "check")].sort((left, right) =>
    rank(left) - rank(right)
  ).map(
    kernelsBlock,
  );
}
