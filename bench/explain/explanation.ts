import type { Dispatch, SanitizerResult } from "../../wgsl/mod.ts";
import type { Place } from "../../wgsl/read/syntax/error.ts";
import type { Finding, Result } from "../results/results.ts";

/** A place in a dispatch's shader, as a finding gives it. */
export function placed(
  { shader }: Dispatch,
  { line, column }: Place,
): Required<Pick<Finding, "file" | "line" | "column" | "source">> {
  const source = shader.code.split("\n", line)[line - 1] ?? "";
  return { file: shader.label, line, column, source };
}

/** The sanitizer's findings, each with its file and its line's text. */
export function placedFindings(run: SanitizerResult, dispatches: readonly Dispatch[]): Finding[] {
  return run.findings.map(({ kind, severity, message, dispatch, ...place }) => (
    { kind, severity, message, ...placed(dispatches[dispatch], place) }
  ));
}

/** What a run of the sanitizer counted, as a result holds it. It is empty if nothing was counted. */
export function explanationOf(
  { accesses, counts }: SanitizerResult,
  dispatches: readonly Dispatch[],
): Pick<Result, "accesses" | "counts"> {
  if (!accesses) return {};
  return {
    accesses: accesses.map(({ dispatch, ...it }) => ({
      ...it,
      ...placed(dispatches[dispatch], it),
    })),
    counts,
  };
}
