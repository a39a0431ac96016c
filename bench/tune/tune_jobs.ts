import type { Launch } from "../../kernels/runtime/mod.ts";
import type { Job } from "../harness/job.ts";
import type { Runner } from "../harness/runner.ts";
import { kernelAt } from "../harness/selection.ts";
import { formatLaunch, parseLaunch } from "../results/ids.ts";
import { beats, type Score } from "../results/ranking.ts";
import type { Result } from "../results/results.ts";
import type { LaunchResult, TuningRecord, Winner } from "./record.ts";
import { search } from "./search.ts";
import type { Target } from "./targets.ts";

const MOST_FINALISTS = 3;

/** An edit of a record. Edits are saved, not whole records, since two searches may share a file. */
export type RecordEdit = (record: TuningRecord) => void;

function launchResultOf({ status, reason = "", medianNs, noise = 0 }: Result): LaunchResult {
  if (status === "fail") return { wrong: reason };
  return medianNs === undefined ? { refused: reason } : { medianNs, noise };
}

function scoreOf(result: LaunchResult): Score | undefined {
  return "medianNs" in result ? result : undefined;
}

/**
 * Searches one key. `tried` holds the launches that an earlier run measured and gains the rest,
 * with a call of `onTried` for each. There is no winner if the built-in parameters do not work.
 */
export async function tuneTarget(
  runner: Pick<Runner, "race" | "check">,
  { tunable, kernel, smallKernels, budget }: Target,
  tried: Record<string, LaunchResult>,
  onTried: () => Promise<void>,
): Promise<Winner | undefined> {
  const measure = async (launch: Launch, brief = false): Promise<Score | undefined> => {
    const [result] = await runner.race([{ ...kernel, launch }], { brief });
    const score = scoreOf(tried[formatLaunch(launch)] = launchResultOf(result));
    await onTried();
    return score;
  };
  const servesOtherShapes = async (launch: Launch): Promise<boolean> => {
    for (const { id, declared, variant } of smallKernels()) {
      const result = await runner.check(declared, variant, launch);
      if (result.status === "pass") continue;
      const reason = `${id}: ${result.reason}`;
      tried[formatLaunch(launch)] = launchResultOf({ ...result, reason });
      return false;
    }
    return true;
  };

  const finalists = await search(tunable.launch, tunable.space, async (launch) => {
    const known = tried[formatLaunch(launch)];
    return known ? scoreOf(known) : await measure(launch, true);
  }, budget);
  const searched = { case: kernel.id, candidates: Object.keys(tried).length };
  const first = scoreOf(tried[formatLaunch(tunable.launch)]);
  const again = finalists.length > 0 ? await measure(tunable.launch) : first;
  if (!first || !again) return undefined;
  // One unlucky measurement of the built-in parameters must not make a winner.
  const holder = first.medianNs < again.medianNs ? first : again;
  const times = { ...searched, defaultNs: holder.medianNs, tunedNs: holder.medianNs };
  for (const launch of finalists.slice(0, MOST_FINALISTS)) {
    // The fastest of many is partly the luckiest, so it must win again, measured in full.
    const challenger = await measure(launch);
    if (challenger && beats(challenger, holder) && await servesOtherShapes(launch)) {
      return { launch, ...times, tunedNs: challenger.medianNs };
    }
  }
  return { launch: {}, ...times };
}

/** The targets that `record` has no finished search for, at their size. */
export function pendingTargets(record: TuningRecord, targets: readonly Target[]): Target[] {
  return targets.filter(({ id, kernel }) =>
    record.kernels[id]?.case !== kernel.id || kernel.id in record.unfinished
  );
}

/**
 * The job that searches one target, from where `record` left off. It calls `save` after every
 * launch that it tries, and its results are those that were wrong.
 */
export function tuneJob(
  target: Target,
  record: TuningRecord,
  save: (edit: RecordEdit) => Promise<void>,
): Job {
  const { id, kernel } = target;
  return {
    id,
    declared: kernel.declared,
    async run(runner) {
      const tried = { ...record.unfinished[kernel.id] };
      const onTried = (): Promise<void> => save((it) => it.unfinished[kernel.id] = tried);
      const winner = await tuneTarget(runner, target, tried, onTried);
      await save(({ kernels, unfinished }) => {
        if (winner) kernels[id] = winner;
        delete unfinished[kernel.id];
      });
      return Object.entries(tried).flatMap(([launch, result]): Result[] => {
        const { id } = kernelAt(kernel, parseLaunch(launch));
        return "wrong" in result ? [{ id, status: "fail", reason: result.wrong }] : [];
      });
    },
  };
}
