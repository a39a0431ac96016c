import { type Command, Option } from "commander";
import type { Results, Status } from "../../bench/harness/results.ts";
import { EXIT } from "../exit_status.ts";
import { replaceFile } from "../files.ts";
import { ratesOf, resultsTable, type View } from "./results_table.ts";
import { escapeMarkdown, printable, toCsv, toMarkdown, toText } from "./table.ts";
import { print } from "./terminal.ts";
import { formatNumber } from "./units.ts";

/** The flags that `addOutputFlags` adds. */
export interface OutputFlags extends View {
  /** One JSON document. */
  json?: boolean;
  /** Comma-separated values. */
  csv?: boolean;
  /** A Markdown table. */
  markdown?: boolean;
  /** A file that also gets the JSON. */
  output?: string;
}

const STATUS_WORDS: Readonly<Record<Status, string>> = {
  pass: "passed",
  fail: "failed",
  bypassed: "bypassed",
  unchecked: "unchecked",
};

/** Adds the flags that choose how results are written. */
export function addOutputFlags(command: Command): Command {
  return command
    .option("-v, --verbose", "add each kernel's launch shape and other details")
    .addOption(new Option("--json", "print one JSON document").conflicts(["csv", "markdown"]))
    .addOption(new Option("--csv", "print comma-separated values").conflicts("markdown"))
    .option("--markdown", "print a Markdown table")
    .option("-o, --output <file>", "also save the results there, as JSON");
}

/** A line that names the device and its measured roof. */
export function deviceLine({ device, roofs }: Results): string {
  const kind = device.software ? " (software renderer)" : "";
  const roof = roofs ? `, copy ${formatNumber(roofs.copyBytesPerSecond / 1e9)} GB/s` : "";
  return `${device.name}${kind}${roof}`;
}

/** A line that counts each status. */
export function countsLine({ results, interrupted }: Results): string {
  const counts = Object.entries(STATUS_WORDS)
    .map(([status, word]) => ({ word, count: results.filter((it) => it.status === status).length }))
    .filter(({ count }, index) => count > 0 || index < 2)
    .map(({ count, word }) => `${count} ${word}`);
  return counts.join(", ") + (interrupted ? " (interrupted)" : "");
}

/** Results as JSON, one line for each. */
export function toJson({ results, ...header }: Results): string {
  const lines = results.map((result) => JSON.stringify(result)).join(",\n");
  return `${JSON.stringify(header).slice(0, -1)},"results":[\n${lines}\n]}`;
}

function csvOf(run: Results, view: View): string {
  const stored = [
    "id",
    "status",
    "medianNs",
    "minNs",
    "noise",
    "noisy",
    "drift",
    "timer",
    "cache",
    "bytes",
    "flops",
    "endToEndNs",
    "kernel",
    "reason",
  ] as const;
  const derived = ["gbPerSecond", "gflopPerSecond", "copyShare"] as const;
  const rows = run.results.map((result) => {
    const rates = ratesOf(result, run, view);
    return [...stored.map((field) => result[field]), ...derived.map((field) => rates[field])];
  });
  return toCsv([[...stored, ...derived], ...rows]);
}

function render(run: Results, flags: OutputFlags): string {
  if (flags.json) return toJson(run);
  if (flags.csv) return csvOf(run, flags);
  const [plain, draw] = flags.markdown ? [escapeMarkdown, toMarkdown] : [printable, toText];
  const reasons = run.results
    .filter(({ reason }) => reason)
    .map(({ id, reason }) => `- ${plain(`${id}: ${reason}`)}`);
  return [
    plain(deviceLine(run)),
    draw(resultsTable(run, flags)),
    reasons.join("\n"),
    countsLine(run),
  ]
    .filter(Boolean).join("\n\n");
}

/** Prints a run, saves it if asked, and sets the exit status. `text` replaces the plain table. */
export async function emitResults(run: Results, flags: OutputFlags, text?: string): Promise<void> {
  if (run.results.some(({ status }) => status === "fail")) Deno.exitCode = EXIT.wrong;
  else if (run.interrupted) Deno.exitCode = EXIT.interrupted;
  try {
    print(
      flags.json || flags.csv || flags.markdown ? render(run, flags) : text ?? render(run, flags),
    );
  } finally {
    if (flags.output) await replaceFile(flags.output, `${toJson(run)}\n`);
  }
}
