import { fail } from "../syntax/error.ts";
import { ENCODINGS } from "./conversions.ts";
import { type Calculator, moving, on } from "./operation.ts";
import { chunks } from "./operators.ts";
import {
  arrayType,
  cellsOf,
  componentLeaf,
  isMatrix,
  leafOf,
  matrixType,
  type ScalarName,
  scalarType,
  type Type,
  vectorType,
} from "./types.ts";
import { cast, coerce, coerceLeaves, commonLeaf, concretize, type Value, zeroOf } from "./value.ts";

/** `type(args)`. */
export function construct(calculator: Calculator, type: Type, args: readonly Value[]): Value {
  if (args.length === 0) return zeroOf(type);
  if (type.kind === "scalar" && type.shape) {
    // A number stands for the subgroup matrix that is filled with it.
    return { type, scalars: coerce(args[0], scalarType(componentLeaf(type.shape))).scalars };
  }
  const width = cellsOf(type).length;
  let parts: Value[];
  if (type.kind === "struct" || type.kind === "array" && !isMatrix(type)) {
    const count = type.kind === "struct" ? type.members.length : type.count;
    if (args.length !== count) fail(`${type.name} takes ${count} values, not ${args.length}`);
    parts = args.map((it, i) =>
      coerce(it, type.kind === "struct" ? type.members[i].type : type.element)
    );
  } else if (args.length > 1) parts = args.map((it) => coerceLeaves(it, leafOf(type)));
  else {
    const only = cast(calculator, args[0], leafOf(type));
    parts = Array(type.kind === "vector" && only.type.kind === "scalar" ? width : 1).fill(only);
  }
  const scalars = parts.flatMap((it) => it.scalars);
  if (scalars.length !== width) fail(`${type.name} takes ${width} numbers, not ${scalars.length}`);
  return { type, scalars };
}

/** The type that `vec3(…)`, `mat2x2(…)` or `array(…)` gets from its arguments. */
export function inferredType(name: string, args: readonly Value[]): Type | undefined {
  const [, columns, rows] = /^(?:vec|mat([234])x)([234])$/.exec(name) ?? [];
  if (columns) return matrixType(commonLeaf(args, "abstract-float"), Number(columns), Number(rows));
  if (rows) return vectorType(args.length > 0 ? commonLeaf(args) : "abstract-int", Number(rows));
  if (name !== "array") return undefined;
  const isUniform = args.length > 0 && args.every(({ type }) => type.name === args[0].type.name);
  const leaf = isUniform ? undefined : commonLeaf(args);
  return arrayType((leaf ? coerceLeaves(args[0], leaf) : args[0]).type, args.length);
}

const PAIR = moving(on((low, high) => low & 0xffff | high << 16, "$0|$1<<16"));
const HALVES = [on((word) => word & 0xffff, "$0&65535"), on((word) => word >>> 16, "$0>>>16")]
  .map(moving);

/** `bitcast<type>(value)`. */
export function bitcast(calculator: Calculator, type: Type, given: Value): Value {
  const isWide = leafOf(given.type) === "abstract-int" &&
    given.scalars.some((it) => (it as bigint) >= 2n ** 31n);
  const value = isWide ? coerceLeaves(given, "u32") : concretize(given);
  const [from, to] = [leafOf(value.type), leafOf(type)] as ScalarName[];
  if (value.type.size !== type.size || type.kind === "array" || value.type.kind === "array") {
    fail(`${value.type.name} cannot be cast to ${type.name}`);
  }
  if (from === to) return value;
  let words = value.scalars.flatMap((it) =>
    ENCODINGS[from].split.map((half) => calculator.apply(half, it))
  );
  if (from === "f16") words = chunks(words, 2).map((pair) => calculator.apply(PAIR, ...pair));
  if (to === "f16") words = words.flatMap((word) => HALVES.map((it) => calculator.apply(it, word)));
  const { split, join } = ENCODINGS[to];
  return { type, scalars: chunks(words, split.length).map((it) => calculator.apply(join, ...it)) };
}
