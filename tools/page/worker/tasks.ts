import { CASES, OPERATIONS } from "../../../bench/families.ts";
import { type Job, jobOf, runJob } from "../../../bench/harness/job.ts";
import { Runner, type RunnerOptions } from "../../../bench/harness/runner.ts";
import { featuredKernels, kernelsOf } from "../../../bench/harness/selection.ts";
import { measureMatrixRoof, peakJobs, scaleOf } from "../../../bench/probes/peaks/mod.ts";
import { CHECKS, runSelfTest } from "../../../bench/probes/selftest/mod.ts";
import { type Result, SCHEMA } from "../../../bench/results/results.ts";
import { experimentJobs } from "../../../bench/try/jobs.ts";
import { loadExperiment } from "../../../bench/try/load.ts";
import { parseSuite } from "../../../bench/try/suite/suite.ts";
import { type Gpu, ShaderError } from "../../../kernels/runtime/mod.ts";
import type { DeviceDescription, RunHeader, Task, TaskProgress } from "../messages.ts";
import { unpackedFiles } from "../packed_suite.ts";
import { openGpu } from "./open_gpu.ts";
import { suiteJobs } from "./suite_jobs.ts";

const SEED = 1;

const DEFAULTS = { seed: SEED, endToEnd: false, topNote: true };

/** What the command of the same name does without flags. */
interface TaskJobs {
  command: string;
  options: RunnerOptions;
  jobs: readonly Job[];
}

export async function describe(): Promise<DeviceDescription> {
  using gpu = await openGpu();
  return { device: gpu.info, features: [...gpu.features], limits: gpu.limits };
}

async function jobsOfTask(task: Task, gpu: Gpu): Promise<TaskJobs> {
  if ("suite" in task) {
    const [{ name }, files] = [task.suite, unpackedFiles(task.suite)];
    const suite = parseSuite(await files.text(name), name, OPERATIONS);
    const explain = task.kind === "workbench" ? {} : undefined;
    const options = { ...DEFAULTS, thorough: true, explain, ...suite.options };
    const loaded = await Promise.all(
      suite.experiments.map((experiment) => loadExperiment(experiment, files, OPERATIONS)),
    );
    const jobsOf = task.kind === "suite" ? suiteJobs : experimentJobs;
    return { command: "try", options, jobs: await jobsOf(gpu, loaded, options) };
  }
  const jobs = task.kind === "peaks"
    ? [...peakJobs(scaleOf(gpu.info), SEED).values()].flat()
    : featuredKernels(kernelsOf(CASES), gpu.info).map((kernel) => jobOf(kernel, "bench"));
  return { command: task.kind, options: { ...DEFAULTS, topNote: task.kind === "bench" }, jobs };
}

async function selfTest(send: (progress: TaskProgress) => void): Promise<void> {
  let header: RunHeader;
  const tell = (results: Result[], done: number): void =>
    send({ kind: "progress", header, results, done, total: CHECKS.length, next: CHECKS[done]?.id });
  const { results: _, ...whole } = await runSelfTest({
    async open() {
      const gpu = await openGpu();
      const created = new Date().toISOString();
      header ??= { schema: SCHEMA, command: "selftest", created, device: gpu.info };
      return gpu;
    },
    onResult: (result, done) => tell([result], done),
  });
  header = whole;
  tell([], CHECKS.length);
}

/** A browser that refuses one of our shaders must not cost the results of the others. */
async function resultsOf(job: Job, runner: Runner): Promise<Result[]> {
  try {
    return await runJob(job, runner);
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    return [{ id: job.id, status: "fail", reason: error.message }];
  }
}

/** Does a task's jobs from the one at `from`, and sends each one's results as it finishes. */
export async function perform(
  task: Task,
  from: number,
  send: (progress: TaskProgress) => void,
): Promise<void> {
  if (task.kind === "selftest") return await selfTest(send);
  using gpu = await openGpu();
  const { command, options, jobs } = await jobsOfTask(task, gpu);
  using runner = new Runner(gpu, { ...options, matrixRoof: measureMatrixRoof });
  const tell = (finished: Result[], done: number): void => {
    const { results, ...header } = runner.document(command, finished);
    send({ kind: "progress", header, results, done, total: jobs.length, next: jobs[done]?.id });
  };
  tell([], from);
  for (let at = from; at < jobs.length; at++) tell(await resultsOf(jobs[at], runner), at + 1);
}
