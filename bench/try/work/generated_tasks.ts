import { type DType, InputError, isFloat } from "../../../kernels/runtime/mod.ts";
import type { AnyCase, Input } from "../../cases/case.ts";
import { toleranceOf } from "../../cases/default_tolerances.ts";
import { withQuantisedInputs } from "../../cases/quantised_inputs.ts";
import { mapValues } from "../../records.ts";
import { formatLaunch } from "../../results/ids.ts";
import type { Assignments, TryWork } from "../experiment.ts";
import { functionReference, type LoadedReference } from "./function_reference.ts";
import { automaticValues, type TryTask } from "./task.ts";
import { formatsOf, type TensorNotation, tensorTypeOf } from "./tensor_types.ts";

type NamedSizes = Readonly<Record<string, number>>;
type Shaped = TensorNotation & { shape: number[] };

function typesOf(
  flag: "--in" | "--out",
  texts: Assignments,
  sizes: NamedSizes,
): Record<string, Shaped> {
  return mapValues(texts, (text, name) => {
    const type = tensorTypeOf(flag, name, text, sizes);
    if (type.shape) return type as Shaped;
    throw new InputError(`${flag} ${name}=${text} needs its sizes, as in ${text}[M,K]`);
  });
}

function usualRange(dtype: DType, ofFloats: TryWork["range"] = [-1, 1]): readonly [number, number] {
  if (isFloat(dtype)) return ofFloats;
  return dtype === "bool" ? [0, 2] : [dtype.startsWith("u") ? 0 : -100, 100];
}

function taskAt(work: TryWork, sizes: NamedSizes, name: string, answer?: LoadedReference): TryTask {
  const given = typesOf("--in", work.in ?? {}, sizes);
  const inputs = mapValues(given, ({ dtype, shape, range }): Input => ({
    dtype,
    shape,
    fill: { range: range ?? usualRange(dtype, work.range) },
  }));
  const outputs = mapValues(
    typesOf("--out", work.out!, sizes),
    ({ dtype, shape }) => ({ dtype, shape, tolerance: toleranceOf(dtype) }),
  );
  const [first] = Object.values({ ...inputs, ...outputs });
  const formats = formatsOf(given);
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
