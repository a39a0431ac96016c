import { type DType, InputError, numel, sizeOf } from "../../../kernels/runtime/mod.ts";
import { sameList } from "../../../kernels/runtime/tensor/layout.ts";
import { BLOCK_VALUES } from "../../../references/quantised.ts";
import type { AnyCase, Input } from "../../cases/case.ts";
import {
  operationTolerance,
  withRoundedFactors,
  withTolerance,
  withTruncatedSums,
} from "../../cases/default_tolerances.ts";
import { hardCasesOf } from "../../cases/hard_inputs.ts";
import { caseOf, type Operation, type Options, type StoredTypes } from "../../cases/operation.ts";
import { flagOf, parseOptions, refusalOf } from "../../cases/options.ts";
import { withQuantisedInputs } from "../../cases/quantised_inputs.ts";
import { scalarOf } from "../binding/layouts.ts";
import type { Wire } from "../binding/wiring.ts";
import type { TryWork } from "../experiment.ts";
import { automaticValues, type TryCase, type TryTask } from "./task.ts";
import { formatsOf, type TensorNotation, tensorTypeOf } from "./tensor_types.ts";

/** An operation at one size. */
interface Sized {
  operation: Operation;
  options: Options;
  shape: readonly number[];
  /** What `--size` gives beside the operation's axes. */
  further: Readonly<Record<string, number>>;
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
  const step = fill?.step && Math.max((range[1] - range[0]) / 4, /f/.test(input.dtype) ? 0 : 1);
  return { ...input, fill: { ...fill, range, step } };
}

/** What `--in` and `--out` change in an operation's tensors. */
function typesOf(
  { operation, shape, further }: Sized,
  work: TryWork,
): Record<string, TensorNotation> {
  const axes = (operation.axes ?? []).map((axis, index) => [axis, shape[index]]);
  const sizes = { ...Object.fromEntries(axes), ...further };
  const side = (
    flag: "--in" | "--out",
    names: readonly string[],
    texts = {},
  ): [string, TensorNotation][] =>
    Object.entries<string>(texts).map((entry) => {
      if (names.includes(entry[0])) return [entry[0], tensorTypeOf(flag, entry, sizes)];
      throw new InputError(`${flag} ${entry[0]}: ${operation.name} has only ${names.join(", ")}`);
    });
  return Object.fromEntries([
    ...side("--in", operation.inputs, work.in),
    ...side("--out", operation.outputs, work.out),
  ]);
}

function retyped(
  { operation, options, shape: size }: Sized,
  declared: AnyCase,
  types: Readonly<Record<string, TensorNotation>>,
): AnyCase {
  const [inputs, outputs] = [{ ...declared.inputs }, { ...declared.outputs }];
  const changes: string[] = [];
  for (const [name, { dtype, format, shape, range }] of Object.entries(types)) {
    const own = inputs[name] ?? outputs[name];
    if (shape && !sameList(shape, own.shape)) {
      throw new InputError(
        `${name} of ${declared.operation} is [${own.shape}] here, not [${shape}]`,
      );
    }
    if (name in inputs) inputs[name] = withRange({ ...inputs[name], dtype }, range);
    else if (dtype !== own.dtype) {
      const like = operation.dtypes.includes(dtype) &&
        operation.problem(size, dtype, options).outputs[name];
      outputs[name] = like && like.dtype === dtype ? like : { dtype, shape: own.shape };
    }
    if (format || dtype !== own.dtype) changes.push(`${name}=${format ?? dtype}`);
  }
  return { ...declared, inputs, outputs, name: [declared.name, ...changes].join(",") };
}

function caseAt(sized: Sized, dtype: DType, work: TryWork): TryCase {
  const { operation, options, shape, further } = sized;
  const changed = Object.entries(options)
    .filter(([option, value]) => String(value) !== String(operation.options[option].default));
  const own = caseOf(operation, shape, dtype, { options: Object.fromEntries(changed) });
  const inputs = Object.entries(own.inputs).map(([tensor, input], position) => [
    tensor,
    withRange(input, !operation.axes || position === 0 ? work.range : undefined),
  ]);
  const name = [own.name, ...Object.entries(further).map((size) => size.join("="))].join(",");
  const types = typesOf(sized, work);
  const typed = retyped(sized, { ...own, name, inputs: Object.fromEntries(inputs) }, types);
  // Products of 16-bit inputs are what tensor cores compute.
  const halves = Object.values(typed.inputs).filter(({ dtype }) => sizeOf(dtype) === 2).length;
  const roundsFactors = dtype === "f16" &&
    (operation.computesFactors || Object.values(types).some(({ format }) => format));
  const plain = withTolerance(typed, (own) => {
    const output = { ...own, tolerance: operationTolerance(own) };
    const terms = halves > 1 ? (typed.flops ?? 0) / 2 / numel(output.shape) : 0;
    return roundsFactors ? withRoundedFactors(output) : withTruncatedSums(output, terms);
  });
  const domains = Object.fromEntries(operation.inputs.map((tensor, position) => [
    tensor,
    types[tensor]?.range ?? (!operation.axes || position === 0 ? work.range : undefined),
  ]));
  const stored = <C extends AnyCase>(each: C): C =>
    withQuantisedInputs({ ...each, isOperation: true }, formatsOf(types));
  const declared = stored(plain);
  const layouts = { ...declared.inputs, ...declared.outputs };
  const hasUsualInputs = !work.range && !work.in && !work.out;
  const switches = Object.entries(options).filter(([, value]) => typeof value === "boolean");
  return {
    ...declared,
    hardCases: hardCasesOf(operation, plain, { rtol: work.rtol, atol: work.atol, domains }).map(
      stored,
    ),
    variants: operation.plan ? { tuned: (gpu) => operation.plan!(gpu, layouts, options) } : {},
    hasUsualInputs,
    madeAt: hasUsualInputs ? shape : undefined,
    lookalikes: Object.fromEntries(switches.map(([option, isOn]) => [
      `${isOn ? "without" : "with"} ${flagOf(option)}`,
      () => caseAt({ ...sized, options: { ...options, [option]: !isOn } }, dtype, work),
    ])),
  };
}

/** Splits a `--size` into a shape and the rest. */
function shapeFrom(
  { name, axes }: Operation,
  sizes: Sized["further"],
): Pick<Sized, "shape" | "further"> {
  if (!axes) throw new InputError(`${name} takes --shape`);
  if (!axes.every((axis) => Number.isInteger(sizes[axis]) && sizes[axis] > 0)) {
    throw new InputError(`--size of ${name} needs ${axes.join(", ")}, whole and above 0`);
  }
  const further = Object.entries(sizes).filter(([size]) => !axes.includes(size));
  return { shape: axes.map((axis) => sizes[axis]), further: Object.fromEntries(further) };
}

/** Rounds a default shape up along the axes that quantised inputs are cut into blocks along. */
function inWholeBlocks(sized: Sized, work: TryWork): Sized {
  const { operation, options, shape } = sized;
  const quantised = Object.keys(formatsOf(typesOf(sized, work)));
  const lengths = (at: readonly number[]): string =>
    quantised.map((name) => operation.problem(at, "f32", options).inputs[name].shape.at(-1)).join();
  const rounded = shape.map((size, axis) =>
    lengths(shape.with(axis, 2 * size)) === lengths(shape)
      ? size
      : Math.ceil(size / BLOCK_VALUES) * BLOCK_VALUES
  );
  return { ...sized, shape: rounded };
}

/** A built-in operation, on seeded inputs. */
export function operationTasks(operation: Operation, work: TryWork): TryTask[] {
  const options = parseOptions(operation, work.options);
  const { everywhere, onGpu } = operation.defaultShapes;
  const at = (shape: readonly number[]): Sized => ({ operation, options, shape, further: {} });
  const requested = [
    ...(work.shape ?? []).map(at),
    ...(work.size ?? []).map((sizes) => ({ operation, options, ...shapeFrom(operation, sizes) })),
  ];
  const sizes = requested.length > 0
    ? requested
    : [...everywhere, ...onGpu].map((shape) => inWholeBlocks(at(shape), work));
  const dtypeOf = (wires: readonly Wire[]): DType | undefined =>
    work.dtype ?? impliedDType(operation, wires);
  const tasks = new Map<string, TryTask>();
  for (const [index, sized] of sizes.entries()) {
    const [{ shape, further }, dtype] = [sized, work.dtype ?? "f32"];
    const [refusal, key] = [refusalOf(operation, dtype, shape), JSON.stringify([shape, further])];
    if (refusal) throw refusal;
    if (tasks.has(key)) continue;
    tasks.set(key, {
      offer: operation,
      automatic: automaticValues(
        operation.problem(shape, dtype, options),
        further,
        options,
        operation,
      ),
      requested: requested.length > 0,
      needsGpu: requested.length === 0 && index >= everywhere.length,
      dtypeOf,
      caseFor: (wires) => caseAt(sized, dtypeOf(wires) ?? "f32", work),
    });
  }
  return [...tasks.values()];
}

/** The types that `--in` and `--out` give an operation's tensors, for its starter. */
export function storedTypesOf(operation: Operation, work: TryWork): StoredTypes {
  const [shape] = operation.defaultShapes.everywhere;
  const types = Object.entries(typesOf({ operation, options: {}, shape, further: {} }, work));
  return Object.fromEntries(types.map(([name, { dtype, format }]) => [name, format ?? dtype]));
}
