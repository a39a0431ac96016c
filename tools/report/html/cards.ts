// Tables as HTML, and the cards that hold them.

import { formatPercent } from "../../../bench/results/units.ts";
import { type Cell, figureOf, type Table } from "../../output/table.ts";
import { type Content, Markup, tag } from "./markup.ts";

/** A heatmap's shades: a cell takes the first whose share of the best speed it reaches. */
export const SHADES = [0.95, 0.8, 0.6, 0.4, 0.2, 0].map((least, index) => ({
  least,
  label: least > 0 ? `≥ ${formatPercent(least)}` : "less",
  style: `background:var(--heat${index})${index < 2 ? ";color:var(--card)" : ""}`,
}));

/** Tables start folded when together they have more rows than this. */
const MOST_OPEN_ROWS = 40;

/** Text that may wrap after each slash and comma, as ids must on a phone. */
export function breakable(text = ""): Content {
  return text.split(/(?<=[/,])(?! )/).map((part, at) => [at > 0 && new Markup("<wbr>"), part]);
}

/** A number, with its spread set smaller. */
function measured(text: string): Content {
  return text.split(/( ±\S*)/).map((part, at) => at % 2 ? tag("small", part) : part);
}

/** The style that gives a bar its length. */
export function barStyle(share: number): string {
  return `--bar:${formatPercent(share)}`;
}

function cellMarkup(cell: Cell, at: number, { columns, isHeatmap }: Table): Markup {
  const { text, status, isWarned, rank, best, share, hint } = figureOf(cell);
  const { title, numeric } = columns[at];
  const hasBar = share !== undefined && !isHeatmap;
  const classes = [
    numeric && "number",
    status,
    isWarned && "warned",
    best && "best",
    hasBar && "bar",
  ];
  return tag("td", {
    class: classes.filter(Boolean).join(" "),
    style: hasBar ? barStyle(share) : SHADES.find(({ least }) => (share ?? -1) >= least)?.style,
    title: hint,
    "data-rank": rank,
    "data-label": title,
  }, text && tag("span", numeric ? measured(text) : breakable(text)));
}

/**
 * A table that can be sorted and searched. On a phone, one of three columns or more gives each
 * cell a line. A heatmap does none of this, and nor does a `plain` table.
 */
export function tableMarkup(table: Table, { plain = table.isHeatmap } = {}): Markup {
  const { title, columns, rows, isHeatmap } = table;
  const head = columns.map(({ title, numeric }) => {
    const label = plain || rows.length < 2 ? title : tag("button.sort", title);
    return tag(numeric ? "th.number" : "th", { scope: "col" }, label);
  });
  const body = rows.map((row) =>
    tag(plain ? "tr" : "tr.item", row.map((cell, at) => cellMarkup(cell, at, table)))
  );
  const kind = isHeatmap ? "heatmap" : !plain && columns.length > 2 && "stacks";
  const parts = [tag("thead", tag("tr", head)), tag("tbody", { "data-clip": !plain && 12 }, body)];
  const scroller = { role: "group", "aria-label": title };
  return tag("div.scroll", scroller, tag("table", { class: kind }, parts));
}

type Heading = Pick<Table, "title" | "note" | "warnings">;

function warningLines({ warnings = [] }: Heading): Content {
  return warnings.map((warning) => tag("p.warning", `Not comparable: ${warning}.`));
}

/** A titled box around some content. `tone` is a class that colours its edge. */
export function card(heading: Heading & { tone?: string }, ...content: Content[]): Markup {
  const { title, note, tone = "" } = heading;
  const header = tag("header", tag("h3", breakable(title)), note && tag("p.note", note));
  return tag(`article.card.${tone}`, header, warningLines(heading), content);
}

/** A card for each table that has rows. */
export function tableCards(tables: readonly Table[]): Markup[] {
  return tables.filter(({ rows }) => rows.length > 0).map((it) => card(it, tableMarkup(it)));
}

/** A table that unfolds from its title. */
export function fold(table: Table, open = false): Markup {
  const { title, note, warnings = [] } = table;
  const mark = warnings.length > 0 && tag("span.warned", " ⚠");
  const summary = tag("summary", tag("h3", breakable(title)), tag("span.note", note), mark);
  return tag("details.card", { open }, summary, warningLines(table), tableMarkup(table));
}

/** The tables that have rows: open if they are short, and folded if they would bury the page. */
export function folds(tables: readonly Table[]): Markup[] {
  const shown = tables.filter(({ rows }) => rows.length > 0);
  const isShort = shown.flatMap(({ rows }) => rows).length <= MOST_OPEN_ROWS;
  return shown.map((table) => fold(table, isShort || shown.length === 1));
}

/** A mark's meaning, with the class and the style that draw it. */
export type LegendItem = { label: string; class?: string; style?: string };

export function legend(items: readonly LegendItem[]): Markup {
  const mark = (item: LegendItem): Markup => tag("i", { class: item.class, style: item.style });
  return tag("ul.row.legend", items.map((item) => tag("li", mark(item), item.label)));
}
