import { ratesOf } from "../../bench/results/rates.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { formatNumber, formatTime } from "../../bench/results/units.ts";
import { type OutputFlags, type OwnView, renderRun } from "../output/emit_results.ts";
import { withWarning } from "../output/findings.ts";
import { statusCell } from "../output/results_table.ts";
import type { Table } from "../output/table.ts";

const FIGURES = ["calls", "each", "total", "share", "GB/s", "of copy"];

function percent(share: number | undefined): string {
  return share ? `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%` : "";
}

function byTime({ results }: Results): Result[] {
  return results.toSorted((a, b) => (b.totalNs ?? 0) - (a.totalNs ?? 0));
}

function notesOn({ id, caller, sanitized }: Result): string {
  const isSampled = sanitized && !sanitized.reason && sanitized.workgroups < sanitized.of;
  return [
    // Nothing else tells such kernels apart.
    id.includes("/unlabelled/") && caller?.replace(/^.*[\\/]/, ""),
    isSampled && `sanitized ${sanitized.workgroups} of ${sanitized.of} workgroups`,
  ].filter(Boolean).join(", ");
}

/** A program's kernels, those that take the most time first. */
function kernelsTable(run: Results): Table {
  const whole = run.results.reduce((sum, { totalNs = 0 }) => sum + totalNs, 0);
  const rows = byTime(run).map((result) => {
    const { id, status, calls, medianNs, totalNs } = result;
    const { gbPerSecond, copyShare } = ratesOf(result, run);
    return [
      id,
      withWarning(statusCell(status), result),
      String(calls),
      medianNs ? formatTime(medianNs) : "",
      totalNs ? formatTime(totalNs) : "",
      percent(totalNs && totalNs / whole),
      gbPerSecond ? formatNumber(gbPerSecond) : "",
      percent(copyShare),
      notesOn(result),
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
export function inspectionView(run: Results, flags: OutputFlags): OwnView {
  const table = kernelsTable(run);
  if (flags.verbose || flags.markdown) return table;
  return renderRun({ ...run, results: byTime(run).map(abridged) }, flags, table);
}
