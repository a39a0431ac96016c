import type { AnyCase } from "../bench/cases/case.ts";
import { type Job, runJobs } from "../bench/harness/job.ts";
import { Runner, type RunnerOptions } from "../bench/harness/runner.ts";
import { measureMatrixRoof } from "../bench/probes/peaks/mod.ts";
import { type Result, type Results, SCHEMA } from "../bench/results/results.ts";
import type { Gpu } from "../kernels/runtime/mod.ts";
import { answersAhead } from "./answer_threads.ts";
import { type DeviceFlags, openGpu } from "./open_gpu.ts";
import { clearProgress, showProgress } from "./output/terminal.ts";
import type { RuntimeName } from "./runtimes/runtime.ts";

/** What work that needs no `Runner` is given. */
export interface WorkContext {
  /** Opens a device, which the work must close. */
  open(): Promise<Gpu>;
  /**
   * Takes each result as it finishes, so that no signal or failure can lose it. Work that opens no
   * device must name the one that its results are from.
   */
  onResult(result: Result, done: number, total: number, device?: Results["device"]): void;
  /** Aborts when the user stops the command. The work then gives what it has, as interrupted. */
  signal: AbortSignal;
}

interface Jobs {
  runner?: RunnerOptions;
  /** Called for each runtime, in each round. */
  jobs(gpu: Gpu): readonly Job[] | Promise<readonly Job[]>;
}

/** What a command does on one runtime: jobs for the harness, or work that makes its own run. */
export type Work = (Jobs | { perform(context: WorkContext): Promise<Results> }) & {
  /** The command's name, which the saved run records. */
  command: string;
  /** Sees a run that ended by itself, and may refuse it by throwing. */
  review?(run: Results): void;
};

/** What became of the work on one runtime. After an error, `run` has what had finished. */
export interface Attempt {
  runtime: RuntimeName;
  run?: Results;
  /** Whether `run` was put together here, and so lacks what `perform` adds. */
  isSalvaged?: boolean;
  error?: unknown;
  saveError?: unknown;
}

/** One runtime's device and runner, which stay open from round to round. */
export class Session implements Disposable {
  readonly #owned = new DisposableStack();
  readonly #stopped: Promise<undefined>;
  #runner?: Runner;
  #jobs: readonly Job[] = [];
  #device?: Results["device"];

  constructor(
    readonly work: Work,
    readonly flags: DeviceFlags,
    readonly runtime: RuntimeName,
    readonly signal: AbortSignal,
  ) {
    this.#stopped = new Promise((resolve) =>
      signal.addEventListener("abort", () => resolve(undefined))
    );
  }

  /** Does the work once. `onProgress` gets the run so far, marked as interrupted. */
  async attempt(onProgress: (run: Results) => void = () => {}): Promise<Attempt> {
    const { work, runtime, signal } = this;
    const results: Result[] = [];
    const soFar = (): Results => ({ ...this.#document([...results]), interrupted: true });
    const keep = (finished: readonly Result[]): void => {
      if (finished.length === 0) return;
      results.push(...finished);
      onProgress(soFar());
    };
    let run: Results | undefined;
    try {
      run = "jobs" in work
        ? await Promise.race([this.#stopped, this.#runJobs(work, keep)]) &&
          this.#document(results)
        : await work.perform({
          open: () => this.#open(),
          onResult: (result, done, total, device): void => {
            this.#device ??= device;
            keep([result]);
            showProgress(done, total, result.id);
          },
          signal,
        });
      if (!run) return { runtime, run: this.#device && soFar() };
      if (!run.interrupted) work.review?.(run);
      return { runtime, run };
    } catch (error) {
      if (run || results.length === 0) return { runtime, error };
      return { runtime, error, run: soFar(), isSalvaged: "perform" in work };
    } finally {
      clearProgress();
    }
  }

  [Symbol.dispose](): void {
    this.#owned.dispose();
  }

  async #open(): Promise<Gpu> {
    const gpu = await openGpu(this.flags, this.runtime);
    this.#device = gpu.info;
    return gpu;
  }

  async #startRunner(options: RunnerOptions = {}): Promise<Runner> {
    const gpu = this.#owned.use(await this.#open());
    const upcoming = (): AnyCase[] => this.#jobs.flatMap(({ declared }) => declared ?? []);
    const compile = (declared: AnyCase): void => {
      for (const job of this.#jobs) if (job.declared === declared) job.compile?.(gpu);
    };
    const precomputed = answersAhead(upcoming, options.seed, undefined, compile);
    return this.#owned.use(
      new Runner(gpu, {
        precomputed: options.skipVerify ? undefined : precomputed,
        matrixRoof: measureMatrixRoof,
        ...options,
        signal: this.signal,
      }),
    );
  }

  async #runJobs(work: Jobs, keep: (results: readonly Result[]) => void): Promise<true> {
    const { signal } = this;
    const runner = this.#runner ??= await this.#startRunner(work.runner);
    const jobs = this.#jobs = await work.jobs(runner.gpu);
    const onStart = ({ id }: Job, done: number): void => showProgress(done, jobs.length, id);
    for await (const results of runJobs(jobs, runner, onStart)) {
      signal.throwIfAborted();
      keep(results);
    }
    return true;
  }

  #document(results: Result[]): Results {
    const { command } = this.work;
    return this.#runner?.document(command, results) ??
      {
        schema: SCHEMA,
        command,
        created: new Date().toISOString(),
        device: this.#device!,
        results,
      };
  }
}
