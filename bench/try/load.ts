// Reads an experiment's files. Nothing here needs a device.

import { InputError } from "../../kernels/runtime/mod.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import type { Kernel } from "../cases/case.ts";
import type { Operation } from "../cases/operation.ts";
import { findOperation } from "../cases/options.ts";
import { kernelAt } from "../harness/search.ts";
import type { Experiment, TryWork } from "./experiment.ts";
import { type Files, stemOf } from "./files.ts";
import { isShader, type LoadedShaders, loadShaders, passAt, pointsOf, YOURS } from "./variants.ts";
import { loadReference } from "./work/function_reference.ts";
import { generatedTasks } from "./work/generated_tasks.ts";
import { operationTasks } from "./work/operation_tasks.ts";
import { savedTasks } from "./work/saved_tasks.ts";
import type { TryTask } from "./work/task.ts";

/** An experiment with all its files read, which needs only a device. */
export interface LoadedExperiment extends LoadedShaders {
  experiment: Experiment;
  tasks: readonly TryTask[];
}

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

async function loadTasks(
  experiment: Experiment,
  files: Files,
  operations: readonly Operation[],
): Promise<TryTask[]> {
  const { op, ref, shaders: [{ file, passes } = {}] } = experiment;
  const operation = op === undefined ? op : findOperation(operations, op);
  assertOneKind(experiment);
  if (experiment.case) return await savedTasks(experiment, files, operations, operation);
  if (operation) return operationTasks(operation, experiment);
  const name = stemOf(file ?? passes?.[0]?.file ?? "").replace(/^<(.*)>$/, "$1");
  const answer = ref && !isShader(ref) ? await loadReference(ref.file, files) : undefined;
  return generatedTasks(experiment, name, answer);
}

/** Reads everything that an experiment needs. `operations` are those that `op` may name. */
export async function loadExperiment(
  experiment: Experiment,
  files: Files,
  operations: readonly Operation[],
): Promise<LoadedExperiment> {
  const tasks = await loadTasks(experiment, files, operations);
  return { experiment, tasks, ...await loadShaders(experiment, files) };
}

/** The kernels that a lone shader would have on a GPU. They have cases, but cannot be run. */
export async function listKernels(
  experiment: Experiment,
  files: Files,
  operations: readonly Operation[],
): Promise<Kernel[]> {
  return await Array.fromAsync(
    await loadTasks(experiment, files, operations),
    async (task) => kernelAt({ declared: await task.caseFor([]), variant: YOURS }, {}),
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
          if (error instanceof CompileError) return error;
          throw error;
        }
      })
    );
    const files = expansions.filter((it) => Array.isArray(it)).flat();
    if (files.length === 0 && expansions.length > 0) throw expansions[0];
    for (const file of [...files, ...variant.passes.map(({ template }) => template.name)]) {
      used.add(file);
    }
  }
  return used;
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
