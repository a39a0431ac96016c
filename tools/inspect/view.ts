import { ratesOf } from "../../bench/results/rates.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { formatNumber, formatTime } from "../../bench/results/units.ts";
import type { OutputFlags, OwnView } from "../output/emit_results.ts";
import { withWarning } from "../output/findings.ts";
import { statusCell } from "../output/results_table.ts";
import type { Table } from "../output/table.ts";
import { textAround } from "../output/text_around.ts";
import { toText } from "../output/text_table.ts";

const FIGURES = ["calls", "each", "total", "share", "GB/s", "of copy"];

function percent(share: number | undefined): string {
  return share ? `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%` : "";
}

/** A program's kernels, those that take the most time first. */
function kernelsTable(run: Results): Table {
  const whole = run.results.reduce((sum, { totalNs = 0 }) => sum + totalNs, 0);
  const rows = run.results.toSorted((a, b) => (b.totalNs ?? 0) - (a.totalNs ?? 0)).map((result) => {
    const { id, status, calls, medianNs, totalNs, sanitized } = result;
    const { gbPerSecond, copyShare } = ratesOf(result, run);
    const isSampled = sanitized && !sanitized.reason && sanitized.workgroups < sanitized.of;
    return [
      id,
      withWarning(statusCell(status), result),
      String(calls),
      medianNs ? formatTime(medianNs) : "",
      totalNs ? formatTime(totalNs) : "",
      percent(totalNs && totalNs / whole),
      gbPerSecond ? formatNumber(gbPerSecond) : "",
      percent(copyShare),
      isSampled ? `sanitized ${sanitized.workgroups} of ${sanitized.of} workgroups` : "",
    ];
  });
  const figures = FIGURES.map((title) => ({ title, numeric: true }));
  const columns = [{ title: "id" }, { title: "status" }, ...figures, { title: "notes" }];
  const isUsed = (_: unknown, index: number): boolean => rows.some((row) => row[index] !== "");
  return { columns: columns.filter(isUsed), rows: rows.map((row) => row.filter(isUsed)) };
}

/** Keeps one warning or note of each kind, since generated code has harmless ones by the dozen. */
function abridged(result: Result): Result {
  const groups = Map.groupBy(
    result.findings ?? [],
    ({ kind, severity }, index) => severity === "error" ? index : `${severity} ${kind}`,
  );
  const findings = Array.from(groups.values(), ([first, ...rest]) => {
    const more = rest.length > 0 ? ` (and ${rest.length} more, which --verbose shows)` : "";
    return { ...first, message: first.message + more };
  });
  return { ...result, findings };
}

/** How `inspect` shows a run. */
export function inspectionView(run: Results, { verbose, markdown }: OutputFlags): OwnView {
  const table = kernelsTable(run);
  if (verbose || markdown) return table;
  return textAround({ ...run, results: run.results.map(abridged) }, toText(table));
}
