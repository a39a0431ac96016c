import { aborted } from "node:util";
import type { AnyCase } from "../bench/cases/case.ts";
import { type Job, runJob } from "../bench/harness/job.ts";
import { Runner, type RunnerOptions } from "../bench/harness/runner.ts";
import { measureMatrixRoof as matrixRoof } from "../bench/probes/peaks/mod.ts";
import { type Result, type Results, SCHEMA } from "../bench/results/results.ts";
import type { Gpu } from "../kernels/runtime/mod.ts";
import { answersAhead } from "./answer_threads.ts";
import { causeOf } from "./exit_status.ts";
import { type RunnerFlags, runnerOptionsOf } from "./flags.ts";
import { type DeviceFlags, openGpu } from "./open_gpu.ts";
import { clearProgress, showProgress } from "./output/terminal.ts";
import type { RuntimeName } from "./runtimes/runtime.ts";

/** What work that needs no `Runner` is given. */
interface WorkContext {
  /** Opens a device, which the work must close. */
  open(): Promise<Gpu>;
  /** Takes each result as it finishes, so that no signal or failure can lose it. */
  onResult(result: Result, done: number, total: number): void;
  /** Aborts when the user stops the command. The work then gives what it has, as interrupted. */
  signal: AbortSignal;
}

interface JobWork {
  /** What the flags do not say. */
  runner?: RunnerOptions;
  /** Called for each runtime, in each round. */
  jobs(gpu: Gpu): readonly Job[] | Promise<readonly Job[]>;
}

/** What a command does on one runtime: jobs for the harness, or work that makes its own run. */
export type Work = (JobWork | { perform(context: WorkContext): Promise<Results> }) & {
  /** The command's name, which the saved run records. */
  command: string;
  flags: DeviceFlags & RunnerFlags;
  /** What is known of its run beforehand. Work that may open no device names one here. */
  header?: Pick<Results, "device" | "failure">;
  /** Sees a run that ended by itself, and may refuse it by throwing. */
  review?(run: Results): void;
};

/** What became of the work on one runtime. After an error, `run` has what had finished. */
export interface Attempt {
  runtime: RuntimeName;
  run?: Results;
  error?: Error;
}

/** One runtime's device and runner, which stay open from round to round. */
export class Session implements Disposable {
  readonly #owned = new DisposableStack();
  #runner?: Runner;
  #jobs: readonly Job[] = [];
  #device?: Results["device"];

  constructor(readonly work: Work, readonly runtime: RuntimeName, readonly signal: AbortSignal) {}

  /** Does the work once. `onProgress` gets the run so far, marked as interrupted. */
  async attempt(onProgress?: (run: Results) => void): Promise<Attempt> {
    const { work, runtime, signal } = this;
    const results: Result[] = [];
    const soFar = (): Results => ({ ...this.#document([...results]), interrupted: true });
    const keep = (finished: readonly Result[]): void => {
      results.push(...finished);
      onProgress?.(soFar());
    };
    const onResult = (result: Result, done: number, total: number): void => {
      keep([result]);
      showProgress(done, total, result.id);
    };
    let run: Results | undefined;
    try {
      if ("jobs" in work) {
        // The job in hand is not waited for, since the GPU may never finish it.
        await Promise.race([aborted(signal, this), this.#runJobs(work, keep)]);
        if (signal.aborted) return { runtime, run: this.#device && soFar() };
        run = this.#document(results);
      } else run = await work.perform({ open: () => this.#open(), onResult, signal });
      if (!run.interrupted) work.review?.(run);
      return { runtime, run };
    } catch (thrown) {
      const error = causeOf(thrown) as Error;
      return { runtime, error, run: run || results.length === 0 ? undefined : soFar() };
    } finally {
      clearProgress();
    }
  }

  [Symbol.dispose](): void {
    this.#owned.dispose();
  }

  async #open(): Promise<Gpu> {
    const gpu = await openGpu(this.work.flags, this.runtime);
    this.#device = gpu.info;
    return gpu;
  }

  async #startRunner(own?: RunnerOptions): Promise<Runner> {
    const gpu = this.#owned.use(await this.#open());
    const options = { ...runnerOptionsOf(this.work.flags), endToEnd: false, ...own };
    const upcoming = (): AnyCase[] => this.#jobs.flatMap(({ declared }) => declared ?? []);
    const compile = (declared: AnyCase): void => {
      for (const job of this.#jobs) if (job.declared === declared) job.compile?.(gpu);
    };
    const precomputed = options.skipVerify
      ? undefined
      : answersAhead(upcoming, options.seed, undefined, compile);
    return this.#owned.use(
      new Runner(gpu, { ...options, precomputed, matrixRoof, signal: this.signal }),
    );
  }

  async #runJobs(work: JobWork, keep: (results: readonly Result[]) => void): Promise<void> {
    const runner = this.#runner ??= await this.#startRunner(work.runner);
    const jobs = this.#jobs = await work.jobs(runner.gpu);
    for (const [done, job] of jobs.entries()) {
      showProgress(done, jobs.length, job.id);
      const results = await runJob(job, runner);
      this.signal.throwIfAborted();
      if (results.length > 0) keep(results);
    }
  }

  #document(results: Result[]): Results {
    const { command, header } = this.work;
    if (this.#runner) return this.#runner.document(command, results);
    const [created, device] = [new Date().toISOString(), this.#device ?? header!.device];
    return { schema: SCHEMA, command, created, ...header, device, results };
  }
}
