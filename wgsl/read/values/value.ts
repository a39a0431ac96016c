import { fail } from "../syntax/error.ts";
import { conversion } from "./conversions.ts";
import { type Calculator, isKnown, type Numeric, type Scalar } from "./operation.ts";
import {
  cellsOf,
  isAbstract,
  isBig,
  isFloat,
  isInteger,
  type Leaf,
  leafOf,
  mapLeaves,
  scalarType,
  type Type,
} from "./types.ts";

/** A value of any type, as the flat list of its scalars. A matrix goes column by column. */
export interface Value {
  type: Type;
  scalars: readonly Scalar[];
}

/** Works out known operands. It is all that a constant expression needs. */
export const FOLDER: Calculator = {
  apply: (operation, ...operands) => operation.run(...operands),
  choose: (condition, accept, reject) => condition ? accept : reject,
};

/** The scalar types that end a literal such as `1u`, or a name such as `vec2f`. */
export const SUFFIXES: Readonly<Record<string, Leaf>> = {
  ...{ i: "i32", u: "u32", f: "f32", h: "f16" },
  ...{ li: "i64", lu: "u64", lf: "f64" },
};

export function scalarValue(leaf: Leaf, scalar: Scalar): Value {
  return { type: scalarType(leaf), scalars: [scalar] };
}

/** A whole number as a scalar of type `leaf` holds it. */
export function numberOf(leaf: Leaf, value: number): Numeric {
  return isBig(leaf) ? BigInt(value) : value;
}

export function zeroOf(type: Type): Value {
  return { type, scalars: cellsOf(type).map(({ leaf }) => numberOf(leaf, 0)) };
}

function hexFloat(digits: string): number {
  const [, whole, fraction, power] = /^0x(\w*?)(?:\.(\w*?))?(?:p(.+))?$/i.exec(digits)!;
  const exponent = Number(power ?? 0) - 4 * (fraction ?? "").length;
  const half = Math.trunc(exponent / 2);
  return Number(`0x0${whole}${fraction ?? ""}`) * 2 ** half * 2 ** (exponent - half);
}

export function literalValue(text: string): Value {
  if (text === "true" || text === "false") return scalarValue("bool", Number(text === "true"));
  if (text.length > 1000) fail("this number has over 1000 digits");
  const isHex = /^0x/i.test(text);
  const suffix = (isHex && !/p/i.test(text) ? /l?[iu]$/ : /l?[iufh]$/).exec(text)?.[0] ?? "";
  const digits = text.slice(0, text.length - suffix.length);
  const isWhole = !(isHex ? /[.p]/i : /[.e]/i).test(digits);
  const leaf = SUFFIXES[suffix] ?? (isWhole ? "abstract-int" : "abstract-float");
  if (isFloat(leaf)) {
    const value = conversion("f64", leaf).run(isHex ? hexFloat(digits) : Number(digits));
    return Number.isFinite(value) ? scalarValue(leaf, value) : fail(`${text} does not fit ${leaf}`);
  }
  const value = isWhole
    ? conversion("u64", leaf).run(BigInt(digits))
    : fail(`${text} is no integer`);
  // naga reads the least i64 as the negation of a literal that is one too large.
  const fits = BigInt(value) === BigInt(digits) || leaf === "i64" && BigInt(digits) === 2n ** 63n;
  return fits ? scalarValue(leaf, value) : fail(`${text} does not fit ${leaf}`);
}

/** Converts each scalar, as a constructor such as `vec2f(v)` does. */
export function cast(calculator: Calculator, value: Value, to: Leaf): Value {
  const from = leafOf(value.type);
  if (from === to) return value;
  const scalars = value.scalars.map((it) => calculator.apply(conversion(from, to), it));
  return { type: mapLeaves(value.type, () => to), scalars };
}

function becomes(from: Leaf, to: Leaf): boolean {
  return from === to || from === "abstract-int" && (isInteger(to) || isFloat(to)) ||
    from === "abstract-float" && isFloat(to);
}

/** `value` as a `type`. Only abstract numbers change their type unasked. */
export function coerce(value: Value, type: Type): Value {
  if (value.type.name === type.name) return value;
  const [from, to] = [cellsOf(value.type), cellsOf(type)];
  const fits = value.type.kind === type.kind && from.length === to.length &&
    from.every(({ leaf }, i) => becomes(leaf, to[i].leaf));
  if (!fits) fail(`expected ${type.name}, but found ${value.type.name}`);
  const scalars = value.scalars.map((it, i) =>
    from[i].leaf === to[i].leaf ? it : conversion(from[i].leaf, to[i].leaf).run(it)
  );
  return { type, scalars };
}

/** The same shape, coerced to other scalars. */
export function coerceLeaves(value: Value, leaf: Leaf): Value {
  return leafOf(value.type) === leaf ? value : coerce(value, mapLeaves(value.type, () => leaf));
}

export function concreteLeaf(leaf: Leaf): Leaf {
  return !isAbstract(leaf) ? leaf : isFloat(leaf) ? "f32" : "i32";
}

/** Makes abstract numbers i32 or f32, as a `let` does. */
export function concretize(value: Value): Value {
  return coerce(value, mapLeaves(value.type, concreteLeaf));
}

export function isConstant(value: Value): boolean {
  return value.scalars.every(isKnown);
}

/** The scalar type that all of `values` can take. With `least`, it is at least that. */
export function commonLeaf(values: readonly Value[], least?: Leaf): Leaf {
  const leaves = [...values.map(({ type }) => leafOf(type)), ...least ? [least] : []];
  const distinct = [...new Set(leaves)];
  return distinct.find((to) => distinct.every((from) => becomes(from, to))) ??
    fail(distinct.length > 0 ? `${distinct.join(" and ")} do not mix` : "an argument is needed");
}

/** The value of a constant integer, such as an array's length. */
export function integerOf({ type, scalars: [scalar] }: Value): number {
  const isWhole = type.kind === "scalar" && isInteger(type.scalar) && isKnown(scalar);
  return isWhole ? Number(scalar) : fail("a constant integer is needed");
}

/** The part of `value` that has type `type` and starts at its scalar `first`. */
export function partOf(value: Value, { type, first }: { type: Type; first: number }): Value {
  return { type, scalars: value.scalars.slice(first, first + type.width) };
}
