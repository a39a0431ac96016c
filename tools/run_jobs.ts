import type { Result } from "../bench/harness/results.ts";
import { onInterrupt } from "./interrupt.ts";
import { clearProgress, showProgress } from "./output/terminal.ts";

/** Evaluates jobs in order, with a progress bar. Ctrl-C ends it early, with what has finished. */
export async function runJobs<J extends { id: string }>(
  jobs: readonly J[],
  evaluate: (job: J) => Promise<Result>,
): Promise<{ results: Result[]; interrupted?: true }> {
  const results: Result[] = [];
  const interrupt = Promise.withResolvers<undefined>();
  using _listening = onInterrupt(() => interrupt.resolve(undefined));
  try {
    for (const job of jobs) {
      showProgress(results.length, jobs.length, job.id);
      const result = await Promise.race([interrupt.promise, evaluate(job)]);
      if (!result) return { results, interrupted: true };
      results.push(result);
    }
    return { results };
  } finally {
    clearProgress();
  }
}
