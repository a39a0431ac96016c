import { fail } from "../syntax/error.ts";
import type { Calculator, Scalar } from "./operation.ts";
import { binary, columnsOf, dot, each, rowsOf, zip } from "./operators.ts";
import { type Packing, PACKINGS } from "./packing.ts";
import { operationOn } from "./scalars.ts";
import { isMatrix, type Leaf, leafOf, matrixType, structType, vectorType } from "./types.ts";
import {
  cast,
  coerce,
  coerceLeaves,
  commonLeaf,
  concreteLeaf,
  isConstant,
  scalarValue,
  type Value,
} from "./value.ts";

type Builtin = (calculator: Calculator, ...args: Value[]) => Value;

/** Arithmetic on values of one scalar type, in which the longer built-ins are written. */
interface Algebra {
  calculator: Calculator;
  leaf: Leaf;
  /** An operator, or a built-in that works on each component. */
  of(name: string, ...operands: (Value | number)[]): Value;
  dot(left: Value, right: Value): Value;
}

type Definition = (algebra: Algebra, ...args: Value[]) => Value;

const BUILTINS = new Map<string, { arity: number; run: Builtin }>();

function define(name: string, arity: number, run: Builtin): void {
  BUILTINS.set(name, { arity, run });
}

/** Defines a built-in whose arguments share a scalar type, which is at least `least`. */
function formula(name: string, arity: number, least: Leaf | undefined, run: Definition): void {
  define(name, arity, (calculator, ...args) => {
    const leaf = commonLeaf(args, least);
    const lift = (it: Value | number): Value =>
      typeof it === "object" ? it : coerceLeaves(scalarValue("abstract-int", BigInt(it)), leaf);
    const algebra: Algebra = {
      calculator,
      leaf,
      of: (name, ...operands) =>
        each(calculator, operationOn(leaf, name), leaf, ...operands.map(lift)),
      dot: (left, right) => scalarValue(leaf, dot(calculator, leaf, left.scalars, right.scalars)),
    };
    return run(algebra, ...args.map((it) => coerceLeaves(it, leaf)));
  });
}

const FLOAT = "abstract-float";
const COMPONENTWISE: readonly [arity: number, least: Leaf | undefined, names: string][] = [
  [1, FLOAT, "acos acosh asin asinh atan atanh ceil cos cosh degrees exp exp2 floor fract"],
  [1, FLOAT, "inverseSqrt log log2 radians round sin sinh sqrt tan tanh trunc"],
  [1, "f32", "quantizeToF16"],
  [2, FLOAT, "atan2 pow step"],
  [3, FLOAT, "fma"],
  [1, undefined, "abs sign"],
  [2, undefined, "min max"],
];
for (const [arity, least, names] of COMPONENTWISE) {
  for (const name of names.split(" ")) {
    formula(name, arity, least, ({ of }, ...args) => of(name, ...args));
  }
}

const BIT_FUNCTIONS = {
  ...{ countLeadingZeros: 1, countOneBits: 1, countTrailingZeros: 1, reverseBits: 1 },
  ...{ firstLeadingBit: 1, firstTrailingBit: 1, extractBits: 3, insertBits: 4 },
};
for (const [name, arity] of Object.entries(BIT_FUNCTIONS)) {
  define(name, arity, (calculator, ...args) => {
    const data = Math.max(arity - 2, 1);
    const leaf = concreteLeaf(commonLeaf(args.slice(0, data)));
    const operands = args.map((it, i) => coerceLeaves(it, i < data ? leaf : "u32"));
    return each(calculator, operationOn(leaf, name), leaf, ...operands);
  });
}

const saturate: Definition = ({ of }, a) => of("min", of("max", a, 0), 1);
const length: Definition = ({ of, dot }, a) =>
  a.type.width === 1 ? of("abs", a) : of("sqrt", dot(a, a));

formula("clamp", 3, undefined, ({ of }, a, low, high) => of("min", of("max", a, low), high));
formula("dot", 2, undefined, ({ dot }, a, b) => dot(a, b));
formula("saturate", 1, FLOAT, saturate);
formula("length", 1, FLOAT, length);
formula("distance", 2, FLOAT, (it, a, b) => length(it, it.of("-", a, b)));
formula("normalize", 1, FLOAT, (it, a) => it.of("/", a, length(it, a)));
formula("mix", 3, FLOAT, ({ of }, a, b, t) => of("+", of("*", a, of("-", 1, t)), of("*", b, t)));
formula("smoothstep", 3, FLOAT, (algebra, low, high, a) => {
  const { calculator, leaf, of } = algebra;
  const span = of("-", high, low);
  const t = saturate(algebra, of("/", of("-", a, low), span));
  const curve = of("*", of("*", t, t), of("-", 3, of("*", 2, t)));
  // It is undefined between equal edges, where 0 / 0 gives the NaN that says so.
  const equals = { ...operationOn(leaf, "=="), isAbrupt: false };
  const isFlat = each(calculator, equals, "bool", low, high);
  return select(calculator, curve, of("/", span, span), isFlat);
});
formula("cross", 2, FLOAT, ({ of, leaf }, a, b) => {
  const turn = (value: Value, by: number): Value => {
    const { type, scalars } = coerce(value, vectorType(leaf, 3));
    return { type, scalars: scalars.map((_, i) => scalars[(i + by) % 3]) };
  };
  return of("-", of("*", turn(a, 1), turn(b, 2)), of("*", turn(a, 2), turn(b, 1)));
});
formula("reflect", 2, FLOAT, ({ of, dot }, ray, normal) => {
  return of("-", ray, of("*", of("*", 2, dot(normal, ray)), normal));
});
formula("faceForward", 3, FLOAT, ({ calculator, of, dot }, a, b, c) => {
  return select(calculator, of("negate", a), a, isNegative(calculator, dot(b, c)));
});
formula("refract", 3, FLOAT, ({ calculator, of, dot }, ray, normal, ratio) => {
  const cosine = dot(normal, ray);
  const k = of("-", 1, of("*", of("*", ratio, ratio), of("-", 1, of("*", cosine, cosine))));
  const along = of("+", of("*", ratio, cosine), of("sqrt", k));
  const bent = of("-", of("*", ratio, ray), of("*", along, normal));
  return select(calculator, bent, scalarValue("abstract-int", 0n), isNegative(calculator, k));
});
formula("transpose", 1, FLOAT, ({ leaf }, a) => {
  if (!isMatrix(a.type)) fail("transpose takes a matrix");
  return { type: matrixType(leaf, a.type.element.width, a.type.count), scalars: rowsOf(a).flat() };
});
formula("determinant", 1, FLOAT, ({ of, leaf }, a) => {
  if (!isMatrix(a.type) || a.type.count ** 2 !== a.type.width) fail("a square matrix is needed");
  const expand = ([first, ...rest]: Scalar[][]): Value =>
    first.map((scalar, row) => {
      const entry = scalarValue(leaf, scalar);
      return rest.length === 0
        ? entry
        : of("*", entry, expand(rest.map((it) => it.toSpliced(row, 1))));
    }).reduce((sum, term, row) => of(row % 2 ? "-" : "+", sum, term));
  return expand(columnsOf(a));
});
formula("modf", 1, FLOAT, ({ of }, a) => {
  const whole = of("trunc", a);
  return record("__modf_result", { fract: of("-", a, whole), whole });
});
formula("frexp", 1, FLOAT, ({ calculator, of, leaf }, a) => {
  const exponent = each(calculator, operationOn(leaf, "exponent"), "i32", a);
  const exp = leaf === FLOAT ? cast(calculator, exponent, "abstract-int") : exponent;
  return record("__frexp_result", { fract: of("fraction", a), exp });
});
define("ldexp", 2, (calculator, a, power) => {
  const float = commonLeaf([a], FLOAT);
  const leaf = leafOf(power.type) === "abstract-int" ? float : concreteLeaf(float);
  return each(calculator, operationOn(leaf, "ldexp"), leaf, coerceLeaves(a, leaf), power);
});

define("select", 3, select);
for (const [name, operator] of [["all", "&"], ["any", "|"]]) {
  formula(name, 1, "bool", ({ calculator }, { scalars }) => {
    const operation = operationOn("bool", operator);
    return scalarValue("bool", scalars.reduce((a, b) => calculator.apply(operation, a, b)));
  });
}

for (const [name, packing] of Object.entries(PACKINGS)) {
  define(`pack${name}`, 1, (calculator, a) => {
    const { scalars } = coerce(a, vectorType(packing.leaf, packing.count));
    return scalarValue("u32", calculator.apply(packing.pack, ...scalars));
  });
  if (name.endsWith("Clamp")) continue;
  define(`unpack${name}`, 1, (calculator, word) => unpack(calculator, packing, word));
  if (packing.leaf === "f32") continue;
  define(`dot4${name.slice(2)}Packed`, 2, (calculator, ...words) => {
    const [a, b] = words.map((word) => unpack(calculator, packing, word).scalars);
    return scalarValue(packing.leaf, dot(calculator, packing.leaf, a, b));
  });
}

function unpack(calculator: Calculator, { leaf, count, unpack }: Packing, word: Value): Value {
  const [bits] = coerce(word, vectorType("u32", 1)).scalars;
  return { type: vectorType(leaf, count), scalars: unpack.map((it) => calculator.apply(it, bits)) };
}

function isNegative(calculator: Calculator, value: Value): Value {
  return binary(calculator, "<", value, scalarValue("abstract-int", 0n));
}

function select(calculator: Calculator, reject: Value, accept: Value, condition: Value): Value {
  const common = commonLeaf([reject, accept]);
  const leaf = isConstant(condition) ? common : concreteLeaf(common);
  const choices = [accept, reject].map((it) => coerceLeaves(it, leaf));
  const operands = [coerceLeaves(condition, "bool"), ...choices];
  return zip(leaf, operands, (test, a, b) => calculator.choose(test, a, b));
}

/** A struct that a built-in returns. */
export function record(name: string, parts: Readonly<Record<string, Value>>): Value {
  const members = Object.entries(parts).map(([name, { type }]) => ({ name, type }));
  const scalars = Object.values(parts).flatMap((it) => it.scalars);
  return { type: structType(`${name}<${members[0].type.name}>`, members), scalars };
}

/** Calls a built-in function that touches no memory. */
export function callBuiltin(calculator: Calculator, name: string, args: readonly Value[]): Value {
  const { arity, run } = BUILTINS.get(name) ?? fail(`the function ${name} is not supported`);
  if (args.length !== arity) fail(`${name} takes ${arity} arguments, not ${args.length}`);
  return run(calculator, ...args);
}
