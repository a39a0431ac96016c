/** WGSL's integer operations, in unbounded arithmetic and on strings of bits. */

import type { ResultValue, Wants } from "./want.ts";

export interface IntegerOperands<T extends ResultValue> {
  a: T;
  b: T;
  /** The distance of a shift, and the start of a bit field. */
  shift: number;
  /** The length of a bit field. */
  count: number;
}

/** WGSL defines a / 0 as a and a % 0 as 0, and takes a shift's distance modulo the width. */
function arithmetic(bits: number, a: bigint, b: bigint, shift: number): Wants {
  const signed = (value: bigint): bigint => BigInt.asIntN(bits, value);
  const [x, y] = [BigInt.asUintN(bits, a), BigInt.asUintN(bits, b)];
  const distance = BigInt(shift % bits);
  return {
    sum: signed(a + b),
    difference: signed(a - b),
    product: signed(a * b),
    quotient: signed(a / (b || 1n)),
    remainder: a % (b || 1n),
    unsigned_quotient: x / (y || 1n),
    unsigned_remainder: x % (y || 1n),
    least: a < b ? a : b,
    unsigned_greatest: x > y ? x : y,
    magnitude: signed(a < 0n ? -a : a),
    both: a & b,
    either: a | b,
    differing: a ^ b,
    shifted_left: signed(a << distance),
    shifted_right: a >> distance,
    unsigned_shifted_right: x >> distance,
    less: Number(a < b),
  };
}

/** What `a % b` gives if, past WGSL's guards of 0 and overflow, it reads bits without a sign. */
export function unsignedRemainder(bits: number, a: bigint, b: bigint): bigint {
  if (b === 0n || b === -1n && a === -(1n << BigInt(bits - 1))) return 0n;
  return BigInt.asIntN(bits, BigInt.asUintN(bits, a) % BigInt.asUintN(bits, b));
}

function binary(word: number): string {
  return (word >>> 0).toString(2).padStart(32, "0");
}

/** The answers of the 32-bit check. A bit field is cut off at the end of its word. */
export function integers32({ a, b, shift, count }: IntegerOperands<number>): Wants {
  const answers = arithmetic(32, BigInt(a), BigInt(b), shift);
  for (const name in answers) answers[name] = Number(answers[name]);
  const digits = binary(a);
  const end = Math.max(32 - shift, 0);
  const field = digits.slice(Math.max(end - count, 0), end);
  const inserted = digits.slice(0, end - field.length) + binary(b).slice(32 - field.length) +
    digits.slice(end);
  return Object.assign(answers, {
    ones: digits.replaceAll("0", "").length,
    reversed: parseInt([...digits].reverse().join(""), 2),
    leading_zeros: `${digits}1`.indexOf("1"),
    trailing_zeros: 31 - digits.lastIndexOf("1"),
    field: parseInt(`0${field}`, 2),
    signed_field: parseInt(field.padStart(32, field[0] ?? "0"), 2) | 0,
    inserted: parseInt(inserted, 2),
  });
}

/** The answers of the 64-bit check. */
export function integers64({ a, b, shift }: IntegerOperands<bigint>): Wants {
  return Object.assign(arithmetic(64, a, b, shift), {
    low_word: Number(BigInt.asUintN(32, a)),
    widened: BigInt.asIntN(32, b),
  });
}

/** The integers of `bits` each that a word holds, lowest first. */
export function unpackIntegers(word: number, bits: number, signed: boolean): number[] {
  const [parts, size] = [[] as number[], 1 << bits];
  for (let shift = 0; shift < 32; shift += bits) {
    const part = (word >>> shift) % size;
    parts.push(signed && part >= size / 2 ? part - size : part);
  }
  return parts;
}

/** The dot products of the integers packed in two words, read with and without a sign. */
export function packedDots(a: number, b: number, bits: number): Wants {
  const dot = (signed: boolean): number => {
    const right = unpackIntegers(b, bits, signed);
    return unpackIntegers(a, bits, signed).reduce((sum, left, i) => sum + left * right[i], 0);
  };
  return { signed_sum: dot(true), unsigned_sum: dot(false) };
}

/** The digest of a private array of 64 words that is filled in one order and read in another. */
export function scratchDigest(value: number, source: number): number {
  const [step, start] = [(source | 1) >>> 0, source >>> 8];
  const scratch = new Array<number>(64);
  for (let slot = 0; slot < 64; slot++) scratch[slot * step % 64] = value * (slot + 1);
  return scratch.reduce((digest, _, slot) => digest * 31 + scratch[(start + slot) % 64] >>> 0, 0);
}
