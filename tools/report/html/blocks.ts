import type { Block, Cell, Figure } from "../../output/table.ts";
import { withoutEmptyColumns } from "../tables/block.ts";
import { box, type Content, element, Markup } from "./markup.ts";

/** A heatmap's shades: a cell takes the first whose share of the best speed it reaches. */
export const HEAT_STEPS: readonly number[] = [0.95, 0.8, 0.6, 0.4, 0.2, 0];

/** Blocks start folded when together they have more rows than this. */
const MOST_OPEN_ROWS = 40;

const WORD_BREAK = new Markup("<wbr>");

/** Text that may wrap after each slash and comma, as ids must on a phone. */
export function breakable(text: string): Content {
  return text.split(/(?<=[/,])(?! )/).map((part, index) => [index > 0 && WORD_BREAK, part]);
}

/** A number, with its spread set smaller. */
function measured(text: string): Content {
  return text.split(/( ±\S*)/).map((part, at) => at % 2 ? box("small", "", part) : part);
}

function cell(content: Cell, { title, numeric }: Block["columns"][number]): Markup {
  const { text, status, isWarned, rank, best, bar, heat, hint }: Figure =
    typeof content === "string" ? { text: content } : content;
  const classes = [
    numeric && "number",
    status,
    isWarned && "warned",
    best && "best",
    bar !== undefined && "bar",
    heat !== undefined && `heat${HEAT_STEPS.findIndex((step) => heat >= step)}`,
  ];
  return element("td", {
    class: classes.filter(Boolean).join(" "),
    style: bar !== undefined && `--bar:${Math.round(100 * bar)}%`,
    title: hint,
    "data-rank": rank,
    "data-label": title,
  }, text && box("span", "", numeric ? measured(text) : breakable(text)));
}

/**
 * A block's table, which can be sorted and searched. On a phone, one of three columns or more
 * gives each cell a line, unless it is a heatmap. A `plain` one does none of this.
 */
export function table(block: Block, { plain = false } = {}): Markup {
  const { title, columns, rows } = withoutEmptyColumns(block);
  const isHeatmap = rows.flat().some((it) => typeof it !== "string" && it.heat !== undefined);
  const head = columns.map(({ title, numeric }) =>
    element(
      "th",
      { scope: "col", class: numeric && "number" },
      plain || isHeatmap || rows.length < 2 ? title : box("button", "sort", title),
    )
  );
  const body = rows.map((row) =>
    box("tr", isHeatmap ? "" : "item", row.map((content, index) => cell(content, columns[index])))
  );
  const kind = isHeatmap ? "heatmap" : columns.length > 2 && !plain ? "stacks" : "";
  const grid = box(
    "table",
    kind,
    box("thead", "", box("tr", "", head)),
    element("tbody", { "data-clip": !isHeatmap && 12 }, body),
  );
  return element("div", { class: "scroll", role: "group", "aria-label": title }, grid);
}

function warningLines(warnings: Block["warnings"] = []): Content {
  return warnings.map((warning) => box("p", "warning", `Not comparable: ${warning}.`));
}

/** A titled box around some content. */
export function card(
  { title, note, warnings }: Pick<Block, "title" | "note" | "warnings">,
  ...content: Content[]
): Markup {
  const header = box("header", "", box("h3", "", breakable(title)), note && box("p", "note", note));
  return box("article", "card", header, warningLines(warnings), content);
}

/** A card for each block that has rows. */
export function tableCards(blocks: readonly Block[]): Markup[] {
  return blocks.filter(({ rows }) => rows.length > 0).map((block) => card(block, table(block)));
}

/** A block that unfolds from its title. */
export function fold(block: Block, open = false): Markup {
  const summary = [
    box("h3", "", breakable(block.title)),
    box("span", "note", block.note),
    block.warnings?.length ? box("span", "warned", " ⚠") : "",
  ];
  return element(
    "details",
    { class: "card", open },
    box("summary", "", summary),
    warningLines(block.warnings),
    table(block),
  );
}

/** Blocks that start open if they are short, and folded if they would bury the page. */
export function folds(blocks: readonly Block[]): Markup[] {
  const isShort = blocks.flatMap(({ rows }) => rows).length <= MOST_OPEN_ROWS;
  return blocks.map((block) => fold(block, isShort || blocks.length === 1));
}

/** A key to colours or marks. */
export function legend(items: readonly (readonly [className: string, label: string])[]): Markup {
  return box("ul", "legend", items.map(([name, label]) => box("li", "", box("i", name), label)));
}
