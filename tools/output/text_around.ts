import type { Results, Status } from "../../bench/results/results.ts";
import { formatNumber } from "../../bench/results/units.ts";
import { hasWarning, renderFindings } from "./findings.ts";
import { escapeMarkdown } from "./table.ts";

const STATUS_WORDS: Readonly<Record<Status, string>> = {
  pass: "passed",
  fail: "failed",
  bypassed: "bypassed",
  unchecked: "unchecked",
};

/** A line that names the device and its measured roofs. */
export function deviceLine({ device, roofs }: Results): string {
  const rate = (name: string, perSecond: number | undefined, unit: string): string =>
    perSecond ? `, ${name} ${formatNumber(perSecond / 1e9)} ${unit}` : "";
  return device.name + (device.software ? " (software renderer)" : "") +
    rate("copy", roofs?.copyBytesPerSecond, "GB/s") +
    rate("f32 multiply-add", roofs?.flopsPerSecond, "GFLOP/s") +
    rate("subgroup matrices", roofs?.matrixFlopsPerSecond, "GFLOP/s");
}

/** A line that counts each status. */
export function countsLine({ results, interrupted }: Results): string {
  const counts = Object.entries(STATUS_WORDS)
    .map(([status, word]) => ({ word, count: results.filter((it) => it.status === status).length }))
    .filter(({ count }, index) => count > 0 || index < 2)
    .map(({ count, word }) => `${count} ${word}`);
  const warned = results.filter(hasWarning).length;
  if (warned > 0) counts.push(`${warned} with warnings`);
  return counts.join(", ") + (interrupted ? " (interrupted)" : "");
}

/** A view of a run, between the device line and the reasons, findings and counts. */
export function textAround(run: Results, view: string, markdown = false): string {
  const plain = markdown ? escapeMarkdown : String;
  const reasons = run.results.filter(({ reason }) => reason)
    .map(({ id, reason }) => `- ${plain(`${id}: ${reason}`).replaceAll("\n", "\n  ")}`);
  const findings = renderFindings(run.results, markdown);
  return [plain(deviceLine(run)), view, reasons.join("\n"), ...findings, countsLine(run)]
    .filter(Boolean).join("\n\n");
}
