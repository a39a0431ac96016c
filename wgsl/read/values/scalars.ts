import { fail } from "../syntax/error.ts";
import { countOnes, wordOfF64 } from "./bits.ts";
import { abrupt, type Numeric, on, onBig, type ScalarOperation } from "./operation.ts";
import type { Leaf } from "./types.ts";

type OperationTable = Record<string, ScalarOperation>;
type Round = (value: number) => number;

const { abs, clz32, floor, imul, trunc } = Math;
const exact: Round = (value) => value;

const COMPARISONS: OperationTable = {
  "==": on((a, b) => a === b ? 1 : 0, "$0===$1?1:0"),
  "!=": on((a, b) => a !== b ? 1 : 0, "$0!==$1?1:0"),
  "<": on((a, b) => a < b ? 1 : 0, "$0<$1?1:0"),
  ">": on((a, b) => a > b ? 1 : 0, "$0>$1?1:0"),
  "<=": on((a, b) => a <= b ? 1 : 0, "$0<=$1?1:0"),
  ">=": on((a, b) => a >= b ? 1 : 0, "$0>=$1?1:0"),
};

export const isComparison = (operator: string): boolean => Object.hasOwn(COMPARISONS, operator);

/** Given a NaN, `min` and `max` return the other operand. */
const ORDERED: OperationTable = {
  ...COMPARISONS,
  min: on((a, b) => b < a || a !== a ? b : a),
  max: on((a, b) => b > a || a !== a ? b : a),
};

/** Halves go to the even neighbour. */
function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** `value` × 2 ** `power`, in steps, since the power alone may overflow. */
function scale(value: number, power: number): number {
  const third = trunc(Math.min(Math.max(power, -3000), 3000) / 3);
  return value * 2 ** (power % 3) * 2 ** third * 2 ** third * 2 ** third;
}

/** The exponent that leaves a fraction of at least a half, and under 1. */
function exponentOf(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return 0;
  const field = wordOfF64(value, 1) >>> 20 & 0x7ff;
  return field === 0 ? exponentOf(value * 2 ** 64) - 64 : field - 1022;
}

const ELEMENTARY = [
  ...["acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "exp", "log", "log2"],
  ...["sin", "sinh", "sqrt", "tan", "tanh", "ceil", "floor", "trunc", "abs", "sign"],
] as const;

const ABRUPT = [
  ...Object.keys(COMPARISONS),
  ...["ceil", "floor", "trunc", "round", "fract", "sign", "step", "%", "exponent", "fraction"],
];

function floats(round: Round, rounding: string): OperationTable {
  const elementary = ELEMENTARY.map((name) => {
    const compute = Math[name as "exp"];
    return [name, on((a) => round(compute(a)), `${rounding}(Math.${name}($0))`)];
  });
  const table: OperationTable = {
    ...ORDERED,
    ...Object.fromEntries(elementary),
    "+": on((a, b) => round(a + b), `${rounding}($0+$1)`),
    "-": on((a, b) => round(a - b), `${rounding}($0-$1)`),
    "*": on((a, b) => round(a * b), `${rounding}($0*$1)`),
    "/": on((a, b) => round(a / b), `${rounding}($0/$1)`),
    "%": on((a, b) => round(a % b)),
    negate: on((a) => -a, "-$0"),
    fma: on((a, b, c) => round(a * b + c), `${rounding}($0*$1+$2)`),
    atan2: on((y, x) => y === 0 && x === 0 ? NaN : round(Math.atan2(y, x))),
    // WGSL defines it as exp2(b * log2(a)), so a negative base has no power, and nor has 0 ** 0.
    pow: on((a, b) => a < 0 || a === 0 && b === 0 ? NaN : round(a ** b)),
    exp2: on((a) => round(2 ** a)),
    inverseSqrt: on((a) => round(1 / Math.sqrt(a))),
    degrees: on((a) => round(a * 180 / Math.PI)),
    radians: on((a) => round(a * Math.PI / 180)),
    round: on(roundToEven),
    fract: on((a) => round(a - floor(a))),
    step: on((edge, a) => edge <= a ? 1 : 0),
    quantizeToF16: on((a) => Math.f16round(a)),
    ldexp: on((a, power) => round(scale(a, Number(power)))),
    exponent: on(exponentOf),
    fraction: on((a) => scale(a, -exponentOf(a))),
  };
  for (const name of ABRUPT) table[name] = abrupt(table[name]);
  for (const name of Object.keys(table)) {
    const isFree = isComparison(name) || name === "negate" || name === "abs";
    if (!isFree) table[name] = { ...table[name], flops: name === "fma" ? 2 : 1 };
  }
  return table;
}

/** Bit counts and fields, written once for every width. */
function bitFields(bits: number, wrap: (value: bigint) => Numeric): OperationTable {
  const digits = (a: Numeric): string => BigInt.asUintN(bits, BigInt(a)).toString(2);
  const highest = (a: bigint): bigint => a === 0n ? -1n : BigInt(digits(a).length - 1);
  const field = (offset: number, count: number): [bigint, number] => {
    const start = Math.min(offset, bits);
    return [BigInt(start), Math.min(count, bits - start)];
  };
  const lifted = (run: (a: bigint) => bigint): ScalarOperation => ({
    run: (a) => wrap(run(BigInt(a))),
  });
  return {
    countOneBits: lifted((a) => BigInt(digits(a).replaceAll("0", "").length)),
    countLeadingZeros: lifted((a) => BigInt(bits - 1) - highest(a)),
    countTrailingZeros: lifted((a) => a === 0n ? BigInt(bits) : highest(a & -a)),
    firstLeadingBit: lifted((a) => highest(a < 0n ? ~a : a)),
    firstTrailingBit: lifted((a) => highest(a & -a)),
    reverseBits: lifted((a) =>
      BigInt(`0b${[...digits(a).padStart(bits, "0")].reverse().join("")}`)
    ),
    extractBits: on((a, offset, count) => {
      const [start, length] = field(offset, count);
      return wrap((wrap(-1n) < 0 ? BigInt.asIntN : BigInt.asUintN)(length, BigInt(a) >> start));
    }),
    insertBits: on((a, inserted, offset, count) => {
      const [start, length] = field(offset, count);
      const mask = BigInt.asUintN(length, -1n) << start;
      return wrap(BigInt(a) & ~mask | BigInt(inserted) << start & mask);
    }),
  };
}

function words(isSigned: boolean): OperationTable {
  const [wrap, wrapped]: [Round, string] = isSigned
    ? [(a) => a | 0, "|0"]
    : [(a) => a >>> 0, ">>>0"];
  const table: OperationTable = {
    ...ORDERED,
    ...bitFields(32, (a) => wrap(Number(BigInt.asIntN(32, a)))),
    "+": on((a, b) => wrap(a + b), `($0+$1)${wrapped}`),
    "-": on((a, b) => wrap(a - b), `($0-$1)${wrapped}`),
    "*": { ...on((a, b) => wrap(imul(a, b)), `Math.imul($0,$1)${wrapped}`), absorbs: 0 },
    "/": on((a, b) => b === 0 ? a : wrap(a / b), `$1===0?$0:($0/$1)${wrapped}`),
    "%": on((a, b) => b === 0 ? 0 : wrap(a % b), `$1===0?0:($0%$1)${wrapped}`),
    "&": { ...on((a, b) => wrap(a & b), `($0&$1)${wrapped}`), absorbs: 0 },
    "|": { ...on((a, b) => wrap(a | b), `($0|$1)${wrapped}`), absorbs: wrap(-1) },
    "^": on((a, b) => wrap(a ^ b), `($0^$1)${wrapped}`),
    "<<": on((a, b) => wrap(a << b), `($0<<$1)${wrapped}`),
    ">>": isSigned ? on((a, b) => a >> b, "$0>>$1") : on((a, b) => a >>> b, "$0>>>$1"),
    "~": on((a) => wrap(~a), `~$0${wrapped}`),
    negate: on((a) => wrap(-a)),
    abs: on((a) => wrap(abs(a))),
    sign: on(Math.sign),
    // These are common in inner loops, where going through a bigint is slow.
    extractBits: on((a, offset, count) => {
      const length = Math.min(count, 32 - offset);
      if (length <= 0) return 0;
      const atTop = a << 32 - offset - length;
      return isSigned ? atTop >> 32 - length : atTop >>> 32 - length;
    }),
    firstTrailingBit: on((a) => wrap(31 - clz32(a & -a))),
    firstLeadingBit: on((a) => wrap(31 - clz32(a < 0 ? ~a : a))),
    countLeadingZeros: on(clz32),
    countOneBits: on(countOnes),
  };
  const { extractBits, insertBits } = table;
  // A sound 0 settles a bit of `&`, and a sound 1 one of `|`. A doubtful count spoils everything.
  table["&"].spoils = (x, y, a, b) => (x | y) & (a | x) & (b | y);
  table["|"].spoils = (x, y, a, b) => (x | y) & (~a | x) & (~b | y);
  table["^"].spoils = (x, y) => x | y;
  table["~"].spoils = (x) => x;
  table["<<"].spoils = (x, y, _, count) => y ? -1 : x << count;
  table[">>"].spoils = (x, y, _, count) => y ? -1 : isSigned ? x >> count : x >>> count;
  extractBits.spoils = (x, y, z, _, at, count) => y | z ? -1 : extractBits.run(x, at, count);
  insertBits.spoils = (x, y, z, w, _a, _b, at, count) =>
    z | w ? -1 : insertBits.run(x, y, at, count);
  return table;
}

function longs(leaf: Leaf): OperationTable {
  const wrap = (a: bigint): bigint => leaf === "u64" ? BigInt.asUintN(64, a) : BigInt.asIntN(64, a);
  const shift = (count: Numeric): bigint =>
    BigInt(leaf === "abstract-int" ? Math.min(Number(count), 64) : Number(count) & 63);
  return {
    ...ORDERED,
    ...bitFields(64, wrap),
    "+": onBig((a, b) => wrap(a + b)),
    "-": onBig((a, b) => wrap(a - b)),
    "*": { ...onBig((a, b) => wrap(a * b)), absorbs: 0n },
    "/": onBig((a, b) => b === 0n ? a : wrap(a / b)),
    "%": onBig((a, b) => b === 0n ? 0n : a % b),
    "&": { ...onBig((a, b) => a & b), absorbs: 0n },
    "|": onBig((a, b) => a | b),
    "^": onBig((a, b) => a ^ b),
    "<<": onBig((a, b) => wrap(a << shift(b))),
    ">>": onBig((a, b) => a >> shift(b)),
    "~": onBig((a) => wrap(~a)),
    negate: onBig((a) => wrap(-a)),
    abs: onBig((a) => wrap(a < 0n ? -a : a)),
    sign: onBig((a) => a < 0n ? -1n : a > 0n ? 1n : 0n),
  };
}

const TABLES: Readonly<Record<Leaf, OperationTable>> = {
  bool: {
    ...COMPARISONS,
    "&": { ...on((a, b) => a & b, "$0&$1"), absorbs: 0 },
    "|": { ...on((a, b) => a | b, "$0|$1"), absorbs: 1 },
    "!": on((a) => a ^ 1, "$0^1"),
  },
  i32: words(true),
  u32: words(false),
  i64: longs("i64"),
  u64: longs("u64"),
  "abstract-int": longs("abstract-int"),
  f16: floats(Math.f16round, "Math.f16round"),
  f32: floats(Math.fround, "Math.fround"),
  f64: floats(exact, ""),
  "abstract-float": floats(exact, ""),
  "subgroup-matrix": {},
};

/** The operator or built-in function `name`, for one scalar type. */
export function operationOn(leaf: Leaf, name: string): ScalarOperation {
  return Object.hasOwn(TABLES[leaf], name)
    ? TABLES[leaf][name]
    : fail(`${name} does not take ${leaf}`);
}
