import { unpackIntegers, unsignedRemainder } from "../integers.ts";
import { hasBit, type LaneAnswer, span, traceOf } from "./words.ts";

const LEAST = -(2 ** 31);

/** WGSL divides by 1 where the divisor is 0, or where the quotient would overflow. */
function divisorFor(dividend: number, divisor: number): number {
  return divisor === 0 || dividend === LEAST && divisor === -1 ? 1 : divisor;
}

function quotient(a: number, b: number): number {
  return Math.trunc(a / divisorFor(a, b));
}

function remainder(a: number, b: number): number {
  return a % divisorFor(a, b);
}

const division: LaneAnswer = ({ a, b, c }) => ({
  quotients: [quotient(a | 0, b | 0), quotient(c | 0, b | 0)],
  remainders: [remainder(a | 0, b | 0), remainder(c | 0, a | 0)],
  unsigned_quotients: [quotient(a, b), quotient(c, a)],
  unsigned_remainders: [remainder(a, b), remainder(c, b)],
  by_constants: [8, 7, -3].map((divisor) => quotient(a | 0, divisor)),
  unsigned_by_constants: [quotient(a, 7), a % 641, quotient(a, 2 ** 31 + 1)],
});

/** What `division` gives if a signed `%` reads its operands' bits without a sign. */
export const divisionWithUnsignedRemainders: LaneAnswer = (own) => {
  const [a, b, c] = [own.a | 0, own.b | 0, own.c | 0];
  const remainders = [[a, b], [c, a]].map(([x, y]) =>
    Number(unsignedRemainder(32, BigInt(x), BigInt(y)))
  );
  return { ...division(own), remainders };
};

/** JavaScript, too, takes a shift's distance modulo 32. */
const shifts: LaneAnswer = ({ a, b, c }) => {
  const digits = a.toString(2).padStart(32, "0");
  return {
    left: [a << b >>> 0, a << c >>> 0],
    right: [a >> b, a >> c],
    rotated: parseInt(digits.slice(b % 32) + digits.slice(0, b % 32), 2),
    in_place: a >>> c,
    sign_extended: a % 4096 - (hasBit(a, 11) ? 4096 : 0),
  };
};

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

const conversions: LaneAnswer = ({ a, b, c }) => {
  const x = (a >> 16) * 2 ** (b % 32 - 8);
  const signed = (value: number): number => clamp(Math.trunc(value), LEAST, 2 ** 31 - 128);
  return {
    to_signed: signed(x),
    to_unsigned: clamp(Math.trunc(x), 0, 2 ** 32 - 256),
    in_vector: [signed(-x), signed(x / 2)],
    truths: Number(x !== 0) + 2 * Number(c !== 0) + 4 * Number(b !== 0),
  };
};

const integerBuiltins: LaneAnswer = ({ a, b, c }) => {
  const bits = span(0, 32);
  const bytes = [a | 0, b | 0, c >> 23, -1].map((value) => clamp(value, -128, 127) & 255);
  const unpacked = unpackIntegers(a, 8, true);
  const [low, high] = [b | 0, c | 0];
  return {
    leading: bits.findLastIndex((bit) => hasBit(a, bit)) >>> 0,
    signed_leading: bits.findLastIndex((bit) => hasBit(a, bit) !== hasBit(a, 31)),
    trailing: bits.findIndex((bit) => hasBit(a, bit)) >>> 0,
    clamped: clamp(a | 0, low, high),
    signum: Math.sign(a | 0),
    packed: bytes.reduceRight((word, byte) => 256 * word + byte),
    unpacked: [unpacked[1], unpacked[3]],
  };
};

const rounding: LaneAnswer = ({ a, b }) => {
  const x = (a % 128 - 64) / 4;
  const part = x - Math.floor(x);
  return {
    nearest: part === 0.5 ? 2 * Math.round(x / 2) : Math.round(x),
    below: Math.floor(x),
    above: Math.ceil(x),
    whole: Math.trunc(x),
    part,
    signum: Math.sign(x),
    stepped: Number(x >= b % 8 - 4),
  };
};

const matrixOrder: LaneAnswer = ({ a, b, c }) => {
  const digits = (word: number): number[] => unpackIntegers(word, 4, false).slice(0, 3);
  const [rows, column] = [[a, b].map(digits), digits(c)];
  const times = (vector: number[]): number[] =>
    rows.map((row) => row.reduce((sum, value, k) => sum + value * vector[k], 0));
  const [left, right] = [times(column), times(digits(c >>> 12))];
  return {
    times_column: left,
    row_times: span(0, 3).map((k) => column[0] * rows[0][k] + column[1] * rows[1][k]),
    product: [left[0] + 2 * right[0], left[1] + 2 * right[1], ...right],
  };
};

/** The answers of the checks of operators and built-ins, by shader. */
export const EXPRESSIONS: Readonly<Record<string, LaneAnswer>> = {
  "operand-order": ({ a, b, c }) => ({
    operators: traceOf(a, b, c, a + Math.imul(b, c)),
    arguments: traceOf(a, b, c, a - Math.max(b, c)),
    constructors: traceOf(a, b, c, c % 2, c % 2 ? c : b),
    selected: traceOf(a, b, c, c % 2 ? b : a),
    read_before_call: 2 * a + b >>> 0,
    argument_before_call: -b >>> 0,
  }),
  "assignment-order": ({ a, b, c }) => ({
    simple: traceOf(a % 4, b),
    compound: traceOf(a % 4, c),
    increment: a % 4 + b + c + 1 >>> 0,
    discarded: traceOf(a, b),
    old_value: a + 1 >>> 0,
  }),
  "precedence": ({ a, b, c }) => ({
    subtracted: a - b >>> 0,
    divided: Math.floor(a / ((b % 7 + 1) * (c % 5 + 1))),
    negated: a - b + 1 | 0,
    masked: Number(a % 4 === b % 4) + (~a & ~b & c) >>> 0,
    shifted: (a >>> b) + 6 * c >>> 0,
    chosen: 3 * (c % 2 ? b : a) + Number(a >= b) >>> 0,
    swizzled: [a + 1 >>> 0, c + 3 >>> 0],
  }),
  division,
  shifts,
  "wrapping": ({ a, b, c }) => ({
    grows: Number(a !== 2 ** 31 - 1),
    halved_double: a << 1 >> 1,
    negation_is_negative: Number(a === 2 ** 31),
    magnitude_is_negative: Number(a === 2 ** 31),
    dotted: Math.imul(b, a + c),
    turns: c % 8 + 1,
  }),
  conversions,
  "integer-builtins": integerBuiltins,
  rounding,
  "constant-folding": ({ a, b }) => ({
    of_integers: [-2, -15, 8, 1, 15, -4, 2, 19][a % 8],
    of_floats: [64, -4, -2, -3, 1, 0, 3, 4][b % 8],
  }),
  "matrix-order": matrixOrder,
};
