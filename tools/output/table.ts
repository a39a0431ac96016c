import { cellText } from "./printable.ts";
import type { Status } from "../../bench/results/results.ts";

/** A cell's text, and what a terminal or a page may add to it. */
export interface Figure {
  text: string;
  /** Its colour in a terminal. */
  style?: "green" | "cyan" | "yellow" | "red";
  /** The status, for a cell that shows one. */
  status?: Status;
  /** Whether its result has a warning. */
  isWarned?: boolean;
  /** Its place when a column of verdicts is sorted, the gravest first. */
  rank?: number;
  /** Whether it is the best of its row or grid. */
  best?: boolean;
  /** The length of a bar under it, from 0 to 1. */
  bar?: number;
  /** Its speed as a share of the best, which shades a heatmap's cell. */
  heat?: number;
  /** A tooltip. */
  hint?: string;
}

/** Plain text, or a figure. */
export type Cell = string | Figure;

/** Rows of cells under headings, which read the same in a terminal, in Markdown and on a page. */
export interface Table {
  /** The headings. Numeric columns are aligned right. */
  columns: readonly { title: string; numeric?: boolean }[];
  /** One cell for each column. */
  rows: readonly (readonly Cell[])[];
}

/** A table under a heading. */
export interface Block extends Table {
  title: string;
  /** A line about it. */
  note?: string;
  /** Reasons to distrust it. */
  warnings?: readonly string[];
}

/** Text that Markdown shows as it is. */
export function escapeMarkdown(text: string): string {
  return cellText(text).replace(/[\\`*_[\]<>|~&!#@$]|:(?=\/\/)/g, "\\$&");
}

/** Lines that Markdown shows as they are, in a fence longer than any that they hold. */
export function toCodeBlock(text: string): string {
  const fence = (text.match(/`+/g) ?? []).reduce((it, run) => run >= it ? `${run}\`` : it, "```");
  return `${fence}text\n${text}\n${fence}`;
}

/** A GitHub-flavoured Markdown table. */
export function toMarkdown({ columns, rows }: Table): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [
    line(columns.map(({ title }) => escapeMarkdown(title))),
    line(columns.map(({ numeric }) => numeric ? "--:" : "---")),
    ...rows.map((row) =>
      line(row.map((cell) => escapeMarkdown(typeof cell === "string" ? cell : cell.text)))
    ),
  ].join("\n");
}

/** RFC 4180 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function toCsv(
  records: readonly (readonly (string | number | boolean | undefined)[])[],
): string {
  const field = (value: string | number | boolean | undefined): string => {
    if (typeof value !== "string") return String(value ?? "");
    const inert = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  return records.map((record) => record.map(field).join(",")).join("\n");
}
