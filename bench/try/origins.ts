import type { Outcome } from "../harness/runner.ts";
import type { BuiltPass } from "./builder.ts";

/** An outcome whose findings and trace point into the author's files, not their expansion. */
export function inAuthorsFiles(outcome: Outcome, passes: readonly BuiltPass[]): Outcome {
  const sourceOf = (label?: string): BuiltPass["entry"]["source"] | undefined =>
    passes.find(({ pass }) => pass.label === label)?.entry.source;
  const findings = outcome.findings?.map((finding) => {
    const source = sourceOf(finding.file);
    if (!source || !finding.line) return finding;
    const origin = source.locate(finding.line, finding.column ?? 1);
    const message = finding.message.replace(/\bline (\d+)/g, (_, at) => {
      const { file, line } = source.locate(Number(at), 1);
      return file === origin.file ? `line ${line}` : `line ${line} of ${file}`;
    });
    return { ...finding, ...origin, message };
  });
  const trace = outcome.trace?.map((step) => {
    const { file, line, source } = sourceOf(step.file)!.locate(step.line, 1);
    return { ...step, file, line, source };
  });
  return { ...outcome, findings, trace };
}
