import type { Job } from "../harness/job.ts";
import { caseId } from "../cases/case.ts";
import { parseLaunch, resultId } from "../results/ids.ts";
import type { Result } from "../results/results.ts";
import type { TuningRecord } from "./record.ts";
import type { Target } from "./targets.ts";
import { tuneTarget } from "./tune_target.ts";

/** An edit of a record. Edits are saved, not whole records, since two searches may share a file. */
export type Change = (record: TuningRecord) => void;

/** The targets that `record` has no finished search for, at their size. */
export function pendingTargets(record: TuningRecord, targets: readonly Target[]): Target[] {
  return targets.filter(({ id, kernel }) =>
    record.kernels[id]?.case !== kernel.id || kernel.id in record.unfinished
  );
}

/**
 * The job that searches one target, from where `record` left off. It calls `save` after every
 * candidate, and its results are the candidates that were wrong.
 */
export function tuneJob(
  target: Target,
  record: TuningRecord,
  save: (change: Change) => Promise<void>,
): Job {
  const { id, kernel } = target;
  return {
    id,
    declared: kernel.declared,
    async run(runner) {
      const tried = { ...record.unfinished[kernel.id] };
      const onCandidate = (): Promise<void> => save((it) => it.unfinished[kernel.id] = tried);
      const winner = await tuneTarget(runner, target, tried, onCandidate);
      await save(({ kernels, unfinished }) => {
        if (winner) kernels[id] = winner;
        delete unfinished[kernel.id];
      });
      return Object.entries(tried).flatMap(([launch, result]): Result[] => {
        const id = resultId(caseId(kernel.declared), kernel.variant, parseLaunch(launch));
        return "wrong" in result ? [{ id, status: "fail", reason: result.wrong }] : [];
      });
    },
  };
}
