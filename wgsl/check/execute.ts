import type { BufferTable, PreparedDispatch } from "../run/bindings.ts";
import { Execution, type ExecutionSettings } from "../run/execution.ts";
import type { Pausing } from "../run/scheduler.ts";
import { type RunningDispatch, Stop, type Watcher } from "../run/watcher.ts";
import type { Check } from "./check.ts";
import { Findings, type SanitizerFinding } from "./findings.ts";
import { Suspects } from "./suspects.ts";

const MOST_EXECUTIONS = 12;

/** The taints that reached an output, and those that went where skipped workgroups might have. */
function taintsAfter({ memories, counts }: Execution): [reached: number, lost: number] {
  const isWhole = counts.every(({ run, total }) => run === total);
  let [reached, lost] = [0, 0];
  for (const memory of memories.values()) {
    lost |= memory.lostTaint;
    if (!memory.isScratch) reached |= memory.taints();
    else if (!isWhole) lost |= memory.taints();
  }
  return [reached, lost];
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
  const remembered: unknown[][] = dispatches.map(() => []);
  if (settings.instruments.taints) suspects.reset();
  for (let count = 1;; count++, suspects.reset()) {
    const { isFollowing } = suspects;
    const instruments = { ...settings.instruments, taints: isFollowing };
    const execution = new Execution(buffers.memories(), { ...settings, instruments });
    const findings = new Findings(
      dispatches.map(({ label, shader }) => label + shader.scope.module.code),
    );
    let runsAgain = false;
    const watch = (dispatch: RunningDispatch): Watcher[] =>
      checks.map((check, index) =>
        check.watch(dispatch, {
          isFollowing,
          add: (finding) => findings.add(dispatch.index, finding),
          suspect: (suspicion) => suspects.of(dispatch, suspicion),
          runAgain: () => runsAgain = true,
          remember: <T>(make: () => T) => (remembered[dispatch.index][index] ??= make()) as T,
        })
      );
    try {
      yield* execution.run(dispatches, watch);
    } catch (error) {
      if (error instanceof Stop) continue;
      throw error;
    }
    const isLast = count >= MOST_EXECUTIONS;
    if (runsAgain && !isLast) continue;
    if (isFollowing && suspects.judge(...taintsAfter(execution), execution.steps, isLast)) continue;
    suspects.report(findings);
    return { execution, findings: findings.list() };
  }
}
