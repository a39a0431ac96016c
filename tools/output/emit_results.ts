import { type Command, Option } from "commander";
import type { Results } from "../../bench/results/results.ts";
import { explanationParts } from "./explanation.ts";
import { renderFindings } from "./findings.ts";
import {
  behaviourTable,
  countsLine,
  deviceLine,
  resultsTable,
  type View,
} from "./results_table.ts";
import type { Table } from "./table.ts";
import { printError } from "./terminal.ts";
import { escapeMarkdown, type Part, renderParts } from "./text_table.ts";

/** The flags that `addOutputFlags` adds. */
export interface OutputFlags extends View {
  json?: boolean;
  csv?: boolean;
  /** A file that also gets the JSON, or `-` for stdout. */
  output?: string;
}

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

/** A run for a terminal, or as Markdown: the device, the tables, reasons, findings and counts. */
export function renderRun(run: Results, flags: OutputFlags, own?: OwnView): string {
  const { markdown } = flags;
  if (typeof own === "string" && !markdown) return own;
  const parts = own === undefined || typeof own === "string" ? resultsTable(run, flags) : own;
  const plain = markdown ? escapeMarkdown : String;
  const reasons = run.results.filter(({ reason }) => reason)
    .map(({ id, reason }) => `- ${plain(`${id}: ${reason}`).replaceAll("\n", "\n  ")}`);
  return [
    renderParts(
      [deviceLine(run), parts, behaviourTable(run), explanationParts(run)].flat(),
      markdown,
    ),
    reasons.join("\n"),
    ...renderFindings(run.results, markdown),
    countsLine(run),
  ].filter(Boolean).join("\n\n");
}
