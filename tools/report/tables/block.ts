import type { Result } from "../../../bench/harness/results.ts";
import { DRIFTED_ABOVE } from "../../../bench/harness/sampler.ts";
import type { Table } from "../../output/table.ts";
import { formatTime } from "../../output/units.ts";
import { isTimed } from "../../results/result_fields.ts";

/** A cell's text, and what a page may add to it. */
export interface Figure {
  /** All that a terminal shows, apart from the mark of the best. */
  text: string;
  /** The status, for a cell that shows one. */
  status?: Result["status"];
  /** Whether it is the best of its row or grid. */
  best?: boolean;
  /** The length of a bar under it, from 0 to 1. */
  bar?: number;
  /** Its speed as a share of the best, which shades a heatmap's cell. */
  heat?: number;
  /** A tooltip. */
  hint?: string;
}

/** A titled table, which reads the same in a terminal, in Markdown and on a page. */
export interface Block {
  /** Its heading. */
  title: string;
  /** A line about it. */
  note?: string;
  /** The column headings. */
  columns: Table["columns"];
  /** One cell for each column. */
  rows: (string | Figure)[][];
}

/** Explains `doubtMark`. */
export const DOUBT_KEY = "≈ marks a measurement that was noisy or drifted.";

/** Headings for columns of text, then for columns of numbers. */
export function columnsOf(text: string[], numbers: string[] = []): Block["columns"] {
  return [
    ...text.map((title) => ({ title })),
    ...numbers.map((title) => ({ title, numeric: true })),
  ];
}

/** The mark for a measurement that was noisy or drifted; otherwise nothing. */
export function doubtMark({ noisy, drift = 0 }: Result): string {
  return noisy || Math.abs(drift) > DRIFTED_ABOVE ? "≈" : "";
}

/** A result's verified time; otherwise its status. */
export function timeFigure(result: Result): Figure {
  if (!isTimed(result)) return { text: result.status, status: result.status, hint: result.reason };
  return { text: doubtMark(result) + formatTime(result.medianNs) };
}

/** A count with its noun, such as `1 case` or `2 cases`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The parts that are present, on one line. */
export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
