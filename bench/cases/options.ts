import { type DType, InputError, MAX_RANK } from "../../kernels/runtime/mod.ts";
import { mapValues } from "../records.ts";
import type { Operation, Options, OptionSpec, OptionValue } from "./operation.ts";

/** The flag of a camel-case name. */
export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The camel-case name of a flag that is given without its dashes. */
export function camelCase(key: string): string {
  return key.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
}

/** The operation called `name`. */
export function findOperation(operations: readonly Operation[], name: string): Operation {
  const operation = operations.find((each) => each.name === name);
  if (operation) return operation;
  const names = operations.map((each) => each.name).join(", ");
  throw new InputError(`unknown operation "${name}"; choose one of ${names}`);
}

/** The sizes in `6144x4096`, `6144×4096` or `6144,4096`, if they make a shape. */
export function shapeIn(text: string): number[] | undefined {
  const sizes = text.split(/[xX×,]/).map((size) => /^\s*\d{1,15}\s*$/.test(size) ? +size : 0);
  return sizes.length <= MAX_RANK && !sizes.includes(0) ? sizes : undefined;
}

/** Why an operation does not take a dtype or a shape, if it does not. */
export function refusalOf(
  { name, dtypes, axes }: Operation,
  dtype: DType,
  shape: readonly number[],
): InputError | undefined {
  if (!dtypes.includes(dtype)) {
    return new InputError(`${name} takes a --dtype of ${dtypes.join(", ")}, not ${dtype}`);
  }
  if (!axes || axes.length === shape.length) return undefined;
  return new InputError(`${name} takes a --shape of ${axes.join("x")}, not ${shape.join("x")}`);
}

function parseValue(name: string, text: string, spec: OptionSpec): OptionValue {
  const numbers = text.split(",").map((part) => part.trim() === "" ? NaN : Number(part));
  const refuse = (advice: string): never => {
    throw new InputError(`${flagOf(name)} "${text}" is invalid. It must be ${advice}.`);
  };
  switch (typeof spec.default) {
    case "boolean":
      return /^(true|false)$/.test(text) ? text === "true" : refuse("true or false");
    case "string":
      return !spec.choices || spec.choices.includes(text)
        ? text
        : refuse(spec.choices.join(" or "));
    case "number":
      return numbers.length === 1 && Number.isFinite(numbers[0])
        ? numbers[0]
        : refuse("a finite number");
    default:
      return numbers.every(Number.isFinite)
        ? numbers
        : refuse(`finite numbers joined by commas, such as ${spec.default}`);
  }
}

/** An operation's options, from values or their texts, with defaults for the rest. */
export function parseOptions(
  { name: subject, options }: Pick<Operation, "name" | "options">,
  given: Options = {},
): Options {
  const stray = Object.keys(given).find((name) => !Object.hasOwn(options, name));
  if (stray !== undefined) {
    const own = Object.keys(options).map(flagOf).join(", ") || "no options";
    throw new InputError(`${subject} has no ${flagOf(stray)}; it takes ${own}`);
  }
  return mapValues(options, (spec, name) => {
    return name in given ? parseValue(name, String(given[name]), spec) : spec.default;
  });
}
