import type { Finding, Result, Severity } from "./results.ts";

/** The gravest first. */
export const SEVERITIES: readonly Severity[] = ["error", "warning", "note"];

/** All that a reader must be told of a result: its findings and excused misses, the gravest first. */
export function findingsOf(
  { findings = [], excused = [] }: Pick<Result, "findings" | "excused">,
): Finding[] {
  const warnings = excused.map((message): Finding => (
    { kind: "excused", severity: "warning", message }
  ));
  const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
  return [...findings, ...warnings].sort((left, right) => rank(left) - rank(right));
}
