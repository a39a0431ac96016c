import {
  type DType,
  type HostArray,
  InputError,
  sizeOf,
  toNumbers,
} from "../../kernels/runtime/mod.ts";
import { bytesOf } from "../../kernels/runtime/tensor/dtype.ts";
import type { Answers, AnyCase } from "../cases/case.ts";
import { InputMaker } from "../cases/host_inputs.ts";
import { withoutPadding } from "../harness/verify/fields.ts";
import { holdsPoison } from "../harness/verify/judge.ts";
import { launchesOf, outputsOf, runQuickly } from "../harness/verify/sanitizer/cpu_run.ts";
import { poison, TensorSet } from "../harness/verify/tensor_set.ts";
import { type BuiltVariant, shaderCase } from "./shader_case.ts";
import { CompileError, excerptOf } from "../../wgsl/read/template/source.ts";
import type { TryCase } from "./work/task.ts";

/** Runs a kernel on the CPU if that is quick, and otherwise on the GPU. */
async function outputsFrom(built: BuiltVariant, declared: AnyCase): Promise<HostArray[]> {
  const buffers = new InputMaker(built.seed).buffersOf(declared);
  using plan = declared.variants[built.name](built.gpu);
  const run = await runQuickly(launchesOf({ declared, plan, buffers }), { seed: built.seed });
  if (run.ran) {
    const fault = run.findings.find(({ severity }) => severity === "error");
    if (fault) {
      const origin = built.passes[fault.dispatch].entry.source.locate(fault.line, fault.column);
      const problem = `the reference is itself faulty: ${fault.kind}: ${fault.message}`;
      throw new CompileError(origin, problem, excerptOf(origin));
    }
    if (run.coverage.whole) return outputsOf(declared, run);
  }
  using set = TensorSet.upload(built.gpu, declared, buffers);
  poison(built.gpu, [set]);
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
export function withShaderReference(declared: TryCase, built: BuiltVariant): TryCase {
  const reference: AnyCase["reference"] = async (tensors): Promise<Answers> => {
    const inputs = Object.entries(declared.inputs)
      .map(([name, input]) => [name, { ...input, fill: () => tensors[name].data }]);
    const given = { ...declared, inputs: Object.fromEntries(inputs) };
    const own = shaderCase(built, given);
    const outputs = await outputsFrom(built, own);
    return Object.fromEntries(
      Object.entries(declared.outputs).map(([name, { dtype }], position) => {
        const unwritten = firstUnwritten(
          withoutPadding(own.outputs[name], outputs[position]),
          dtype,
        );
        if (unwritten === undefined) return [name, toNumbers(outputs[position], dtype)];
        throw new InputError(
          `the reference ${
            built.passes[0].pass.label
          } never writes ${name} at index ${unwritten}; ` +
            "give it its own launch, as in --workgroups ref:X,Y",
        );
      }),
    );
  };
  return { ...declared, reference, answersAreBits: true };
}
