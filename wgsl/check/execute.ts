import { cached } from "../read/lookup.ts";
import type { PreparedDispatch } from "../run/bindings.ts";
import type { DispatchRun } from "../run/dispatch_run.ts";
import type { Execution } from "../run/execution.ts";
import type { Pausing } from "../run/scheduler.ts";
import { Stop } from "../run/watcher.ts";
import type { Check, DraftFinding, Reporter, SanitizerFinding } from "./check.ts";
import { Suspects } from "./suspects.ts";

const MOST_EXECUTIONS = 14;
const MOST_FINDINGS = 50;
const RANKS = { error: 0, warning: 1, note: 2 };

type DispatchFinding = DraftFinding & { dispatch: number };

/** The gravest finding of each key in each shader, the gravest first. */
function gravestOf(
  drafts: readonly DispatchFinding[],
  dispatches: readonly PreparedDispatch[],
): SanitizerFinding[] {
  const shaders = dispatches.map(({ label, shader }) => label + shader.scope.module.code);
  const keyOf = ({ dispatch, kind, key, place: { line, column } }: DispatchFinding): string =>
    `${shaders.indexOf(shaders[dispatch])} ${kind} ${key ?? `${line}:${column}`}`;
  const byRank = (a: DraftFinding, b: DraftFinding): number =>
    RANKS[a.severity] - RANKS[b.severity];
  return Array.from(Map.groupBy(drafts, keyOf).values(), (alike) => alike.sort(byRank)[0])
    .sort(byRank)
    .slice(0, MOST_FINDINGS)
    .map(({ key: _, place: { line, column }, ...finding }) => ({ ...finding, line, column }));
}

/**
 * Runs dispatches under the checks. A right shader runs once, with no taints, which is fastest. Once
 * a check has a suspect, the dispatches run again with values followed, until all have a verdict.
 */
export function* executeChecked(
  dispatches: readonly PreparedDispatch[],
  checks: readonly Check[],
  newExecution: (taints: boolean) => Execution,
): Pausing<{ execution: Execution; findings: SanitizerFinding[] }> {
  const suspects = new Suspects();
  const remembered = dispatches.map(() => new Map<Check, unknown>());
  const suspecting = new Set<Check>();
  let runsAgain = false;

  function* execute(checks: readonly Check[], drafts: DispatchFinding[]): Pausing<Execution> {
    const { isFollowing } = suspects;
    const execution = newExecution(isFollowing);
    const reporterOf = (check: Check, dispatch: DispatchRun): Reporter => {
      const suspectAt = suspects.in(dispatch);
      return {
        isFollowing,
        add: (finding) => drafts.push({ ...finding, dispatch: dispatch.index }),
        suspect(site, suspicion) {
          suspecting.add(check);
          return suspectAt(site, suspicion);
        },
        runAgain: () => runsAgain = true,
        remember: <T>(make: () => T) => cached(remembered[dispatch.index], check, make) as T,
      };
    };
    runsAgain = false;
    try {
      yield* execution.run(dispatches, (dispatch) => [
        ...checks.map((check) => check.watch(dispatch, reporterOf(check, dispatch))),
        suspects.watch(dispatch),
      ]);
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      runsAgain = true;
    }
    return execution;
  }

  if (checks.some(({ needs }) => needs?.taints)) suspects.reset();
  for (let count = 1;; count++, suspects.reset()) {
    const drafts: DispatchFinding[] = [];
    const execution = yield* execute(checks, drafts);
    const isLast = count >= MOST_EXECUTIONS;
    if (runsAgain && !isLast) continue;
    if (suspects.isFollowing) {
      if (suspects.judge(execution, isLast)) continue;
      // No GPU need take this course, so nothing is kept of it but where the taints went.
      if (suspects.reverseBranches()) suspects.judgeReversed(yield* execute([...suspecting], []));
    }
    return { execution, findings: gravestOf([...drafts, ...suspects.findings()], dispatches) };
  }
}
