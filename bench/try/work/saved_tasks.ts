import { type DType, InputError, sizeOf, toNumbers } from "../../../kernels/runtime/mod.ts";
import type { Input, Output } from "../../cases/case.ts";
import {
  DEFAULT_TOLERANCES,
  type GivenTolerance,
  toleranceOf,
  withGiven,
} from "../../cases/default_tolerances.ts";
import type { Operation, Options } from "../../cases/operation.ts";
import { parseOptions } from "../../cases/options.ts";
import { OPERATIONS } from "../../families.ts";
import { scalarOf } from "../binding/layouts.ts";
import { mixesTypes } from "../binding/structs.ts";
import { WANT, type Wire } from "../binding/wiring.ts";
import type { TryWork } from "../experiment.ts";
import type { SavedCase, SavedTensor } from "../files.ts";
import { type CaseMetadata, parseCaseMetadata } from "./case_metadata.ts";
import { automaticValues, type TryCase, type TryTask } from "./task.ts";

/** Answers are often saved wider than the output, so its variable decides where it can. */
function outputDType(wire: Wire | undefined, want: DType, inputs: Record<string, Input>): DType {
  if (!wire) return want;
  const { contents, texture } = wire.resource;
  if (texture || mixesTypes(contents)) return sizeOf(want) <= 4 ? want : "f32";
  const scalar = scalarOf(contents);
  if (!scalar.startsWith("u")) return scalar as DType;
  if (wire.input && inputs[wire.input]) return inputs[wire.input].dtype;
  if (sizeOf(want) <= 4) return want;
  if (want === "i64") return scalar === "u64" ? want : "u32";
  const first = Object.values(inputs)[0]?.dtype;
  return first && sizeOf(first) === 2 ? first : "f32";
}

/** With no operation to give them types, the numeric flags in the metadata are the options. */
function optionsOf(
  operation: Operation | undefined,
  metadata: CaseMetadata,
  work: TryWork,
): Options {
  if (operation) return parseOptions(operation, { ...metadata.flags, ...work.options });
  const lists = Object.entries(metadata.flags)
    .map(([name, text]) => [name, text.split(",").map(Number)] as const);
  parseOptions({ name: "a --case without --op", options: {} }, work.options);
  return Object.fromEntries(lists.filter(([, values]) => values.every(Number.isFinite)));
}

function outputOf(want: SavedTensor, dtype: DType, stated: GivenTolerance = {}): Output {
  // An answer can be no closer than its own dtype holds it.
  const isCoarser = dtype in DEFAULT_TOLERANCES && want.dtype in DEFAULT_TOLERANCES &&
    sizeOf(want.dtype) < sizeOf(dtype);
  const usual = toleranceOf(isCoarser ? want.dtype : dtype);
  return { dtype, shape: want.shape, tolerance: withGiven(usual, stated) };
}

/** The work whose inputs and answers are in files. Their metadata stands in for `named`, `--op`. */
export function savedTask(saved: SavedCase, work: TryWork, named?: Operation): TryTask {
  const { names } = saved;
  const metadata = parseCaseMetadata(saved.metadata.case);
  const inputNames = names.filter((name) => !name.startsWith(WANT));
  const answered = names.filter((name) => name.startsWith(WANT))
    .map((name) => name.slice(WANT.length));
  if (answered.length === 0) {
    throw new InputError(`the case has no answers: save the right value of an output y as want.y`);
  }
  const fits = ({ inputs, outputs }: Operation): boolean =>
    inputs.every((name) => names.includes(name)) &&
    outputs.toSorted().join() === answered.toSorted().join();
  if (named && !fits(named)) {
    const tensors = [...named.inputs, ...named.outputs.map((name) => WANT + name)].join(", ");
    throw new InputError(
      `a case of ${named.name} has the tensors ${tensors}; drop --op for any other`,
    );
  }
  const operation = named ?? OPERATIONS.find((it) => it.name === metadata.op && fits(it));
  const options = optionsOf(operation, metadata, work);
  // An output that is named as an input keeps its prefix.
  const wants = Object.fromEntries(
    answered.map((name) => [names.includes(name) ? WANT + name : name, saved.need(WANT + name)]),
  );

  const caseFor = async (wires: readonly Wire[]): Promise<TryCase> => {
    const inputs: Record<string, Input> = {};
    for (const name of inputNames) {
      if (!operation?.inputs.includes(name) && !wires.some(({ input }) => input === name)) continue;
      const source = saved.need(name);
      const data = await source.read();
      inputs[name] = { dtype: source.dtype, shape: source.shape, fill: () => data };
    }
    const outputs: Record<string, Output> = {};
    const answers: Record<string, ArrayLike<number>> = {};
    for (const [name, want] of Object.entries(wants)) {
      const stated = metadata.outputs[name.replace(/^want\./, "")];
      const dtype = work.dtype ?? stated?.dtype ??
        outputDType(wires.find(({ output }) => output === name), want.dtype, inputs);
      outputs[name] = outputOf(want, dtype, stated);
      answers[name] = toNumbers(await want.read(), want.dtype);
    }
    const layouts = { ...inputs, ...outputs };
    return {
      family: operation?.family ?? "try",
      operation: operation?.name ?? "case",
      dtype: (inputs[operation?.inputs[0] ?? ""] ?? Object.values(layouts)[0]).dtype,
      name: saved.name,
      inputs,
      outputs,
      reference: () => answers,
      adapts: true,
      isOperation: operation !== undefined,
      variants: operation ? { tuned: (gpu) => operation.plan(gpu, layouts, options) } : {},
    };
  };
  const known = Object.fromEntries((operation?.inputs ?? []).map((it) => [it, saved.need(it)]));
  return {
    offer: { inputs: inputNames, outputs: Object.keys(wants) },
    automatic: automaticValues({ inputs: known, outputs: wants }, {}, options, operation),
    requested: true,
    caseFor,
  };
}
