// Reads an experiment's files. Nothing here needs a device.

import { InputError } from "../../kernels/runtime/mod.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import type { Kernel } from "../cases/case.ts";
import { findOperation, parseOptions } from "../cases/options.ts";
import { OPERATIONS } from "../families.ts";
import { kernelAt } from "../harness/selection.ts";
import { asRefusal, passAt, pointsOf } from "./build.ts";
import type { Experiment, TryWork } from "./experiment.ts";
import { type Files, openCases, stemOf } from "./files.ts";
import { isShader, type LoadedShaders, loadShaders, YOURS } from "./variants.ts";
import { loadReference } from "./work/function_reference.ts";
import { generatedTasks } from "./work/generated_tasks.ts";
import { operationTasks } from "./work/operation_tasks.ts";
import { savedTask } from "./work/saved_tasks.ts";
import type { TryTask } from "./work/task.ts";

/** An experiment with all its files read, which needs only a device. */
export interface LoadedExperiment extends LoadedShaders {
  experiment: Experiment;
  tasks: readonly TryTask[];
}

const NO_OPERATION = { name: "work without --op", options: {} };

/** Throws unless the flags describe one kind of work. */
function assertOneKind(work: TryWork): void {
  const refuse = (flags: readonly (keyof TryWork)[], why: string): void => {
    const given = flags.find((flag) => work[flag] !== undefined);
    if (given) throw new InputError(`--${given} ${why}`);
  };
  if (work.case) {
    return refuse(["shape", "size", "in", "out", "ref"], "cannot go with --case, which has it all");
  }
  if (work.op) return refuse(["ref"], "cannot go with --op, which has its own answers");
  if (!work.in && !work.out) {
    throw new InputError(
      "say what the shader computes: --op NAME, or --case FILE.safetensors, or --in and --out",
    );
  }
  refuse(["shape", "dtype"], "needs --op; with --in, give --size and each tensor's dtype");
  if (work.ref && /\.(py|np[yz]|safetensors)$/i.test(work.ref.file)) {
    throw new InputError(
      `--ref takes JavaScript, TypeScript or WGSL, not ${work.ref.file}; --case takes saved tensors`,
    );
  }
}

async function loadTasks(experiment: Experiment, files: Files): Promise<TryTask[]> {
  const { op, ref, shaders: [{ file, passes } = {}] } = experiment;
  const operation = op === undefined ? op : findOperation(OPERATIONS, op);
  assertOneKind(experiment);
  if (experiment.case) {
    const cases = await openCases(experiment.case, files);
    return cases.map((saved) => savedTask(saved, experiment, operation));
  }
  const options = parseOptions(operation ?? NO_OPERATION, experiment.options);
  if (operation) return operationTasks(operation, options, experiment);
  const name = stemOf(file ?? passes?.[0]?.file ?? "").replace(/^<(.*)>$/, "$1");
  const answer = ref && !isShader(ref) ? await loadReference(ref.file, files) : undefined;
  return generatedTasks(experiment, name, answer);
}

/** Among several experiments, a fault that names no place in a file says whose it is. */
export async function eachExperiment<T, R>(
  experiments: readonly T[],
  use: (experiment: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  try {
    for (const experiment of experiments) results.push(await use(experiment));
    return results;
  } catch (error) {
    if (experiments.length > 1 && error instanceof InputError && !(error instanceof CompileError)) {
      error.message = `kernel ${results.length + 1} of the suite: ${error.message}`;
    }
    throw error;
  }
}

/** Reads everything that experiments need. */
export function loadExperiments(
  experiments: readonly Experiment[],
  files: Files,
): Promise<LoadedExperiment[]> {
  return eachExperiment(experiments, async (experiment) => {
    const tasks = await loadTasks(experiment, files);
    return { experiment, tasks, ...await loadShaders(experiment, files) };
  });
}

/** The kernels that a lone shader would have on a GPU. They have cases, but cannot be run. */
export async function listKernels(experiment: Experiment, files: Files): Promise<Kernel[]> {
  return await Array.fromAsync(
    await loadTasks(experiment, files),
    async (task) => kernelAt({ declared: await task.caseFor([]), variant: YOURS }),
  );
}

/** The shaders and included files that an experiment uses, at any size and point of its sweeps. */
export function filesUsedBy({ tasks, variants, reference }: LoadedExperiment): Set<string> {
  const used = new Set<string>();
  for (const variant of reference ? [...variants, reference] : variants) {
    const expansions = tasks.flatMap(({ automatic }) =>
      pointsOf(variant, automatic).map((point) => {
        try {
          return variant.passes.flatMap((pass) => [...passAt(pass, point, automatic).source.files]);
        } catch (error) {
          return asRefusal(error);
        }
      })
    );
    const files = expansions.filter((it) => Array.isArray(it)).flat();
    if (files.length === 0 && expansions.length > 0) throw expansions[0];
    for (const file of files) used.add(file);
    for (const { template } of variant.passes) used.add(template.name);
  }
  return used;
}
