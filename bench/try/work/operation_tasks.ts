import { type DType, InputError, isFloat, numel, sizeOf } from "../../../kernels/runtime/mod.ts";
import { sameList } from "../../../kernels/runtime/tensor/layout.ts";
import { BLOCK_VALUES } from "../../../references/quantised.ts";
import type { AnyCase, Input } from "../../cases/case.ts";
import {
  type GivenTolerance,
  operationTolerance,
  withRoundedFactors,
  withTolerance,
  withTruncatedSums,
} from "../../cases/default_tolerances.ts";
import { hardCasesOf } from "../../cases/hard_inputs.ts";
import { caseOf, type Operation, type Options, type StoredTypes } from "../../cases/operation.ts";
import { flagOf, refusalOf } from "../../cases/options.ts";
import { withQuantisedInputs } from "../../cases/quantised_inputs.ts";
import { mapValues } from "../../records.ts";
import { scalarOf } from "../binding/layouts.ts";
import type { Wire } from "../binding/wiring.ts";
import type { TryWork } from "../experiment.ts";
import { automaticValues, type TryCase, type TryTask } from "./task.ts";
import { type GivenTensors, readTensors } from "./tensor_types.ts";

/** An operation's shape, and what `--size` gives beside its axes. */
interface OperationSize {
  shape: readonly number[];
  further?: Readonly<Record<string, number>>;
}

/** An operation at one size, with all that the flags say of it. */
interface Sized extends OperationSize, GivenTensors, GivenTolerance {
  operation: Operation;
  options: Options;
}

/** The type of the first input's variable. Words may hold anything, so they imply none. */
function impliedDType({ inputs, dtypes }: Operation, wires: readonly Wire[]): DType | undefined {
  return wires.filter(({ input }) => input === inputs[0])
    .map(({ resource }) => dtypes.find((it) => it === scalarOf(resource.contents) && it !== "u32"))
    .find(Boolean);
}

function withRange(input: Input, range?: readonly [number, number]): Input {
  if (!range) return input;
  const fill = typeof input.fill === "object" ? input.fill : undefined;
  // Comparisons keep their few distinct values, so that equal pairs stay common.
  const step = fill?.step && Math.max((range[1] - range[0]) / 4, isFloat(input.dtype) ? 0 : 1);
  return { ...input, fill: { ...fill, range, step } };
}

/** Reads what the flags say of an operation's tensors at one size. */
function sizedBy(
  work: TryWork,
  operation: Operation,
  options: Options,
  size: OperationSize,
): Sized {
  const axes = Object.fromEntries(operation.axes?.map((axis, at) => [axis, size.shape[at]]) ?? []);
  const tensors = readTensors(work, { ...axes, ...size.further }, operation);
  return { ...size, ...tensors, operation, options, rtol: work.rtol, atol: work.atol };
}

/** The operation's own case, with the tensors as the flags have them. */
function typedCase(sized: Sized, dtype: DType): AnyCase {
  const { operation, options, types, domains, further = {} } = sized;
  const changed = Object.entries(options)
    .filter(([option, value]) => String(value) !== String(operation.options[option].default));
  const own = caseOf(operation, sized.shape, dtype, { options: Object.fromEntries(changed) });
  const names = [own.name, ...Object.entries(further).map((size) => size.join("="))];
  for (const [name, { dtype, format, shape }] of Object.entries(types)) {
    const usual = own.inputs[name] ?? own.outputs[name];
    if (shape && !sameList(shape, usual.shape)) {
      throw new InputError(`${name} of ${operation.name} is [${usual.shape}] here, not [${shape}]`);
    }
    if (format || dtype !== usual.dtype) names.push(`${name}=${format ?? dtype}`);
  }
  const inputs = mapValues(own.inputs, (input, name) => {
    return withRange({ ...input, dtype: (types[name] ?? input).dtype }, domains[name]);
  });
  const outputs = mapValues(own.outputs, (output, name) => {
    const { dtype } = types[name] ?? output;
    if (dtype === output.dtype) return output;
    const like = operation.dtypes.includes(dtype) &&
      operation.problem(sized.shape, dtype, options).outputs[name];
    return like && like.dtype === dtype ? like : { dtype, shape: output.shape };
  });
  return { ...own, inputs, outputs, name: names.join(",") };
}

function caseAt(sized: Sized, dtype: DType): TryCase {
  const { operation, options, shape, types, formats, domains } = sized;
  const typed = typedCase(sized, dtype);
  // Products of 16-bit inputs are what tensor cores compute.
  const halves = Object.values(typed.inputs).filter(({ dtype }) => sizeOf(dtype) === 2).length;
  const roundsFactors = dtype === "f16" &&
    (operation.computesFactors || Object.keys(formats).length > 0);
  const plain = withTolerance(typed, (own) => {
    const output = { ...own, tolerance: operationTolerance(own) };
    const terms = halves > 1 ? (typed.flops ?? 0) / 2 / numel(output.shape) : 0;
    return roundsFactors ? withRoundedFactors(output) : withTruncatedSums(output, terms);
  });
  const stored = <C extends AnyCase>(each: C): C =>
    withQuantisedInputs({ ...each, isOperation: true }, formats);
  const declared = stored(plain);
  const layouts = { ...declared.inputs, ...declared.outputs };
  const hasUsualInputs = Object.keys({ ...types, ...domains }).length === 0;
  const switches = Object.entries(options).filter(([, value]) => typeof value === "boolean");
  return {
    ...declared,
    hardCases: hardCasesOf(operation, plain, sized).map(stored),
    variants: { tuned: (gpu) => operation.plan(gpu, layouts, options) },
    hasUsualInputs,
    madeAt: hasUsualInputs ? shape : undefined,
    lookalikes: Object.fromEntries(switches.map(([option, isOn]) => [
      `${isOn ? "without" : "with"} ${flagOf(option)}`,
      () => caseAt({ ...sized, options: { ...options, [option]: !isOn } }, dtype),
    ])),
  };
}

/** Splits a `--size` into a shape and the rest. */
function splitSize({ name, axes }: Operation, sizes: Record<string, number>): OperationSize {
  if (!axes) throw new InputError(`${name} takes --shape`);
  if (!axes.every((axis) => Number.isInteger(sizes[axis]) && sizes[axis] > 0)) {
    throw new InputError(`--size of ${name} needs ${axes.join(", ")}, whole and above 0`);
  }
  const further = Object.entries(sizes).filter(([size]) => !axes.includes(size));
  return { shape: axes.map((axis) => sizes[axis]), further: Object.fromEntries(further) };
}

/** Rounds a default shape up along the axes that quantised inputs are cut into blocks along. */
function inWholeBlocks({ operation, options, shape, formats }: Sized): OperationSize {
  const quantised = Object.keys(formats);
  const lengths = (at: readonly number[]): string =>
    quantised.map((name) => operation.problem(at, "f32", options).inputs[name].shape.at(-1)).join();
  const rounded = shape.map((size, axis) =>
    lengths(shape.with(axis, 2 * size)) === lengths(shape)
      ? size
      : Math.ceil(size / BLOCK_VALUES) * BLOCK_VALUES
  );
  return { shape: rounded };
}

/** A built-in operation, on seeded inputs. */
export function operationTasks(operation: Operation, options: Options, work: TryWork): TryTask[] {
  const { everywhere, onGpu } = operation.defaultShapes;
  const at = (size: OperationSize): Sized => sizedBy(work, operation, options, size);
  const given: OperationSize[] = [
    ...(work.shape ?? []).map((shape) => ({ shape })),
    ...(work.size ?? []).map((sizes) => splitSize(operation, sizes)),
  ];
  const [requested, { dtype = "f32" }] = [given.length > 0, work];
  const sizes = requested
    ? given
    : [...everywhere, ...onGpu].map((shape) => inWholeBlocks(at({ shape })));
  const dtypeOf = (wires: readonly Wire[]): DType | undefined =>
    work.dtype ?? impliedDType(operation, wires);
  const tasks = new Map<string, TryTask>();
  for (const [index, { shape, further = {} }] of sizes.entries()) {
    const refusal = refusalOf(operation, dtype, shape);
    if (refusal) throw refusal;
    const key = JSON.stringify([shape, further]);
    if (tasks.has(key)) continue;
    const [sized, problem] = [at({ shape, further }), operation.problem(shape, dtype, options)];
    tasks.set(key, {
      offer: operation,
      automatic: automaticValues(problem, further, options, operation),
      requested,
      needsGpu: !requested && index >= everywhere.length,
      dtypeOf,
      caseFor: (wires) => caseAt(sized, dtypeOf(wires) ?? "f32"),
    });
  }
  return [...tasks.values()];
}

/** The types that `--in` and `--out` give an operation's tensors, for its starter. */
export function storedTypesOf(operation: Operation, work: TryWork): StoredTypes {
  const { types } = sizedBy(work, operation, {}, { shape: operation.defaultShapes.everywhere[0] });
  return mapValues(types, ({ dtype, format }) => format ?? dtype);
}
