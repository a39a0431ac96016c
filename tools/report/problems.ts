import type { Finding, Result } from "../../bench/results/results.ts";
import { distinctFindings, faultKey, hasWarning } from "../output/findings.ts";
import { originOf, type Report } from "./model.ts";

/** Why a result is listed, the gravest first: a heading, and what a reader should make of it. */
const CAUSES = {
  "wrong result": {
    title: "Wrong results",
    about: "The output differs from the reference, or from one launch to the next.",
  },
  "unsafe": {
    title: "Faults in shaders",
    about: "Found by the sanitizer. Even where the output is right, it may be wrong elsewhere.",
  },
  "does not compile": {
    title: "Shaders that do not compile",
    about: "These never ran, so they say nothing of the device.",
  },
  "compiler fault": {
    title: "Faults of the shader compiler",
    about: "The runtime or the driver translates these shaders wrongly. The card is not at fault.",
  },
  "lost device": { title: "Lost devices", about: "The device went away before it gave an answer." },
  "not verified": { title: "Not verified", about: "--strict fails what could not be checked." },
  "warning": { title: "Warnings", about: "These did not fail, but --strict would fail them." },
  "note": { title: "Notes", about: "These never fail a result." },
};

type Cause = keyof typeof CAUSES;

/** The results of one run that went wrong in one way. */
export interface ReportedProblem {
  /** If they did not fail, the gravest kind of finding that they have. */
  cause: Cause;
  ids: string[];
  origin: string;
  /** Absent where a finding says the same. */
  reason?: string;
  findings: readonly Finding[];
}

/** Why a result failed. */
export function causeOf({ reason = "", findings = [] }: Result): Cause {
  const errors = findings.filter(({ severity }) => severity === "error");
  const isCompilers = ({ kind }: Finding): boolean => kind === "compiler-fault";
  if (findings.some(isCompilers) && errors.every(isCompilers)) return "compiler fault";
  if (/^--strict\b|\b(under|with|fails) --strict\b/.test(reason) && errors.length === 0) {
    return "not verified";
  }
  if (/\bdevice was lost\b/.test(reason)) return "lost device";
  if (/\bwhile compiling |\bdoes not compile\b/.test(reason)) return "does not compile";
  // These two are wrong answers, though on unusual inputs.
  const isUnsafe = errors.some(({ kind }) => kind !== "hard-input" && kind !== "special-input");
  return isUnsafe ? "unsafe" : "wrong result";
}

function keyOf({ cause, reason, findings }: ReportedProblem): string {
  const hasPlace = findings.some(({ line }) => line);
  return JSON.stringify([cause, hasPlace || reason, findings.map(faultKey)]);
}

/** The failures and warnings among some results. Those with one cause are told once. */
export function problemsIn(results: readonly Result[], origin: string): ReportedProblem[] {
  const problems = results.flatMap((result): ReportedProblem[] => {
    const { id, status } = result;
    const findings = distinctFindings([result]);
    if (status !== "fail") {
      const cause = hasWarning(result) ? "warning" : "note";
      return findings.length > 0 ? [{ cause, ids: [id], origin, findings }] : [];
    }
    const isTold = result.reason?.split(/[,;] /)
      .every((part) => findings.some(({ kind, message }) => part === kind || part === message));
    const reason = isTold ? undefined : result.reason;
    return [{ cause: causeOf(result), ids: [id], origin, reason, findings }];
  });
  return Array.from(
    Map.groupBy(problems, keyOf).values(),
    (alike) => ({ ...alike[0], ids: alike.flatMap(({ ids }) => ids) }),
  );
}

/** Every run's failures and warnings. */
export function problemsOf({ runs, denoBenches }: Report): ReportedProblem[] {
  return [
    ...runs.flatMap((run) => problemsIn(run.saved.results, originOf(run))),
    ...denoBenches.flatMap(({ file, denoBench: { benches } }) => {
      const failures = benches.flatMap(({ name: id, results: [{ failed } = {}] }): Result[] =>
        failed ? [{ id, status: "fail", reason: failed.message ?? undefined }] : []
      );
      return problemsIn(failures, file);
    }),
  ];
}

/** The problems of one cause, under its heading. */
export type ProblemGroup = typeof CAUSES[Cause] & { cause: string; problems: ReportedProblem[] };

export function byCause(all: readonly ReportedProblem[]): ProblemGroup[] {
  return Object.entries(CAUSES).flatMap(([cause, heading]) => {
    const problems = all.filter((problem) => problem.cause === cause);
    return problems.length > 0 ? { ...heading, cause, problems } : [];
  });
}
