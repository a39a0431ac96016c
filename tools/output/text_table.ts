// Tables and paragraphs, for a terminal or as Markdown.

import stringWidth from "string-width";
import { printable } from "./printable.ts";
import { type Cell, figureOf, type Table } from "./table.ts";
import { colour, type Style } from "./terminal.ts";

const GAP = "  ";

const STATUS_STYLES = {
  pass: "green",
  fail: "red",
  bypassed: "yellow",
  unchecked: "yellow",
} as const;

/** A heatmap's shades, by the time over the least. They carry the picture where there is no colour. */
const SHADES = [
  { upTo: 1.05, shade: "█", style: "green" },
  { upTo: 1.25, shade: "▓", style: "cyan" },
  { upTo: 2, shade: "▒", style: "yellow" },
  { upTo: Infinity, shade: "░", style: "red" },
] as const;

const LEGEND = "* best   █ within 5%   ▓ within 25%   ▒ within 2×   ░ slower   ? noisy";

/** A table or a paragraph. */
export type Part = Table | string;

function oneLine(text: string): string {
  return printable(text).replace(/\s*[\t\n]\s*/g, " ");
}

/** Text that Markdown shows as it is. */
export function escapeMarkdown(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>|~&!#@$]|:(?=\/\/)/g, "\\$&");
}

/** A cell's text with its marks, and its colour. */
function marked(cell: Cell, { isHeatmap }: Table): { text: string; style?: Style } {
  const { text, status, isWarned, best, share } = figureOf(cell);
  if (isHeatmap && share !== undefined) {
    const { shade, style } = SHADES.find(({ upTo }) => 1 / share <= upTo)!;
    return { text: `${best ? "*" : ""}${text} ${shade}`, style };
  }
  if (best) return { text: `▸ ${text}`, style: "green" };
  return { text, style: isWarned ? "yellow" : status && STATUS_STYLES[status] };
}

/** Latin letters and signs take one column each, and finding graphemes is slow. */
function widthOf(text: string): number {
  return /^[ -~µ×]*$/.test(text) ? text.length : stringWidth(text);
}

/** Aligned columns, for a terminal. cli-table3 takes time in the square of the rows. */
export function toText(table: Table): string {
  const { columns, rows } = table;
  const head = columns.map(({ title }) => ({ text: title, style: "bold" as const }));
  const lines = [head, ...rows.map((row) => row.map((cell) => marked(cell, table)))].map((row) =>
    row.map(({ text: raw, style }) => {
      const text = oneLine(raw);
      return { shown: style && text ? colour(style, text) : text, width: widthOf(text) };
    })
  );
  const widths = columns.map((_, at) =>
    lines.reduce((most, line) => Math.max(most, line[at]?.width ?? 0), 0)
  );
  return lines.map((line) =>
    line.map(({ shown, width }, at) => {
      if (columns[at].numeric) return " ".repeat(widths[at] - width) + shown;
      return at === columns.length - 1 ? shown : shown + " ".repeat(widths[at] - width);
    }).join(GAP).trimEnd()
  ).join("\n");
}

/** A GitHub-flavoured Markdown table. */
export function toMarkdown(table: Table): string {
  return [
    table.columns.map(({ title }) => escapeMarkdown(title)),
    table.columns.map(({ numeric }) => numeric ? "--:" : "---"),
    ...table.rows.map((row) => row.map((cell) => escapeMarkdown(marked(cell, table).text))),
  ].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Parts in order, without the empty ones, and with a legend if a heatmap has shades. */
export function renderParts(parts: readonly Part[], markdown = false): string {
  const [plain, draw] = markdown ? [escapeMarkdown, toMarkdown] : [String, toText];
  const hasShades = parts.some((part) => typeof part !== "string" && part.isHeatmap);
  return [...parts, hasShades ? LEGEND : ""].map((part) => {
    if (typeof part === "string") return plain(part);
    if (part.rows.length === 0) return "";
    const { title, note = "", warnings = [] } = part;
    return [
      title && (markdown ? `### ${plain(title)}` : title),
      draw(part),
      plain(note),
      ...warnings.map((warning) => plain(`Warning: ${warning}.`)),
    ].filter(Boolean).join(markdown ? "\n\n" : "\n");
  }).filter(Boolean).join("\n\n");
}
