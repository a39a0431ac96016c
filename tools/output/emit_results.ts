import { type Command, Option } from "commander";
import type { Result, Results, Status } from "../../bench/harness/results.ts";
import { EXIT } from "../exit_status.ts";
import { replaceFile } from "../files.ts";
import { behaviourTable, ratesOf, resultsTable, type View } from "./results_table.ts";
import { escapeMarkdown, printable, type Table, toCsv, toMarkdown, toText } from "./table.ts";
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

type Fields = Readonly<Record<string, (result: Result) => string | number | undefined>>;

/** The CSV columns that only one command's results fill. */
const COMMAND_FIELDS: Readonly<Record<string, Fields>> = {
  peaks: {
    rate: ({ rate }) => rate?.value,
    unit: ({ rate }) => rate?.unit,
    workingSetBytes: ({ workingSetBytes }) => workingSetBytes,
  },
  selftest: {
    group: ({ group }) => group,
    check: ({ check }) => check,
    route: ({ route }) => route,
  },
};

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
    .option("-o, --output <file>", "also save the results there, as JSON");
}

/** A line that names the device and its measured roofs. */
export function deviceLine({ device, roofs }: Results): string {
  const kind = device.software ? " (software renderer)" : "";
  const roof = roofs ? `, copy ${formatNumber(roofs.copyBytesPerSecond / 1e9)} GB/s` : "";
  const flops = roofs?.flopsPerSecond;
  const arithmetic = flops ? `, f32 multiply-add ${formatNumber(flops / 1e9)} GFLOP/s` : "";
  return `${device.name}${kind}${roof}${arithmetic}`;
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
  const derived = ["gbPerSecond", "gflopPerSecond", "copyShare", "bound", "roofShare"] as const;
  const own = Object.entries(COMMAND_FIELDS[run.command ?? ""] ?? {});
  const rows = run.results.map((result) => {
    const rates = ratesOf(result, run, view);
    return [
      ...stored.map((field) => result[field]),
      ...derived.map((field) => rates[field]),
      ...own.map(([, of]) => of(result)),
    ];
  });
  return toCsv([[...stored, ...derived, ...own.map(([field]) => field)], ...rows]);
}

function render(run: Results, flags: OutputFlags, table?: Table): string {
  if (flags.json) return toJson(run);
  if (flags.csv) return csvOf(run, flags);
  const [plain, draw] = flags.markdown ? [escapeMarkdown, toMarkdown] : [printable, toText];
  const reasons = run.results
    .filter(({ reason }) => reason)
    .map(({ id, reason }) => `- ${plain(`${id}: ${reason}`)}`);
  return [
    plain(deviceLine(run)),
    draw(table ?? resultsTable(run, flags)),
    run.behaviour && draw(behaviourTable(run)),
    reasons.join("\n"),
    countsLine(run),
  ]
    .filter(Boolean).join("\n\n");
}

/**
 * Prints a run, saves it if asked, and sets the exit status. `own` is a table that replaces the
 * usual one, or text that replaces all the plain output.
 */
export async function emitResults(
  run: Results,
  flags: OutputFlags,
  own?: Table | string,
): Promise<void> {
  if (run.results.some(({ status }) => status === "fail")) Deno.exitCode = EXIT.wrong;
  else if (run.interrupted) Deno.exitCode = EXIT.interrupted;
  try {
    if (typeof own !== "string") print(render(run, flags, own));
    else print(flags.json || flags.csv || flags.markdown ? render(run, flags) : own);
  } finally {
    if (flags.output) await replaceFile(flags.output, `${toJson(run)}\n`);
  }
}
