import { InputError } from "../../kernels/runtime/mod.ts";
import type { Operation } from "../cases/operation.ts";
import { findOperation, parseOptions } from "../cases/options.ts";
import type { Experiment, TryWork } from "./experiment.ts";
import { type Files, stemOf } from "./files.ts";
import { isShader, type Lineup, loadLineup } from "./lineup.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import { openCases } from "./work/case_files.ts";
import { fileTask } from "./work/file_tasks.ts";
import { loadReference } from "./work/function_reference.ts";
import { generatedTasks } from "./work/generated_tasks.ts";
import { operationTasks } from "./work/operation_tasks.ts";
import type { TryTasks } from "./work/task.ts";

/** An experiment with all its files read, which needs only a device. */
export interface Loaded extends Lineup {
  experiment: Experiment;
  tasks: TryTasks;
}

function refuse(work: TryWork, flags: readonly (keyof TryWork)[], why: string): void {
  const given = flags.find((flag) => work[flag] !== undefined);
  if (given) throw new InputError(`--${given} ${why}`);
}

/** The work that is described. `name` is what ids call work with no name of its own. */
export async function loadTasks(
  work: TryWork,
  name: string,
  files: Files,
  operations: readonly Operation[],
): Promise<TryTasks> {
  const { op, ref } = work;
  const operation = typeof op === "string" ? findOperation(operations, op) : op;
  if (work.case) {
    refuse(work, ["shape", "size", "in", "out", "ref"], "cannot go with --case, which has it all");
    const cases = await openCases(work.case, files);
    const tasks = cases.map((saved) => fileTask(saved, work, operations, operation));
    return () => tasks;
  }
  if (operation) {
    refuse(work, ["ref"], "cannot go with --op, which has its own answers");
    return operationTasks(operation, parseOptions(operation, work.options), work);
  }
  if (!work.in && !work.out) {
    throw new InputError(
      "say what the shader computes: --op NAME, or --case FILE.safetensors, or --in and --out",
    );
  }
  refuse(work, ["shape", "dtype"], "needs --op; with --in, give --size and each tensor's dtype");
  parseOptions({ name: "work without --op", options: {} }, work.options);
  if (ref && /\.(py|np[yz]|safetensors)$/i.test(ref.file)) {
    throw new InputError(
      `--ref takes JavaScript, TypeScript or WGSL, not ${ref.file}; --case takes saved tensors`,
    );
  }
  const answer = ref && !isShader(ref) ? await loadReference(ref.file, files) : undefined;
  const tasks = generatedTasks(work, name, answer);
  return () => tasks;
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

/** Reads everything that an experiment needs. `operations` are those that `op` may name. */
export async function loadExperiment(
  experiment: Experiment,
  files: Files,
  operations: readonly Operation[],
): Promise<Loaded> {
  const [{ file, passes } = {}] = experiment.shaders;
  const name = stemOf(file ?? passes?.[0]?.file ?? "").replace(/^<(.*)>$/, "$1");
  const tasks = await loadTasks(experiment, name, files, operations);
  return { experiment, tasks, ...await loadLineup(experiment, files) };
}
