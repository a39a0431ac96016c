import type { Finding, Result } from "../../bench/results/results.ts";
import { isSpeedNote } from "../../bench/results/traffic.ts";
import { explainedResults } from "./explanation.ts";
import { printable } from "./printable.ts";
import type { Figure } from "./table.ts";

/** A longer line, as in a minified shader, is cut to this much around the caret. */
const MOST_SOURCE_CHARACTERS = 120;

function gravestFirst(left: Finding, right: Finding): number {
  const order = ["error", "warning", "note"];
  return order.indexOf(left.severity) - order.indexOf(right.severity);
}

/** All that a reader must be told of a result: its findings and excused misses, the gravest first. */
export function findingsOf({ findings = [], excused = [] }: Result): Finding[] {
  const warning = { kind: "excused", severity: "warning" } as const;
  return [...findings, ...excused.map((message) => ({ ...warning, message }))].sort(gravestFirst);
}

/** Where a finding lies, such as `k.wgsl:12:5`. */
export function placeText({ file, line, column }: Finding): string {
  return [file ?? (line && "line"), line, line && column].filter(Boolean).join(":");
}

/** A finding in one line, as compilers write them: `file:line:column: error: kind: message`. */
export function findingLine(finding: Finding): string {
  const { severity, kind, message } = finding;
  return [placeText(finding), severity, kind, message].filter(Boolean).join(": ");
}

/**
 * What is the same for one fault at every size, though the indices in its message are not. The
 * races on one line come from one missing barrier.
 */
export function faultKey({ severity, kind, file, line, column, message }: Finding): string {
  const detail = !line ? message.replace(/-?\d[\d.e+-]*/g, "") : kind === "race" ? "" : column;
  return JSON.stringify([severity, kind, file, line, detail]);
}

/** The findings of some results, the gravest first, with each fault told once. */
export function distinctFindings(results: readonly Result[]): Finding[] {
  const all = results.flatMap(findingsOf).sort(gravestFirst);
  return Array.from(Map.groupBy(all, faultKey).values(), ([first]) => first);
}

/** Whether a result that did not fail has a warning all the same. */
export function hasWarning(result: Result): boolean {
  return result.status !== "fail" && findingsOf(result).some((it) => it.severity !== "note");
}

/** A result's cell, with the mark of any warning. */
export function withWarning(figure: Figure, result: Result): Figure {
  return hasWarning(result) ? { ...figure, text: `${figure.text} ⚠`, isWarned: true } : figure;
}

/** Where an inspected program made the dispatch that has a finding. */
export function callerText({ caller, count = 1 }: Finding): string | undefined {
  return caller && `dispatched at ${caller}${count > 1 ? ` (${count} recorded calls)` : ""}`;
}

/** The source line of some findings, with a caret under each. */
function excerpt(alike: readonly Finding[]): string[] {
  const [{ source, line = 1, column = 1 }] = alike;
  if (source === undefined) return [];
  const isLong = source.length > MOST_SOURCE_CHARACTERS;
  const start = isLong ? Math.max(0, column - 1 - MOST_SOURCE_CHARACTERS / 2) : 0;
  const end = start + MOST_SOURCE_CHARACTERS;
  const shown = (end: number): string =>
    printable(source.slice(start, end).replace(/\r$/, "").replaceAll("\t", "  "));
  const carets = alike.flatMap(({ column = 0 }) => column > start && column <= end ? column : [])
    .map((column) => shown(column - 1).length).sort((left, right) => left - right)
    .reduce((text, at) => at < text.length ? text : `${text.padEnd(at)}^`, "");
  const gutter = " ".repeat(String(line).length);
  return [`  ${line} | ${shown(end)}`, ...carets ? [`  ${gutter} | ${carets}`] : []];
}

/** Lines for each distinct finding, the gravest first: its place, a caret, and who has it. */
export function describeFindings(results: readonly Result[], { withIds = true } = {}): string[] {
  // The notes on a kernel's small cases would bury those on the case that is explained.
  const explained = new Set(explainedResults(results));
  const all = results.flatMap((result) =>
    findingsOf(result).filter((it) => !isSpeedNote(it) || !result.counts || explained.has(result))
      .map((it) => ({ ...it, id: result.id }))
  );
  return Array.from(Map.groupBy(all.sort(gravestFirst), faultKey).values(), (alike) => {
    const others = new Set(alike.map(({ id }) => id)).size - 1;
    return [
      findingLine(alike[0]),
      ...excerpt(alike),
      alike[0].caller && `  ${callerText(alike[0])}`,
      withIds && `  in ${alike[0].id}${others > 0 ? ` and ${others} more` : ""}`,
    ].filter(Boolean).join("\n");
  });
}

/** Lines that Markdown shows as they are, in a fence longer than any that they hold. */
function toCodeBlock(text: string): string {
  const fence = (text.match(/`+/g) ?? []).reduce((it, run) => run >= it ? `${run}\`` : it, "```");
  return `${fence}text\n${text}\n${fence}`;
}

/** The findings, for a terminal or as Markdown. */
export function renderFindings(results: readonly Result[], markdown = false): string[] {
  return describeFindings(results).map((text) => markdown ? toCodeBlock(text) : text);
}
