// A run as every measuring command shows it: its table, and the lines above and below that.

import { measuredNoise } from "../../bench/results/ranking.ts";
import { ratesOf, type Statistic } from "../../bench/results/rates.ts";
import type { Coverage, Result, Results, Status } from "../../bench/results/results.ts";
import { DRIFTED_ABOVE } from "../../bench/results/statistics.ts";
import { formatBytes, formatNumber, formatPercent, formatTime } from "../../bench/results/units.ts";
import { findingsOf, hasWarning, withWarning } from "./findings.ts";
import { columnsOf, type Figure, type NamedCells, type Table, tableOf } from "./table.ts";

/** How results are shown. */
export interface View {
  /** The time that rates are computed from. */
  timing?: Statistic;
  /** Adds the launch shape and the end-to-end time. */
  verbose?: boolean;
  markdown?: boolean;
}

/** A result's status in its colour, with the mark of any warning. */
export function statusCell(result: Result): Figure {
  return withWarning({ text: result.status, status: result.status }, result);
}

/** How much of a launch the sanitizer ran, or why it ran none. */
export function coverageNote({ workgroups, of, reason }: Coverage): string {
  if (workgroups === 0 && reason) return `unsanitized: ${reason}`;
  const share = workgroups < of ? ` ${workgroups} of ${of} workgroups` : "";
  return `sanitized${share}${reason ? `: ${reason}` : ""}`;
}

/** What a reader should know before trusting a result. */
export function notesOf(result: Result): string {
  const { cache, noisy, drift = 0, sampled, timer, sanitized } = result;
  const kinds = findingsOf(result)
    .map(({ kind, severity }) => severity === "error" ? kind : `${severity}: ${kind}`);
  return [
    ...new Set(kinds),
    cache === "warm" && "warm",
    result.coldBytes && `cache emptied with ${formatBytes(result.coldBytes)}`,
    noisy && "noisy",
    Math.abs(drift) > DRIFTED_ABOVE && `drift ${drift > 0 ? "+" : ""}${formatPercent(drift)}`,
    timer === "host" && "host-timed",
    sampled && `verified on ${sampled.rows} of ${sampled.of} rows`,
    sanitized && coverageNote(sanitized),
  ].filter(Boolean).join(", ");
}

function launchOf({ kernel, dispatches = [] }: Result): string | undefined {
  const shapes = dispatches.map(({ grid, workgroupSize, workgroupBytes }) =>
    `grid ${grid.join("×")} of ${workgroupSize}, ${formatBytes(workgroupBytes)} shared`
  );
  const listed = shapes.length > 3
    ? [`${shapes.length} dispatches, the first ${shapes[0]}`]
    : shapes;
  return kernel && [kernel, ...listed].join("; ");
}

/** The worst errors that verifying saw. */
export function errorCells({ error }: Result): NamedCells {
  return {
    "max ULP": error && formatNumber(error.maxUlp),
    "max error": error?.maxAbs.toExponential(1),
  };
}

/** One row for each result. */
export function resultsTable(run: Results, view: View = {}): Table {
  const hasTimes = run.results.some(({ medianNs }) => medianNs !== undefined);
  const rows = run.results.map((result): NamedCells => {
    const { id, medianNs, minNs, endToEndNs, scratchBytes } = result;
    const { gbPerSecond, gflopPerSecond, copyShare, bound, roofShare } = ratesOf(result, run, view);
    const noise = measuredNoise(result);
    return {
      id,
      "status": statusCell(result),
      "median": medianNs && formatTime(medianNs),
      "min": minNs && formatTime(minNs),
      "noise": noise !== undefined && formatPercent(noise, 1),
      "GB/s": gbPerSecond && formatNumber(gbPerSecond),
      "GFLOP/s": gflopPerSecond && formatNumber(gflopPerSecond),
      "of copy": copyShare && formatPercent(copyShare),
      bound,
      "of roof": roofShare && formatPercent(roofShare),
      ...!hasTimes && errorCells(result),
      ...view.verbose && {
        "end to end": endToEndNs && formatTime(endToEndNs),
        "scratch": scratchBytes && formatBytes(scratchBytes),
        "launch": launchOf(result),
      },
      "notes": notesOf(result),
    };
  });
  return tableOf(rows, ["id", "status", "bound", "launch", "notes"]);
}

/** What a self-test saw the device do where WGSL allows a choice. */
export function behaviourTable({ behaviour = [] }: Results): Table {
  return {
    columns: columnsOf(["where WGSL allows a choice", "this device's behaviour"]),
    rows: behaviour.map(({ name, value }) => [name, value]),
  };
}

/** A device's name, with a remark if it is no GPU. */
export function deviceName({ name, software }: Results["device"]): string {
  return software ? `${name} (software renderer)` : name;
}

/** A phrase for each roof that a run measured. */
export function roofPhrases({ roofs }: Results): string[] {
  const rate = (name: string, perSecond: number | undefined, unit: string): string[] =>
    perSecond ? [`${name} ${formatNumber(perSecond / 1e9)} ${unit}`] : [];
  return [
    ...rate("copy", roofs?.copyBytesPerSecond, "GB/s"),
    ...rate("f32 multiply-add", roofs?.flopsPerSecond, "GFLOP/s"),
    ...rate("subgroup matrices", roofs?.matrixFlopsPerSecond, "GFLOP/s"),
  ];
}

/** A line that names the device and its measured roofs. */
export function deviceLine(run: Results): string {
  return [deviceName(run.device), ...roofPhrases(run)].join(", ");
}

/** A line that counts each status, and says if the run is not whole. */
export function countsLine({ results, interrupted, failure }: Results): string {
  const count = (status: Status): number => results.filter((it) => it.status === status).length;
  const warned = results.filter(hasWarning).length;
  const counts = [
    `${count("pass")} passed, ${count("fail")} failed`,
    count("bypassed") && `${count("bypassed")} bypassed`,
    count("unchecked") && `${count("unchecked")} unchecked`,
    warned && `${warned} with warnings`,
  ].filter(Boolean).join(", ");
  const doubts = [interrupted && "(interrupted)", failure && `(the program failed: ${failure})`];
  return [counts, ...doubts].filter(Boolean).join(" ");
}
