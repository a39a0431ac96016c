/** 8- and 16-bit floats, from their definitions: by value, where shaders work on the bits. */

import { unpackIntegers } from "./integers.ts";

/** A float of 8 or 16 bits. */
export interface SmallFloat {
  bits: number;
  /** The bits after the point. */
  fraction: number;
  /** What is subtracted from the exponent's field. */
  bias: number;
  /**
   * `ieee` has infinities and NaNs at the top exponent. `fn` has only a NaN there, all ones. `fnuz`
   * has only a NaN in place of −0.
   */
  specials: "ieee" | "fn" | "fnuz";
}

/** The formats, by name. E4M3 and E5M2 are the Open Compute Project's. */
export const SMALL_FLOATS = {
  e4m3: { bits: 8, fraction: 3, bias: 7, specials: "fn" },
  e5m2: { bits: 8, fraction: 2, bias: 15, specials: "ieee" },
  e4m3fnuz: { bits: 8, fraction: 3, bias: 8, specials: "fnuz" },
  e5m2fnuz: { bits: 8, fraction: 2, bias: 16, specials: "fnuz" },
  f16: { bits: 16, fraction: 10, bias: 15, specials: "ieee" },
  bf16: { bits: 16, fraction: 7, bias: 127, specials: "ieee" },
} as const satisfies Record<string, SmallFloat>;

const ladders = new Map<SmallFloat, number[]>();

/** The finite magnitudes by code, and then the one that would come next. */
export function magnitudes(format: SmallFloat): readonly number[] {
  if (!ladders.has(format)) {
    const { bits, fraction, bias, specials } = format;
    const steps = 2 ** fraction;
    const finite = 2 ** (bits - 1) - { ieee: steps, fn: 1, fnuz: 0 }[specials];
    const magnitude = (_: unknown, code: number): number =>
      code < steps
        ? code / steps * 2 ** (1 - bias)
        : (1 + code % steps / steps) * 2 ** (Math.floor(code / steps) - bias);
    ladders.set(format, Array.from({ length: finite + 1 }, magnitude));
  }
  return ladders.get(format)!;
}

/** The value of a code. */
export function decode(format: SmallFloat, code: number): number {
  const [ladder, signBit] = [magnitudes(format), 1 << format.bits - 1];
  const [sign, rung] = [code >= signBit ? -1 : 1, code % signBit];
  if (format.specials === "fnuz" && code === signBit) return NaN;
  if (rung < ladder.length - 1) return sign * ladder[rung];
  return format.specials === "ieee" && rung === ladder.length - 1 ? sign * Infinity : NaN;
}

/** The nearest code, or of two the even one. Past the range: infinity if there is one, else NaN. */
export function encode(format: SmallFloat, value: number): number {
  const [ladder, signBit] = [magnitudes(format), 1 << format.bits - 1];
  const nan = format.specials === "fnuz" ? signBit : signBit - 1;
  if (Number.isNaN(value)) return nan;
  const size = Math.abs(value);
  let [below, above] = [0, ladder.length - 1];
  while (above - below > 1) {
    const middle = below + above >> 1;
    if (ladder[middle] <= size) below = middle;
    else above = middle;
  }
  const halfway = (ladder[below] + ladder[above]) / 2;
  const rung = size < halfway || size === halfway && below % 2 === 0 ? below : above;
  if (rung === ladder.length - 1 && format.specials !== "ieee") return nan;
  if (rung === 0 && format.specials === "fnuz") return 0;
  return rung + (value < 0 || Object.is(value, -0) ? signBit : 0);
}

/** The values packed in a 32-bit word, lowest first. */
export function unpackWord(format: SmallFloat, word: number): number[] {
  return unpackIntegers(word, format.bits, false).map((code) => decode(format, code));
}

/** The word that holds `values`, each rounded, lowest first. */
export function packWord(format: SmallFloat, values: readonly number[]): number {
  return values.reduce((word, value, i) => word | encode(format, value) << format.bits * i, 0) >>>
    0;
}

/** Applies `operation` to each pair of values in two words, and rounds the results. */
export function pairwise(
  format: SmallFloat,
  a: number,
  b: number,
  operation: (a: number, b: number) => number,
): number {
  const right = unpackWord(format, b);
  return packWord(format, unpackWord(format, a).map((left, i) => operation(left, right[i])));
}

/** A word of an IEEE format's values, with each −0 made +0. */
export function withPositiveZeros({ bits }: SmallFloat, word: number): number {
  let positive = word;
  for (let shift = 0; shift < 32; shift += bits) {
    if ((word >>> shift) % 2 ** bits === 2 ** (bits - 1)) positive -= 2 ** (shift + bits - 1);
  }
  return positive;
}
