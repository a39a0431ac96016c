import type { BufferTable, PreparedDispatch } from "../run/bindings.ts";
import { Execution, type ExecutionSettings } from "../run/execution.ts";
import type { Pausing } from "../run/scheduler.ts";
import { type RunningDispatch, Stop, type Watcher } from "../run/watcher.ts";
import type { Check } from "./check.ts";
import { Findings, type SanitizerFinding } from "./findings.ts";
import { type FinalTaints, Suspects } from "./suspects.ts";

const MOST_EXECUTIONS = 12;

interface Outcome {
  execution: Execution;
  findings: Findings;
  runsAgain: boolean;
}

function taintsAfter({ memories, counts }: Execution, buffers: BufferTable): FinalTaints {
  const isWhole = counts.every(({ run, total }) => run === total);
  const taints = { reached: 0, padded: 0, lost: 0 };
  for (const [name, memory] of memories) {
    const padding = buffers.paddingOf(name);
    taints.lost |= memory.lostTaint;
    if (memory.isScratch) taints.lost |= isWhole ? 0 : memory.taints();
    else if (padding === 0) taints.reached |= memory.taints();
    else {
      taints.reached |= memory.taints((memory.written(false).at(-1)?.[1] ?? 0) - padding);
      taints.padded |= memory.taints();
    }
  }
  return taints;
}

/**
 * Runs dispatches under the checks. A right shader runs once, with no taints, which is fastest. Once
 * a check has a suspect, the dispatches run again with values followed, until all have a verdict.
 */
export function* executeChecked(
  dispatches: readonly PreparedDispatch[],
  buffers: BufferTable,
  settings: ExecutionSettings,
  checks: readonly Check[],
): Pausing<{ execution: Execution; findings: SanitizerFinding[] }> {
  const suspects = new Suspects();
  const remembered = dispatches.map(() => new Map<Check, unknown>());
  const suspecting = new Set<Check>();

  function* execute(checks: readonly Check[]): Pausing<Outcome> {
    const { isFollowing } = suspects;
    const instruments = { ...settings.instruments, taints: isFollowing };
    const execution = new Execution(buffers.memories(), { ...settings, instruments });
    const findings = new Findings(
      dispatches.map(({ label, shader }) => label + shader.scope.module.code),
    );
    let runsAgain = false;
    const watch = (check: Check, dispatch: RunningDispatch): Watcher =>
      check.watch(dispatch, {
        isFollowing,
        add: (finding) => findings.add(dispatch.index, finding),
        suspect: (suspicion) => (suspecting.add(check), suspects.of(dispatch, suspicion)),
        runAgain: () => runsAgain = true,
        remember<T>(make: () => T): T {
          const kept = remembered[dispatch.index];
          return kept.set(check, kept.get(check) ?? make()).get(check) as T;
        },
      });
    try {
      yield* execution.run(dispatches, (dispatch) => [
        ...checks.map((check) => watch(check, dispatch)),
        suspects.watch(dispatch),
      ]);
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      runsAgain = true;
    }
    return { execution, findings, runsAgain };
  }

  if (settings.instruments.taints) suspects.reset();
  for (let count = 1;; count++, suspects.reset()) {
    const { execution, findings, runsAgain } = yield* execute(checks);
    const isLast = count >= MOST_EXECUTIONS;
    if (runsAgain && !isLast) continue;
    if (suspects.isFollowing) {
      if (suspects.judge(taintsAfter(execution, buffers), execution.steps, isLast)) continue;
      // No GPU need take this course, so nothing is kept of it but where the taints went.
      if (suspects.reverseBranches()) {
        const reversed = yield* execute([...suspecting]);
        suspects.judgeReversed(taintsAfter(reversed.execution, buffers));
      }
    }
    suspects.report(findings);
    return { execution, findings: findings.list() };
  }
}
