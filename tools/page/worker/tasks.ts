import { CASES, OPERATIONS } from "../../../bench/families.ts";
import { type Job, jobOf, runJob } from "../../../bench/harness/job.ts";
import { Runner, type RunnerOptions } from "../../../bench/harness/runner.ts";
import { featuredKernels, kernelsOf } from "../../../bench/harness/selection.ts";
import { measureMatrixRoof, peakJobs, scaleOf } from "../../../bench/probes/peaks/mod.ts";
import { CHECKS, runSelfTest } from "../../../bench/probes/selftest/mod.ts";
import { type Result, type Results, SCHEMA } from "../../../bench/results/results.ts";
import type { Files, SavedTensor } from "../../../bench/try/files.ts";
import { experimentJobs } from "../../../bench/try/jobs.ts";
import { loadExperiments } from "../../../bench/try/load.ts";
import { parseSuite } from "../../../bench/try/suite/suite.ts";
import { Gpu, hostArray, InputError, ShaderError } from "../../../kernels/runtime/mod.ts";
import type { DeviceDescription, PackedSuite, Task, TaskProgress } from "../messages.ts";
import { importSandboxed } from "./sandboxed_module.ts";

const SEED = 1;

const DEFAULTS = { seed: SEED, endToEnd: false, topNote: true };

/** What the command of the same name does without flags. */
interface TaskJobs {
  command: string;
  options: RunnerOptions;
  jobs: readonly Job[];
}

/** Each browser also claims to be those after it. */
const BROWSERS = [
  ["Firefox", /\bFirefox\/(\d+)/],
  ["Edge", /\bEdg\w*\/(\d+)/],
  ["Chrome", /Chrome\/(\d+)/],
  ["Safari", /\bVersion\/(\d+)/],
] as const;

/** The browser's name and major version, such as `Chrome 156`. */
export function browserOf(userAgent: string): string {
  const [name, version] = BROWSERS.find(([, pattern]) => pattern.test(userAgent)) ?? [];
  return version ? `${name} ${version.exec(userAgent)![1]}` : "a browser";
}

/** Opens the device, fit for timing. Its `info` names the browser. */
async function openGpu(): Promise<Gpu> {
  const gpu = await Gpu.open({ serial: true });
  Object.assign(gpu.info, { runtime: "browser", runtimeVersion: browserOf(navigator.userAgent) });
  return gpu;
}

export async function describe(): Promise<DeviceDescription> {
  using gpu = await openGpu();
  return { device: gpu.info, features: [...gpu.features], limits: gpu.limits };
}

function find<T>(entries: readonly [string, T][], wanted: string): T {
  const found = entries.find(([name]) => name === wanted);
  if (!found) throw new InputError(`cannot read ${wanted}: this page does not hold it`);
  return found[1];
}

function unpackedFiles(suite: PackedSuite): Files {
  return {
    text: (path) => Promise.resolve(find(suite.texts, path)),
    module: (path) => importSandboxed(path, find(suite.modules, path)),
    tensors(spec) {
      const { tensors, metadata } = find(suite.tensors, spec);
      const need = (name: string): SavedTensor => {
        const { dtype, shape, base64 } = find(tensors, name);
        const read: SavedTensor["read"] = () =>
          Promise.resolve(hostArray(dtype, Uint8Array.fromBase64(base64).buffer));
        return { dtype, shape, read };
      };
      return Promise.resolve({ names: tensors.map(([name]) => name), metadata, need });
    },
  };
}

async function jobsOfTask(task: Task, gpu: Gpu): Promise<TaskJobs> {
  if ("suite" in task) {
    const [{ name }, files] = [task.suite, unpackedFiles(task.suite)];
    const suite = parseSuite(await files.text(name), name, OPERATIONS);
    const explain = task.kind === "workbench" ? {} : undefined;
    const options = { ...DEFAULTS, thorough: true, explain, ...suite.options };
    const loaded = await loadExperiments(suite.experiments, files);
    // A suite's reader cannot mend a shader, and its author wants to hear of it and of the others.
    const keepRefused = task.kind === "suite";
    const jobs = await experimentJobs(gpu, loaded, { ...options, keepRefused });
    return { command: "try", options, jobs };
  }
  const jobs = task.kind === "peaks"
    ? [...peakJobs(scaleOf(gpu.info), SEED).values()].flat()
    : featuredKernels(kernelsOf(CASES), gpu.info).map((kernel) => jobOf(kernel, "bench"));
  return { command: task.kind, options: { ...DEFAULTS, topNote: task.kind === "bench" }, jobs };
}

function progressOf(run: Results, done: number, jobs: readonly { id: string }[]): TaskProgress {
  return { kind: "progress", run, done, total: jobs.length, next: jobs[done]?.id };
}

async function selfTest(send: (progress: TaskProgress) => void): Promise<void> {
  let header: Omit<Results, "results">;
  const whole = await runSelfTest({
    async open() {
      const gpu = await openGpu();
      const created = new Date().toISOString();
      header ??= { schema: SCHEMA, command: "selftest", created, device: gpu.info };
      return gpu;
    },
    onResult: (result, done) => send(progressOf({ ...header, results: [result] }, done, CHECKS)),
  });
  send(progressOf({ ...whole, results: [] }, CHECKS.length, CHECKS));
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
  send(progressOf(runner.document(command, []), from, jobs));
  for (let at = from; at < jobs.length; at++) {
    send(progressOf(runner.document(command, await resultsOf(jobs[at], runner)), at + 1, jobs));
  }
}
