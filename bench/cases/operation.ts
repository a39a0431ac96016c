import type { DType, Gpu, Launch, LayoutInit, Plan } from "../../kernels/runtime/mod.ts";
import type { Quantisation } from "../../references/quantised.ts";
import { mapValues } from "../records.ts";
import type { Answers, Case, HostTensors } from "./case.ts";
import type { HardRows } from "./hard_rows.ts";
import { withRepeatedRows } from "./repeated_rows.ts";

/** The value of an operation's option. */
export type OptionValue = number | string | boolean | readonly number[];

/** Option values by their camel-case names. */
export type Options = Readonly<Record<string, OptionValue>>;

/** An option, whose flag is its name in kebab case. Its default gives its type; `false`, a switch. */
export interface OptionSpec {
  /** A line of help. */
  description: string;
  /** The value when none is given. */
  default: OptionValue;
  /** The values that a string option may have. */
  choices?: readonly string[];
}

/** The tensors and the work of an operation at one size. */
export type Problem = Pick<Case, "inputs" | "outputs" | "bytes" | "flops">;

/** The tensors that are stored otherwise than their operation has them, by name. */
export type StoredTypes = Readonly<Record<string, DType | Quantisation>>;

/** Shapes, smallest first. Some should be ragged: no multiple of any tile or workgroup. */
export interface DefaultShapes {
  /** Quick enough for a software renderer. */
  everywhere: readonly (readonly number[])[];
  /** Added on a GPU. */
  onGpu: readonly (readonly number[])[];
}

/** On a GPU, the sizes that just fit one dimension of workgroups of 64 and of 256. */
export const ELEMENTWISE_SHAPES: DefaultShapes = {
  everywhere: [[32, 64], [27, 37], [257, 259], [1024, 1024]],
  onGpu: [[2000, 2048], [4000, 4096]],
};

/** A library operation as the commands see it. */
export interface Operation {
  /** The family that it belongs to. */
  family: string;
  /** Its name on the command line. */
  name: string;
  /** The names of its input tensors. */
  inputs: readonly string[];
  /** The names of its output tensors. */
  outputs: readonly string[];
  /** The dtypes of its first input. */
  dtypes: readonly DType[];
  /** Its kernels, simplest first and ending with `tuned`. */
  variants: readonly string[];
  /** Its options. */
  options: Readonly<Record<string, OptionSpec>>;
  /** What the sizes in `--shape` mean. An operation without them is elementwise. */
  axes?: readonly string[];
  /**
   * The inputs whose first dimension is the outputs', if each row of the outputs depends on no
   * other row of theirs. A large case then repeats its rows, and `reference` gets those that differ.
   */
  rowInputs?: readonly string[];
  /** How the rows of its first input are made hard. Elementwise operations need none. */
  hardRows?: HardRows;
  /** Whether it multiplies an input by values that it has computed, as attention does. */
  computesFactors?: boolean;
  /** What `try` runs without `--shape`. */
  defaultShapes: DefaultShapes;
  /** The sizes that fill a shader's fields and overrides of the same names. */
  sizes?(tensors: Readonly<Record<string, LayoutInit>>): Readonly<Record<string, number>>;
  /** A plain, correct shader, which `try` runs with no further flags. */
  starter(dtype: DType, stored?: StoredTypes): string;
  /** Plans a variant, by default `tuned`. Outputs that `layouts` lacks are row-major. */
  plan(
    gpu: Gpu,
    layouts: Readonly<Record<string, LayoutInit>>,
    options: Options,
    kernel?: { variant?: string; launch?: Launch },
  ): Plan;
  /** Computes the answers on the CPU. */
  reference(inputs: HostTensors, options: Options, rows?: readonly number[]): Answers;
  /** Its tensors and work at one size. */
  problem(shape: readonly number[], dtype: DType, options: Options): Problem;
}

/** A family's operations, and the cases that exercise them. */
export interface Family {
  /** The first part of its results' ids. */
  name: string;
  /** What `run` and `try` offer. */
  operations: readonly Operation[];
  /** What `check` and `bench` offer. */
  cases: readonly Case[];
}

/** An operation's options, with defaults for those not given. */
export function withDefaults(operation: Pick<Operation, "options">, given: Options = {}): Options {
  return mapValues(operation.options, (spec, name) => given[name] ?? spec.default);
}

/**
 * The case of an operation at one size, named after the shape and the options that are given.
 * `changes` replace any of its fields.
 */
export function caseOf(
  operation: Operation,
  shape: readonly number[],
  dtype: DType,
  changes: Partial<Case> & { options?: Options } = {},
): Case {
  const options = withDefaults(operation, changes.options);
  const settings = Object.entries(changes.options ?? {}).map(([name, value]) => `${name}=${value}`);
  const described = {
    family: operation.family,
    operation: operation.name,
    dtype,
    name: [shape.join("x") || "scalar", ...settings].join(","),
    adapts: true,
    elementwise: !operation.axes,
    reference: (inputs: HostTensors, rows?: readonly number[]) =>
      operation.reference(inputs, options, rows),
    ...operation.problem(shape, dtype, options),
    ...changes,
    options,
  };
  const layouts = { ...described.inputs, ...described.outputs };
  const variants = Object.fromEntries(operation.variants.map((variant) => [
    variant,
    (gpu: Gpu, launch?: Launch) => operation.plan(gpu, layouts, options, { variant, launch }),
  ]));
  const declared = { variants, ...described };
  return operation.rowInputs ? withRepeatedRows(declared, operation.rowInputs) : declared;
}
