import { isTimed } from "../../../bench/results/rates.ts";
import type { Result, Results } from "../../../bench/results/results.ts";
import { DRIFTED_ABOVE, noiseOf } from "../../../bench/results/statistics.ts";
import { formatPercent, formatTime } from "../../../bench/results/units.ts";
import type { Block, Figure } from "../../output/table.ts";
import { hasWarning, withWarning } from "../../output/findings.ts";
import { countsLine } from "../../output/text_around.ts";
import { causeOf } from "../problems.ts";

export const DOUBT_KEY =
  "≈ marks a measurement that was noisy or drifted, and ⚠ a result with a warning.";

/** Headings for columns of text, then for columns of numbers. */
export function columnsOf(text: string[], numbers: string[] = []): Block["columns"] {
  return [
    ...text.map((title) => ({ title })),
    ...numbers.map((title) => ({ title, numeric: true })),
  ];
}

/** A block without the columns that no row fills. */
export function withoutEmptyColumns(block: Block): Block {
  const kept = block.columns.map((_, index) => block.rows.some((row) => row[index] !== ""));
  const keep = <T>(cells: readonly T[]): T[] => cells.filter((_, index) => kept[index]);
  return { ...block, columns: keep(block.columns), rows: block.rows.map(keep) };
}

/** The mark for a measurement that was noisy or drifted; otherwise nothing. */
export function doubtMark({ noisy, drift = 0 }: Result): string {
  return noisy || Math.abs(drift) > DRIFTED_ABOVE ? "≈" : "";
}

/** The samples' spread, such as `±0.4%`; nothing for a single sample. */
export function spreadOf({ noise, samplesNs = [] }: Result): string {
  const spread = noise ?? (samplesNs.length > 1 ? noiseOf(samplesNs) : NaN);
  if (samplesNs.length === 1 || !Number.isFinite(spread)) return "";
  return `±${formatPercent(spread, spread < 0.0995 ? 1 : 0)}`;
}

/** A result's status, with a failure named by its cause. */
export function statusFigure(result: Result): Figure {
  const { status, reason } = result;
  const text = status === "fail" ? causeOf(result) : status;
  const rank = ["fail", "warning", "unchecked", "bypassed", "pass"]
    .indexOf(hasWarning(result) ? "warning" : status);
  return withWarning({ text, status, rank, hint: reason }, result);
}

/** A run's counts, with the causes of its failures: a bare "failed" reads as a faulty card. */
export function countsByCause(run: Results): string {
  const causes = Array.from(
    Map.groupBy(run.results.filter(({ status }) => status === "fail"), causeOf),
    ([cause, { length }]) => `${cause}: ${length}`,
  );
  return countsLine(run).replace(
    "failed",
    causes.length > 0 ? `failed (${causes.join(", ")})` : "$&",
  );
}

/** A result's verified time with its spread; otherwise its status. */
export function timeFigure(result: Result): Figure {
  if (!isTimed(result)) return statusFigure(result);
  const text = `${doubtMark(result)}${formatTime(result.medianNs)} ${spreadOf(result)}`.trim();
  return withWarning({ text }, result);
}

/** A share of a roof, over a bar of that length. */
export function shareFigure(share?: number): Figure | "" {
  if (share === undefined) return "";
  return { text: formatPercent(share, share < 0.0995 ? 1 : 0), bar: Math.min(share, 1) };
}

/** A count with its noun, such as `1 case` or `2 cases`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The parts that are present, on one line. */
export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
