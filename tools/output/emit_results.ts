import { type Command, Option } from "commander";
import type { Results } from "../../bench/results/results.ts";
import { explanationParts } from "./explanation.ts";
import { LEGEND, shaded } from "./heatmap.ts";
import { behaviourTable, resultsTable, type View } from "./results_table.ts";
import {
  type Block,
  type Cell,
  escapeMarkdown,
  type Figure,
  type Table,
  toMarkdown,
} from "./table.ts";
import { printError } from "./terminal.ts";
import { textAround } from "./text_around.ts";
import { toText } from "./text_table.ts";

/** The flags that `addOutputFlags` adds. */
export interface OutputFlags extends View {
  json?: boolean;
  csv?: boolean;
  markdown?: boolean;
  /** A file that also gets the JSON, or `-` for stdout. */
  output?: string;
}

/** A table, perhaps with a title and a note, or a paragraph. */
export type Part = Table | Block | string;

/**
 * How a command shows a run: a table or parts that replace the usual table, or text that replaces
 * all the plain output.
 */
export type OwnView = Table | readonly Part[] | string;

/** Adds the flags that choose how results are written. */
export function addOutputFlags(
  command: Command,
  verbose = "add each kernel's launch shape and other details",
): Command {
  return command
    .option("-v, --verbose", verbose)
    .addOption(new Option("--json", "print one JSON document").conflicts(["csv", "markdown"]))
    .addOption(new Option("--csv", "print comma-separated values").conflicts("markdown"))
    .option("--markdown", "print a Markdown table")
    .option("-o, --output <file>", "also save the results there, as JSON; - is stdout")
    .hook("preAction", () => {
      const { output, list, listKernels } = command.opts();
      if (output === undefined || !(list || listKernels)) return;
      printError("warning: -o saves results, and this run has none; use > to save what it prints");
    });
}

function hasHeat(cell: Cell): cell is Figure {
  return typeof cell !== "string" && cell.heat !== undefined;
}

/** Parts for a terminal or as Markdown, with a legend if a heatmap is among them. */
export function renderParts(parts: readonly Part[], markdown = false): string {
  const [plain, draw] = markdown ? [escapeMarkdown, toMarkdown] : [String, toText];
  const isHeatmap = (part: Part): boolean =>
    typeof part !== "string" && part.rows.some((row) => row.some(hasHeat));
  return [...parts, ...parts.some(isHeatmap) ? [LEGEND] : []].map((part) => {
    if (typeof part === "string") return plain(part);
    if (part.columns.length === 0) return "";
    const { title = "", note = "", columns } = part as Partial<Block> & Table;
    const rows = part.rows.map((row) => row.map((cell) => hasHeat(cell) ? shaded(cell) : cell));
    return [plain(title), draw({ columns, rows }), plain(note)].filter(Boolean)
      .join(markdown ? "\n\n" : "\n");
  }).filter(Boolean).join("\n\n");
}

/** A run for a terminal, or as Markdown. */
export function renderRun(run: Results, flags: OutputFlags, own?: OwnView): string {
  if (typeof own === "string" && !flags.markdown) return own;
  const parts = own === undefined || typeof own === "string" ? resultsTable(run, flags) : own;
  const all = [parts, run.behaviour ? behaviourTable(run) : [], explanationParts(run)].flat();
  return textAround(run, renderParts(all, flags.markdown), flags.markdown);
}
