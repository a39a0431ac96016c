import {
  isRegression,
  type Row,
  type RunComparison,
  VERDICTS,
} from "../../bench/results/compare/compare_runs.ts";
import { trafficOf, type TrafficTotals } from "../../bench/results/compare/judge_counts.ts";
import { isTimed } from "../../bench/results/rates.ts";
import { type Result, SCHEMA } from "../../bench/results/results.ts";
import { formatCount, formatNumber, formatTime } from "../../bench/results/units.ts";
import { findingsOf, hasWarning, renderFindings, withWarning } from "../output/findings.ts";
import { deviceName } from "../output/results_table.ts";
import type { Cell, Figure, Table } from "../output/table.ts";
import { escapeMarkdown, toMarkdown, toText } from "../output/text_table.ts";

interface RowColumn {
  title: string;
  numeric?: boolean;
  cell(row: Row): Cell;
}

function timeCell(result?: Result): Cell {
  if (!result) return "";
  const text = isTimed(result) ? formatTime(result.medianNs) : result.status;
  return withWarning({ text }, result);
}

function countColumn(title: string, key: keyof TrafficTotals): RowColumn {
  const text = (result?: Result): string => {
    const traffic = result?.status === "fail" ? undefined : trafficOf(result);
    return traffic ? formatCount(traffic[key]) : result?.status ?? "none";
  };
  return { title, numeric: true, cell: ({ before, after }) => `${text(before)} → ${text(after)}` };
}

function ratioCell({ ratio }: Row): string {
  return ratio ? formatNumber(ratio) : "";
}

function pCell({ p }: Row): string {
  if (p === undefined) return "";
  return p < 0.001 ? "<0.001" : p.toFixed(3);
}

function verdictCell(row: Row): Figure {
  const text = row.reason ? `${row.verdict}: ${row.reason}` : row.verdict;
  if (isRegression(row)) return { text, status: "fail" };
  if (["faster", "less traffic", "fixed"].includes(row.verdict)) return { text, status: "pass" };
  return { text, isWarned: row.verdict === "inconclusive" };
}

function rowsTable({ variants, counts }: RunComparison, rows: Row[], compact = false): Table {
  const [first, second] = variants ?? ["old", "new"];
  const mark = ({ verdict }: Row): string => compact && verdict === "inconclusive" ? "≈ " : "";
  const columns: RowColumn[] = [
    ...rows[0]?.runtime ? [{ title: "runtime", cell: ({ runtime }: Row) => runtime! }] : [],
    { title: variants ? "case" : "id", cell: ({ id }) => id },
  ];
  const verdict = { title: "verdict", cell: verdictCell };
  if (counts) {
    columns.push(countColumn("sectors", "sectors"), countColumn("excess passes", "excessPasses"));
    columns.push(verdict);
  } else {
    columns.push(
      { title: first, numeric: true, cell: ({ before }) => timeCell(before) },
      { title: second, numeric: true, cell: ({ after }) => timeCell(after) },
      { title: `${second} / ${first}`, numeric: true, cell: (row) => mark(row) + ratioCell(row) },
      ...compact ? [] : [{ title: "p", numeric: true, cell: pCell }, verdict],
    );
  }
  return { columns, rows: rows.map((row) => columns.map(({ cell }) => cell(row))) };
}

/** A case that only one of two variants has is no news. A failure always is. */
function isUnpaired({ variants }: RunComparison, { verdict }: Row): boolean {
  return variants !== undefined && (verdict === "added" || verdict === "removed");
}

/** Two variants keep the order of their cases. Two runs put the most pressing first. */
function shownRows(comparison: RunComparison): Row[] {
  const rows = comparison.rows.filter((row) => !isUnpaired(comparison, row));
  const rank = ({ verdict }: Row): number => VERDICTS.indexOf(verdict);
  return comparison.variants ? rows : rows.sort((left, right) => rank(left) - rank(right));
}

/** The results that are being judged: the new ones, or both variants. An old finding is no news. */
function judgedResults(comparison: RunComparison): Result[] {
  return shownRows(comparison)
    .flatMap(({ before, after }) => [comparison.variants && before, after])
    .filter((result) => result !== undefined);
}

function summaryOf(comparison: RunComparison): string {
  const { rows, threshold, meanRatio } = comparison;
  const labels = rows.map((row) => isUnpaired(comparison, row) ? "unpaired" : row.verdict);
  const counts = [...VERDICTS, "unpaired"]
    .map((label) => ({ label, count: labels.filter((it) => it === label).length }))
    .filter(({ count }) => count > 0)
    .map(({ label, count }) => `${count} ${label}`);
  const warned = judgedResults(comparison).filter(hasWarning).length;
  if (warned > 0) counts.push(`${warned} with warnings`);
  const mean = meanRatio ? ` Geometric mean of the ratios: ${formatNumber(meanRatio)}.` : "";
  const percent = Number((100 * threshold).toPrecision(6));
  return `${counts.join(", ") || "No results"} (threshold ${percent}%).${mean}`;
}

/** The last line, if anything was left out. */
function gapsLines({ gaps, strict }: RunComparison): string[] {
  const consequence = strict ? "That fails --strict." : "--strict would fail.";
  return gaps.length > 0 ? [`Not compared: ${gaps.join("; ")}. ${consequence}`] : [];
}

function devicesLine({ devices }: RunComparison): string {
  return [...new Set(devices.map(deviceName))].join(" against ");
}

/** A table for a terminal. */
export function comparisonText(comparison: RunComparison): string {
  const table = toText(rowsTable(comparison, shownRows(comparison)));
  const ending = [summaryOf(comparison), ...gapsLines(comparison)].join("\n");
  const findings = renderFindings(judgedResults(comparison));
  return [devicesLine(comparison), table, ...findings, ending].join("\n\n");
}

function variantsMarkdown(comparison: RunComparison): string[] {
  const rows = shownRows(comparison);
  const hasDoubt = rows.some(({ verdict }) => verdict === "inconclusive");
  const key = hasDoubt ? " ≈ marks an inconclusive difference." : "";
  return [
    toMarkdown(rowsTable(comparison, rows, true)),
    `On ${escapeMarkdown(devicesLine(comparison))}: ${summaryOf(comparison)}${key}`,
  ];
}

function pullRequestMarkdown(comparison: RunComparison): string[] {
  const { changed, same } = Object.groupBy(
    shownRows(comparison),
    ({ verdict, after }) => verdict === "same" && !hasWarning(after!) ? "same" : "changed",
  );
  return [
    `**${summaryOf(comparison)}**`,
    `On ${escapeMarkdown(devicesLine(comparison))}.`,
    ...comparison.warnings.map((warning) => `> Warning: ${escapeMarkdown(warning)}.`),
    changed && toMarkdown(rowsTable(comparison, changed)),
    same && `<details><summary>${same.length} within the threshold</summary>\n\n` +
      `${toMarkdown(rowsTable(comparison, same))}\n\n</details>`,
  ].filter((part) => part !== undefined);
}

/** Markdown: for two runs, a pull request's comment; for two variants, a compact table. */
export function comparisonMarkdown(comparison: RunComparison): string {
  const body = (comparison.variants ? variantsMarkdown : pullRequestMarkdown)(comparison);
  const gaps = gapsLines(comparison).map((line) => `**${escapeMarkdown(line)}**`);
  return [...body, ...renderFindings(judgedResults(comparison), true), ...gaps].join("\n\n");
}

/** One JSON document. */
export function comparisonJson({ rows, ...header }: RunComparison): string {
  const side = (result?: Result): Partial<Result> | undefined =>
    result &&
    {
      status: result.status,
      medianNs: isTimed(result) ? result.medianNs : undefined,
      ...header.counts && trafficOf(result),
      findings: findingsOf(result).length > 0 ? findingsOf(result) : undefined,
    };
  const cases = rows.map(({ before, after, ...row }) => ({
    ...row,
    old: side(before),
    new: side(after),
  }));
  return JSON.stringify({ schema: SCHEMA, command: "compare", ...header, cases });
}
