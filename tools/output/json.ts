import { type Result, type Results, SCHEMA } from "../../bench/results/results.ts";

/** The file is written again after each result. */
const lines = new WeakMap<Result, string>();

function runJson({ results, ...header }: Results): string {
  const listed = results.map((it) => lines.getOrInsertComputed(it, () => JSON.stringify(it)));
  return `${JSON.stringify(header).slice(0, -1)},"results":[\n${listed.join(",\n")}\n]}`;
}

/** The text of a saved file, with a line for each result. */
export function jsonOf(saved: Results | readonly Results[]): string {
  if ("results" in saved) return `${runJson(saved)}\n`;
  return `{"schema":${SCHEMA},"runs":[\n${saved.map(runJson).join(",\n")}\n]}\n`;
}
