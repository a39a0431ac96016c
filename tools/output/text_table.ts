import stringWidth from "string-width";
import { cellText } from "./printable.ts";
import type { Figure, Table } from "./table.ts";
import { colour } from "./terminal.ts";

const GAP = "  ";

/** Latin letters and signs take one column each, and finding graphemes is slow. */
function widthOf(text: string): number {
  return /^[ -~µ×]*$/.test(text) ? text.length : stringWidth(text);
}

/** Aligned columns, for a terminal. cli-table3 takes time in the square of the rows. */
export function toText({ columns, rows }: Table): string {
  const head = columns.map(({ title }) => ({ text: title, style: "bold" as const }));
  const lines = [head, ...rows].map((row) =>
    row.map((cell) => {
      const { text: raw, style } = typeof cell === "string" ? { text: cell } as Figure : cell;
      const text = cellText(raw);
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
