import TextTable from "cli-table3";
import { colour } from "./terminal.ts";

/** A cell: text, or text with a colour for terminals. */
export type Cell = string | { text: string; style: Parameters<typeof colour>[0] };

/** Rows of cells under headings. */
export interface Table {
  /** The headings. Numeric columns are aligned right. */
  columns: readonly { title: string; numeric?: boolean }[];
  /** One cell for each column. */
  rows: readonly (readonly Cell[])[];
}

const BORDERS = ["top", "bottom"].flatMap((
  edge,
) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`])
  .concat("left", "left-mid", "mid", "mid-mid", "right", "right-mid", "middle");

/** Text with its control characters spelled out, so that it cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

function textOf(cell: Cell): string {
  return printable(typeof cell === "string" ? cell : cell.text);
}

/** Aligned columns, for a terminal. */
export function toText({ columns, rows }: Table): string {
  const table = new TextTable({
    head: columns.map(({ title }) => colour("bold", printable(title))),
    colAligns: columns.map(({ numeric }) => numeric ? "right" : "left"),
    chars: Object.fromEntries(BORDERS.map((border) => [border, ""])),
    style: { head: [], border: [], "padding-left": 0, "padding-right": 2 },
  });
  for (const row of rows) {
    table.push(
      row.map((cell) => typeof cell === "string" ? textOf(cell) : colour(cell.style, textOf(cell))),
    );
  }
  return table.toString().replace(/ +$/gm, "");
}

/** Text that Markdown shows as it is. */
export function escapeMarkdown(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>|~&!#@$]|:(?=\/\/)/g, "\\$&");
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
