import { type DType, InputError, isFloat } from "../../../kernels/runtime/mod.ts";
import type { AnyCase, Input, Output } from "../../cases/case.ts";
import { toleranceOf } from "../../cases/default_tolerances.ts";
import { withQuantisedInputs } from "../../cases/quantised_inputs.ts";
import { formatLaunch } from "../../results/ids.ts";
import type { TryWork } from "../experiment.ts";
import { functionReference, type LoadedReference } from "./function_reference.ts";
import { automaticValues, type TryTask } from "./task.ts";
import { readTensors } from "./tensor_types.ts";

type NamedSizes = Readonly<Record<string, number>>;

function usualRange(dtype: DType): readonly [number, number] {
  if (isFloat(dtype)) return [-1, 1];
  return dtype === "bool" ? [0, 2] : [dtype.startsWith("u") ? 0 : -100, 100];
}

function taskAt(work: TryWork, sizes: NamedSizes, name: string, answer?: LoadedReference): TryTask {
  const { types, formats, domains } = readTensors(work, sizes);
  const inputs: Record<string, Input> = {};
  const outputs: Record<string, Output> = {};
  for (const [tensor, { dtype, shape = [] }] of Object.entries(types)) {
    const fill = { range: domains[tensor] ?? usualRange(dtype) };
    if (Object.hasOwn(work.out!, tensor)) {
      outputs[tensor] = { dtype, shape, tolerance: toleranceOf(dtype) };
    } else inputs[tensor] = { dtype, shape, fill };
  }
  const [first] = Object.values({ ...inputs, ...outputs });
  const declared: AnyCase = {
    family: "try",
    operation: name,
    dtype: first.dtype,
    name: formatLaunch({ ...sizes, ...formats }) || first.shape.join("x") || "scalar",
    inputs,
    outputs,
    reference: answer && functionReference(answer, { inputs, outputs }, sizes),
    variants: {},
  };
  const tried = withQuantisedInputs(declared, formats);
  return {
    offer: { inputs: Object.keys(inputs), outputs: Object.keys(outputs) },
    automatic: automaticValues(declared, sizes),
    requested: true,
    caseFor: () => tried,
  };
}

/** The work that `--in`, `--out` and `--size` describe. `name` is its part of the ids. */
export function generatedTasks(work: TryWork, name: string, answer?: LoadedReference): TryTask[] {
  const outputs = Object.keys(work.out ?? {});
  if (outputs.length === 0) throw new InputError("name what is written, as in --out 'y=f32[M,N]'");
  const twice = outputs.find((output) => Object.hasOwn(work.in ?? {}, output));
  if (twice) {
    throw new InputError(
      `${twice} is both an input and an output; for work in place, call the output y, and add ` +
        `--bind ${twice}=${twice},y`,
    );
  }
  const distinct = new Map((work.size ?? [{}]).map((sizes) => [formatLaunch(sizes), sizes]));
  return Array.from(distinct.values(), (sizes) => taskAt(work, sizes, name, answer));
}
