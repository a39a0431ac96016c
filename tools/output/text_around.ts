import type { Results } from "../../bench/harness/results.ts";
import { countsLine, deviceLine } from "./emit_results.ts";
import { printable } from "./table.ts";

/** A command's own view of a run, between the usual device line and the reasons and counts. */
export function textAround(run: Results, view: string): string {
  const reasons = run.results.filter(({ reason }) => reason)
    .map(({ id, reason }) => `- ${printable(`${id}: ${reason}`)}`);
  return [printable(deviceLine(run)), view, reasons.join("\n"), countsLine(run)]
    .filter(Boolean).join("\n\n");
}
