import { type DType, InputError } from "../../../kernels/runtime/mod.ts";
import { assertDType } from "../../../kernels/runtime/tensor/dtype.ts";
import { sameList } from "../../../kernels/runtime/tensor/layout.ts";
import { BLOCK_VALUES } from "../../../references/quantised.ts";
import type { AnyCase, Input } from "../../cases/case.ts";
import { caseOf, type Operation, type Options } from "../../cases/operation.ts";
import { flagOf } from "../../cases/options.ts";
import { scalarOf } from "../binding/layouts.ts";
import type { Wire } from "../binding/wiring.ts";
import type { TryWork } from "../experiment.ts";
import { extremesOf } from "../../cases/hard_inputs.ts";
import { withQuantisedInputs } from "./quantised_inputs.ts";
import { automaticValues, type TrySubject, type TryTask, type TryTasks } from "./task.ts";
import { formatsOf, type TensorNotation, tensorTypeOf } from "./tensor_types.ts";
import {
  DEFAULT_TOLERANCES,
  operationTolerance,
  withTolerance,
} from "../../cases/default_tolerances.ts";

type Shape = readonly number[];

/** An operation at one size. `sizes` has its axes' names, and any others that `--size` gives. */
interface Sized {
  operation: Operation;
  options: Options;
  shape: Shape;
  sizes: Readonly<Record<string, number>>;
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
function typesOf({ operation, sizes }: Sized, work: TryWork): Record<string, TensorNotation> {
  const sides = [["--in", work.in, operation.inputs], [
    "--out",
    work.out,
    operation.outputs,
  ]] as const;
  return Object.fromEntries(
    sides.flatMap(([flag, texts = {}, names]) =>
      Object.entries(texts).map((entry) => {
        if (names.includes(entry[0])) return [entry[0], tensorTypeOf(flag, entry, sizes)];
        throw new InputError(`${flag} ${entry[0]}: ${operation.name} has only ${names.join(", ")}`);
      })
    ),
  );
}

function retyped(declared: AnyCase, types: Readonly<Record<string, TensorNotation>>): AnyCase {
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
    else if (dtype !== own.dtype) outputs[name] = { dtype, shape: own.shape };
    if (format || dtype !== own.dtype) changes.push(`${name}=${format ?? dtype}`);
  }
  const variants = changes.length > 0 ? {} : declared.variants;
  return { ...declared, inputs, outputs, variants, name: [declared.name, ...changes].join(",") };
}

function subjectOf(sized: Sized, dtype: DType, work: TryWork): TrySubject {
  const { operation, options, shape, sizes } = sized;
  const changed = Object.entries(options)
    .filter(([option, value]) => String(value) !== String(operation.options[option].default));
  const own = caseOf(operation, shape, dtype, { options: Object.fromEntries(changed) });
  const inputs = Object.entries(own.inputs).map(([tensor, input], position) => [
    tensor,
    withRange(input, !operation.axes || position === 0 ? work.range : undefined),
  ]);
  const further = Object.entries(sizes).filter(([name]) => !operation.axes?.includes(name));
  const name = [own.name, ...further.map((size) => size.join("="))].join(",");
  const types = typesOf(sized, work);
  const madeAt = work.range || work.in || work.out ? undefined : shape;
  const declared = retyped({ ...own, name, madeAt, inputs: Object.fromEntries(inputs) }, types);
  const isPlainFloat = dtype in DEFAULT_TOLERANCES && declared.name === name;
  const switches = Object.entries(options).filter(([, value]) => typeof value === "boolean");
  return withQuantisedInputs({
    declared: withTolerance(declared, operationTolerance),
    extremes: isPlainFloat ? extremesOf(operation, declared) : undefined,
    lookalikes: Object.fromEntries(switches.map(([option, isOn]) => [
      `${isOn ? "without" : "with"} ${flagOf(option)}`,
      () => subjectOf({ ...sized, options: { ...options, [option]: !isOn } }, dtype, work),
    ])),
  }, formatsOf(types));
}

function sizedAt(operation: Operation, options: Options, shape: Shape, further = {}): Sized {
  const { name, axes } = operation;
  if (axes && axes.length !== shape.length) {
    throw new InputError(`${name} takes --shape ${axes.join("x")}, not ${shape.join("x")}`);
  }
  const named = (axes ?? []).map((axis, index) => [axis, shape[index]]);
  return { operation, options, shape, sizes: { ...Object.fromEntries(named), ...further } };
}

function shapeOf({ name, axes }: Operation, sizes: Sized["sizes"]): Shape {
  if (axes?.every((axis) => Number.isInteger(sizes[axis]) && sizes[axis] > 0)) {
    return axes.map((axis) => sizes[axis]);
  }
  throw new InputError(
    axes
      ? `--size of ${name} needs ${axes.join(", ")}, whole and above 0`
      : `${name} takes --shape`,
  );
}

/** Rounds a default shape up along the axes that quantised inputs are cut into blocks along. */
function inWholeBlocks(sized: Sized, work: TryWork): Sized {
  const { operation, options, shape } = sized;
  const quantised = Object.keys(formatsOf(typesOf(sized, work)));
  const lengths = (at: Shape): string => {
    const { inputs } = operation.problem(at, "f32", options);
    return quantised.map((name) => inputs[name].shape.at(-1)).join();
  };
  const rounded = shape.map((size, axis) =>
    lengths(shape.with(axis, size + 1)) === lengths(shape)
      ? size
      : Math.ceil(size / BLOCK_VALUES) * BLOCK_VALUES
  );
  return sizedAt(operation, options, rounded);
}

/** A built-in operation, on seeded inputs. */
export function operationTasks(operation: Operation, options: Options, work: TryWork): TryTasks {
  if (work.dtype) assertDType(`--dtype of ${operation.name}`, work.dtype, operation.dtypes);
  const requested = [
    ...(work.shape ?? []).map((shape) => sizedAt(operation, options, shape)),
    ...(work.size ?? []).map((it) => sizedAt(operation, options, shapeOf(operation, it), it)),
  ];
  const dtypeOf = (wires: readonly Wire[]): DType | undefined =>
    work.dtype ?? impliedDType(operation, wires);
  const taskOf = (sized: Sized): TryTask => ({
    offer: operation,
    automatic: automaticValues(
      operation.problem(sized.shape, work.dtype ?? "f32", options),
      Object.fromEntries(
        Object.entries(sized.sizes).filter(([it]) => !operation.axes?.includes(it)),
      ),
      options,
      operation,
    ),
    requested: requested.length > 0,
    dtypeOf,
    subject: (wires) => subjectOf(sized, dtypeOf(wires) ?? "f32", work),
  });
  return (software) => {
    const { everywhere, onGpu } = operation.defaultShapes;
    const all = requested.length > 0 ? requested : [...everywhere, ...software ? [] : onGpu]
      .map((shape) => inWholeBlocks(sizedAt(operation, options, shape), work));
    const distinct = new Map(all.map((it) => [JSON.stringify([it.shape, it.sizes]), it]));
    return Array.from(distinct.values(), taskOf);
  };
}
