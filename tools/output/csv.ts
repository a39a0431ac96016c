import { measuredNoise } from "../../bench/results/ranking.ts";
import { ratesOf } from "../../bench/results/rates.ts";
import type { Results } from "../../bench/results/results.ts";
import { describeFindings } from "./findings.ts";
import { coverageNote, type View } from "./results_table.ts";

const HEADER = "id,status,medianNs,minNs,noise,noisy,drift,timer,cache,bytes,flops,endToEndNs," +
  "kernel,reason,gbPerSecond,gflopPerSecond,copyShare,bound,roofShare";

/** The columns that only one command's results fill. */
const COMMAND_COLUMNS = new Map<string | undefined, string[]>([
  ["peaks", ["rate", "unit", "workingSetBytes"]],
  ["selftest", ["group", "check", "route"]],
]);

/** RFC 4180 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function toCsv(records: readonly (readonly unknown[])[]): string {
  const field = (value: unknown): string => {
    if (typeof value !== "string") return String(value ?? "");
    const inert = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  return records.map((record) => record.map(field).join(",")).join("\n");
}

/** A row for each result. The columns that not every run has come last, and only where filled. */
export function csvOf(runs: readonly Results[], view: View, withRuntime = false): string {
  const rows = runs.flatMap((run) =>
    run.results.map((result): Record<string, unknown> => ({
      ...result,
      ...ratesOf(result, run, view),
      ...measuredNoise(result) === undefined && { noise: undefined, noisy: undefined },
      rate: result.rate?.value,
      unit: result.rate?.unit,
      sanitized: result.sanitized && coverageNote(result.sanitized),
      findings: describeFindings([result], { withIds: false }).join("\n"),
      runtime: withRuntime ? run.device.runtime : undefined,
    }))
  );
  const names = [
    ...HEADER.split(","),
    ...COMMAND_COLUMNS.get(runs[0].command) ?? [],
    ...["sanitized", "findings", "runtime"].filter((name) => rows.some((row) => row[name])),
  ];
  return toCsv([names, ...rows.map((row) => names.map((name) => row[name]))]);
}
