import { type Rates, ratesOf, type Statistic } from "../../bench/results/rates.ts";
import { findingsOf } from "../../bench/results/findings.ts";
import { measuredNoise } from "../../bench/results/ranking.ts";
import type { Coverage, Result, Results, Status } from "../../bench/results/results.ts";
import { DRIFTED_ABOVE } from "../../bench/results/statistics.ts";
import { withWarning } from "./findings.ts";
import type { Cell, Figure, Table } from "./table.ts";
import { formatBytes, formatNumber, formatPercent, formatTime } from "../../bench/results/units.ts";

/** How results are shown. */
export interface View {
  /** The time that rates are computed from. */
  timing?: Statistic;
  /** Adds the launch shape and the end-to-end time. */
  verbose?: boolean;
}

interface ResultColumn {
  title: string;
  numeric?: boolean;
  cell(result: Result): Cell | undefined;
}

const STATUS_STYLES = {
  pass: "green",
  fail: "red",
  bypassed: "yellow",
  unchecked: "yellow",
} as const;

/** A status in its colour. */
export function statusCell(status: Status): Figure {
  return { text: status, status, style: STATUS_STYLES[status] };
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

function numeric(
  title: string,
  value: (result: Result) => number | undefined,
  format: (value: number) => string,
): ResultColumn {
  const cell = (result: Result): string | undefined => {
    const found = value(result);
    return found === undefined ? undefined : format(found);
  };
  return { title, numeric: true, cell };
}

/** One row for each result. Columns that no result fills are left out. */
export function resultsTable(run: Results, view: View = {}): Table {
  const rates = (result: Result): Rates => ratesOf(result, run, view);
  const isTimed = run.results.some(({ medianNs }) => medianNs !== undefined);
  const errors = [
    numeric("max ULP", ({ error }) => error?.maxUlp, formatNumber),
    numeric("max error", ({ error }) => error?.maxAbs, (error) => error.toExponential(1)),
  ];
  const details: ResultColumn[] = [
    numeric("end to end", ({ endToEndNs }) => endToEndNs, formatTime),
    numeric("scratch", ({ scratchBytes }) => scratchBytes || undefined, formatBytes),
    { title: "launch", cell: launchOf },
  ];
  const columns: ResultColumn[] = [
    { title: "id", cell: ({ id }) => id },
    { title: "status", cell: (result) => withWarning(statusCell(result.status), result) },
    numeric("median", ({ medianNs }) => medianNs, formatTime),
    numeric("min", ({ minNs }) => minNs, formatTime),
    numeric("noise", measuredNoise, (noise) => formatPercent(noise, 1)),
    numeric("GB/s", (result) => rates(result).gbPerSecond, formatNumber),
    numeric("GFLOP/s", (result) => rates(result).gflopPerSecond, formatNumber),
    numeric("of copy", (result) => rates(result).copyShare, formatPercent),
    { title: "bound", cell: (result) => rates(result).bound },
    numeric("of roof", (result) => rates(result).roofShare, formatPercent),
    ...(isTimed ? [] : errors),
    ...(view.verbose ? details : []),
    { title: "notes", cell: notesOf },
  ];
  const filled = columns.filter(({ cell }) => run.results.some((result) => cell(result)));
  return {
    columns: filled,
    rows: run.results.map((result) => filled.map(({ cell }) => cell(result) ?? "")),
  };
}

/** What a self-test saw the device do where WGSL allows a choice. */
export function behaviourTable({ behaviour = [] }: Results): Table {
  return {
    columns: [{ title: "where WGSL allows a choice" }, { title: "this device's behaviour" }],
    rows: behaviour.map(({ name, value }) => [name, value]),
  };
}
