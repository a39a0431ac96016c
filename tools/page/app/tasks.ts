import type { Results } from "../../../bench/results/results.ts";
import type { Task } from "../messages.ts";
import { byId } from "./dom.ts";
import { type AskWorker, execute, type TaskOutcome } from "./execute.ts";

/** Gets a run after each result, and once more when it is over. */
export type OnRun = (run: Results, isOver: boolean) => void;

/** Runs one task at a time, under the progress bar. */
export class Tasks {
  readonly #ask: AskWorker;
  #isReady = false;
  #stop?: AbortController;

  constructor(ask: AskWorker) {
    this.#ask = ask;
    byId("stop").onclick = (): void => this.#stop?.abort();
  }

  /** Whether a task may start. The buttons follow it, and keep their focus while they are off. */
  get isReady(): boolean {
    return this.#isReady;
  }

  set isReady(isReady: boolean) {
    this.#isReady = isReady;
    for (const button of document.querySelectorAll(".task")) button.ariaDisabled = String(!isReady);
  }

  async run(task: Task, onRun: OnRun): Promise<TaskOutcome> {
    const panel = byId("progress");
    const [label, bar] = [panel.querySelector("p")!, panel.querySelector("progress")!];
    const origin = document.activeElement as HTMLElement;
    this.isReady = false;
    this.#stop = new AbortController();
    [panel.hidden, label.textContent, bar.value] = [false, "Starting…", 0];
    if (origin.matches(".task")) byId("stop").focus();
    // A phone that went to sleep would hide the tab. Being refused costs only that.
    const awake = navigator.wakeLock?.request().catch(() => undefined);
    const outcome = await execute(task, {
      ask: this.#ask,
      tab: document,
      signal: this.#stop.signal,
      onProgress(run, { results, done, total, next = "" }): void {
        [label.textContent, bar.value] = [`${done} of ${total} · ${next}`, done / total || 0];
        if (results.length > 0) onRun(run, false);
      },
    });
    awake?.then((lock) => lock?.release());
    if (outcome.run?.results.length) onRun(outcome.run, true);
    if (panel.contains(document.activeElement)) origin.focus({ preventScroll: true });
    panel.hidden = true;
    this.isReady = true;
    return outcome;
  }
}
