// Settles the case that shaders are tried on: its id, its answers and its tolerances.

import {
  bytesOf,
  type DType,
  type HostArray,
  InputError,
  sizeOf,
  toNumbers,
} from "../../kernels/runtime/mod.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import { type Answers, type AnyCase, bytesMoved, type HostTensors } from "../cases/case.ts";
import {
  withGiven,
  withPooledScale,
  withTolerance,
  withTruncatedSums,
} from "../cases/default_tolerances.ts";
import { drawInputs } from "../cases/host_inputs.ts";
import { withoutPadding } from "../harness/verify/fields.ts";
import { holdsPoison } from "../harness/verify/judge.ts";
import { launchesOf, outputsOf, runAsAsked } from "../harness/verify/sanitizer/cpu_run.ts";
import { BufferPool, poison, TensorSet } from "../harness/verify/tensor_set.ts";
import { mapValues } from "../records.ts";
import type { BuiltPass, BuiltVariant, Trial } from "./build.ts";
import { linkedCase, shaderCase } from "./shader_case.ts";
import type { LoadedVariant } from "./variants.ts";
import type { TryCase, TryTask } from "./work/task.ts";

const LARGE_BYTES = 4 * 2 ** 20;

/** Runs a kernel on the CPU if that is quick, and otherwise on the GPU. */
async function outputsFrom(built: BuiltVariant, declared: AnyCase): Promise<HostArray[]> {
  const { gpu, seed } = built.trial;
  const buffers = drawInputs(declared, seed);
  using plan = declared.variants[built.name](gpu);
  const run = await runAsAsked(launchesOf(declared, plan, buffers), { seed });
  if (run.ran) {
    const fault = run.findings.find(({ severity }) => severity === "error");
    if (fault) {
      const origin = built.passes[fault.dispatch].entry.source.locate(fault.line, fault.column);
      const problem = `the reference is itself faulty: ${fault.kind}: ${fault.message}`;
      throw new CompileError(origin, problem);
    }
    if (run.coverage.whole) return outputsOf(declared, run);
  }
  using pool = new BufferPool(gpu);
  using set = new TensorSet(pool, declared, buffers);
  poison(gpu, [set]);
  plan.run(set.tensors);
  return await Promise.all(Object.keys(declared.outputs).map((name) => set.tensors[name].read()));
}

/** One byte is too little to tell the poison from an answer. */
function firstUnwritten(values: HostArray, dtype: DType): number | undefined {
  const [bytes, width] = [bytesOf(values), sizeOf(dtype)];
  if (width === 1 && dtype !== "bool") return undefined;
  for (let index = 0; index < values.length; index++) {
    if (holdsPoison(bytes, width, index)) return index;
  }
}

/** A case whose answers are the outputs of a simple shader. */
async function withShaderReference(declared: TryCase, built: BuiltVariant): Promise<TryCase> {
  await linkedCase(built, declared);
  const reference = async (tensors: HostTensors): Promise<Answers> => {
    const inputs = mapValues(declared.inputs, (input, name) => {
      return { ...input, fill: () => tensors[name].data };
    });
    const own = shaderCase(built, { ...declared, inputs });
    const results = await outputsFrom(built, own);
    return mapValues(own.outputs, (output, name) => {
      const values = results[Object.keys(own.outputs).indexOf(name)];
      const unwritten = firstUnwritten(withoutPadding(output, values), output.dtype);
      if (unwritten === undefined) return toNumbers(values, output.dtype);
      throw new InputError(
        `the reference ${built.passes[0].pass.label} never writes ${name} at index ${unwritten}; ` +
          "give it its own launch, as in --workgroups ref:X,Y",
      );
    });
  };
  return { ...declared, reference, answersAreBits: true };
}

/**
 * The case that `passes` are `tried` on, and the `usual` one that it is before the user's
 * tolerances replace its own. A shader that is `answering` becomes its reference.
 */
export async function settleCase(
  task: TryTask,
  passes: readonly BuiltPass[],
  trial: Trial,
  answering?: LoadedVariant,
): Promise<Record<"usual" | "tried", TryCase>> {
  const { experiment, seed } = trial;
  let usual = await task.caseFor(passes.flatMap(({ wires }) => wires));
  if (experiment.name !== undefined) {
    const operation = experiment.name.replaceAll("/", "-");
    usual = { ...usual, family: "try", operation, madeAt: undefined };
  }
  if (answering) usual = await withShaderReference(usual, await trial.buildAt(answering, task, {}));
  const enables = passes.flatMap(({ entry }) => entry.module.enables);
  if (!usual.isOperation && enables.some((it) => it.endsWith("subgroup_matrix"))) {
    const terms = Math.max(...Object.values(usual.inputs).flatMap(({ shape }) => shape));
    usual = withTolerance(usual, (output) => withTruncatedSums(output, terms));
  }
  usual = await withPooledScale(usual, seed);
  const tried = withTolerance(usual, ({ tolerance }) => withGiven(tolerance, experiment));
  // The smaller default sizes have been run whole, and they are the ragged ones.
  if (!task.requested && bytesMoved(usual) >= LARGE_BYTES) tried.sanitize = "sample";
  return { usual, tried };
}
