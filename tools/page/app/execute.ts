import type { Results } from "../../../bench/results/results.ts";
import type { Failure, Task, TaskProgress, TaskRequest, WorkerReply } from "../messages.ts";

/** Gives a fresh worker a request. Resolves with its last word, or with nothing once aborted. */
export type AskWorker = (
  request: TaskRequest,
  signal?: AbortSignal,
  onProgress?: (progress: TaskProgress) => void,
) => Promise<Exclude<WorkerReply, TaskProgress> | undefined>;

/** What a task runs in. */
interface TaskContext {
  ask: AskWorker;
  tab: EventTarget & { readonly hidden: boolean };
  /** Aborts when the user stops the task. */
  signal: AbortSignal;
  /** Gets the run so far, marked as interrupted. */
  onProgress(run: Results, progress: TaskProgress): void;
}

/** How a task ended. `run` has whatever had finished. */
export interface TaskOutcome {
  run?: Results;
  failure?: Failure;
}

/** Asks workers made from a script's text. */
export function workersOf(script: string): AskWorker {
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  return (request, signal, onProgress) => {
    const { promise, resolve } = Promise.withResolvers<Awaited<ReturnType<AskWorker>>>();
    const worker = new Worker(url);
    const end: typeof resolve = (reply) => {
      worker.onmessage = null;
      worker.terminate();
      resolve(reply);
    };
    worker.onmessage = ({ data }: MessageEvent<WorkerReply>): void =>
      data.kind === "progress" ? onProgress?.(data) : end(data);
    worker.onerror = ({ message = "the browser would not start a worker" }): void =>
      end({ kind: "failed", failure: { name: "Error", message } });
    signal?.addEventListener("abort", () => end(undefined));
    worker.postMessage(request);
    return promise;
  };
}

/** Aborts when the tab is next hidden or shown, or the user stops. */
function untilChange({ tab, signal }: TaskContext): AbortSignal {
  const change = new AbortController();
  tab.addEventListener("visibilitychange", () => change.abort(), { once: true });
  return AbortSignal.any([signal, change.signal]);
}

/**
 * Runs a task to its end. A hidden tab is throttled, so the job in hand is dropped, and begun again
 * when the tab is back. So is one that loses the device; if it does so twice, it fails.
 */
export async function execute(task: Task, context: TaskContext): Promise<TaskOutcome> {
  const { ask, tab, signal } = context;
  // The self-test times nothing, and replaces a lost device by itself.
  const isTimed = task.kind !== "selftest";
  let run: Results | undefined;
  let [from, lostAt] = [0, -1];
  let last: TaskProgress | undefined;
  const swapped = new AbortController();

  const take = (progress: TaskProgress): void => {
    const { run: latest, done } = progress;
    if (run && run.device.name !== latest.device.name) return swapped.abort(latest.device.name);
    // Each worker measures the roofs again, but one run has one set.
    const roofs = latest.roofs ? { ...latest.roofs, ...run?.roofs } : run?.roofs;
    const results = [...run?.results ?? [], ...latest.results];
    run = { ...latest, roofs, interrupted: true, results };
    [from, last] = [done, progress];
    context.onProgress(run, progress);
  };

  while (!signal.aborted) {
    const until = AbortSignal.any([isTimed ? untilChange(context) : signal, swapped.signal]);
    if (isTimed && tab.hidden) {
      await new Promise((resolve) => until.addEventListener("abort", resolve));
      continue;
    }
    const reply = await ask({ kind: "run", task, from }, until, take);
    if (swapped.signal.aborted) {
      const message = `the browser changed to another device, ${swapped.signal.reason}`;
      return { run, failure: { name: "DeviceLostError", message } };
    }
    if (reply?.kind === "finished") return { run: run && { ...run, interrupted: undefined } };
    if (reply?.kind !== "failed") continue;
    const { failure } = reply;
    if (!isTimed || failure.name !== "DeviceLostError") return { run, failure };
    if (lostAt !== from) lostAt = from;
    else if (!last?.next || last.done !== from) return { run, failure };
    else {
      const result = { id: last.next, status: "fail", reason: failure.message } as const;
      take({ ...last, run: { ...last.run, results: [result] }, done: from + 1, next: undefined });
    }
  }
  return { run };
}
