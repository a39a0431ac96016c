import { ratesOf } from "../../bench/results/rates.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { formatNumber, formatShare, formatTime } from "../../bench/results/units.ts";
import { type OutputFlags, type OwnView, renderRun } from "../output/emit_results.ts";
import { statusCell } from "../output/results_table.ts";
import { type Table, tableOf } from "../output/table.ts";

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
    const { id, calls, medianNs, totalNs } = result;
    const { gbPerSecond, copyShare } = ratesOf(result, run);
    return {
      id,
      "status": statusCell(result),
      "calls": String(calls),
      "each": medianNs && formatTime(medianNs),
      "total": totalNs && formatTime(totalNs),
      "share": totalNs && formatShare(totalNs / whole),
      "GB/s": gbPerSecond && formatNumber(gbPerSecond),
      "of copy": copyShare && formatShare(copyShare),
      "notes": notesOn(result),
    };
  });
  return tableOf(rows, ["id", "status", "notes"]);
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
