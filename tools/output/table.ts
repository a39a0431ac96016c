// Tables, which read the same in a terminal, in Markdown and on a page.

import type { Status } from "../../bench/results/results.ts";

/** A cell's text, and what a terminal or a page may add to it. */
export interface Figure {
  text: string;
  /** The status whose colour it takes. */
  status?: Status;
  /** Whether it has the colour of a warning instead. */
  isWarned?: boolean;
  /** Its place when a column of verdicts is sorted, the gravest first. */
  rank?: number;
  /** Whether it is the best of its row or heatmap. */
  best?: boolean;
  /** From 0 to 1: the length of a bar under it, or in a heatmap, its speed over the best. */
  share?: number;
  /** A tooltip. */
  hint?: string;
}

export type Cell = string | Figure;

export interface Table {
  title?: string;
  /** A line about it. */
  note?: string;
  /** Reasons to distrust it. */
  warnings?: readonly string[];
  isHeatmap?: boolean;
  /** The headings. Numeric columns are aligned right. */
  columns: readonly { title: string; numeric?: boolean }[];
  /** One cell for each column. */
  rows: readonly (readonly Cell[])[];
}

/** A row's cells by their headings. A value that is no cell leaves a gap. */
export type NamedCells = Record<string, Cell | 0 | false | undefined>;

export function figureOf(cell: Cell): Figure {
  return typeof cell === "string" ? { text: cell } : cell;
}

/** Headings for columns of text, then for columns of numbers. */
export function columnsOf(text: string[], numbers: string[] = []): Table["columns"] {
  return [
    ...text.map((title) => ({ title })),
    ...numbers.map((title) => ({ title, numeric: true })),
  ];
}

export function withoutEmptyColumns(table: Table): Table {
  const kept = table.columns.map((_, index) => table.rows.some((row) => row[index] !== ""));
  const keep = <T>(cells: readonly T[]): T[] => cells.filter((_, index) => kept[index]);
  return { ...table, columns: keep(table.columns), rows: table.rows.map(keep) };
}

/** A table of the columns that some row fills. Those not among `textColumns` hold numbers. */
export function tableOf(rows: readonly NamedCells[], textColumns: readonly string[]): Table {
  const titles = [...new Set(rows.flatMap(Object.keys))];
  return withoutEmptyColumns({
    columns: titles.map((title) => ({ title, numeric: !textColumns.includes(title) })),
    rows: rows.map((row) => titles.map((title) => row[title] || "")),
  });
}

/** The parts that are present, on one line. */
export function joined(...parts: (string | 0 | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
