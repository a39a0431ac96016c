// Numbers in fields of bits, as packed words, texels and subgroup matrices hold them.

import { bitsOfF16, bitsOfF32, f16FromBits, f32FromBits } from "./bits.ts";
import { abrupt, on, type ScalarOperation } from "./operation.ts";
import type { ScalarName } from "./types.ts";

export type FieldEncoding = "unorm" | "snorm" | "uint" | "sint" | "float";

/** How a number lies in the low bits of a word. */
export interface FieldFormat {
  encode(value: number): number;
  decode(word: number): number;
}

/** A way to keep a vector in one u32. */
export interface Packing {
  leaf: ScalarName;
  count: number;
  /** Takes the components. */
  pack: ScalarOperation;
  /** Gives each component. */
  unpack: readonly ScalarOperation[];
}

export const clamp = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high);

/** What is out of a field's range becomes the nearest number in it. */
export function fieldFormat(encoding: FieldEncoding, bits: number): FieldFormat {
  if (encoding === "float") {
    return bits === 16
      ? { encode: bitsOfF16, decode: f16FromBits }
      : { encode: bitsOfF32, decode: f32FromBits };
  }
  const [isSigned, spare] = [encoding[0] === "s", 32 - bits];
  const most = 2 ** (bits - Number(isSigned)) - 1;
  const whole = (word: number): number =>
    isSigned ? word << spare >> spare : word << spare >>> spare;
  if (encoding.endsWith("int")) {
    return { encode: (it) => clamp(it, isSigned ? -most - 1 : 0, most) | 0, decode: whole };
  }
  return {
    encode: (it) => Math.round(most * clamp(it, isSigned ? -1 : 0, 1)) | 0,
    decode: (word) => Math.max(Math.fround(whole(word) / most), -1),
  };
}

/** With `wraps`, an integer that is too large keeps its low bits. */
function packing(leaf: ScalarName, count: number, encoding: FieldEncoding, wraps = false): Packing {
  const [bits, ones] = [32 / count, 2 ** (32 / count) - 1];
  const { encode, decode } = fieldFormat(encoding, bits);
  const field = (value: number, i: number): number =>
    ((wraps ? value : encode(value)) & ones) << i * bits;
  const pack = on((...values) => values.reduce((word, it, i) => word | field(it, i), 0) >>> 0);
  pack.spoils = (...doubts) =>
    doubts.slice(0, count).reduce((word, it, i) => word | (it && ones) << i * bits, 0);
  const unpack = Array.from({ length: count }, (_, i): ScalarOperation => ({
    run: (word) => decode(word >>> i * bits),
    spoils: (doubt) => doubt >>> i * bits & ones ? -1 : 0,
  }));
  return { leaf, count, pack: leaf === "f32" ? abrupt(pack) : pack, unpack };
}

/** By what follows `pack` or `unpack` in a built-in's name. */
export const PACKINGS: Readonly<Record<string, Packing>> = {
  "4x8snorm": packing("f32", 4, "snorm"),
  "4x8unorm": packing("f32", 4, "unorm"),
  "2x16snorm": packing("f32", 2, "snorm"),
  "2x16unorm": packing("f32", 2, "unorm"),
  "2x16float": packing("f32", 2, "float"),
  "4xI8": packing("i32", 4, "sint", true),
  "4xU8": packing("u32", 4, "uint", true),
  "4xI8Clamp": packing("i32", 4, "sint"),
  "4xU8Clamp": packing("u32", 4, "uint"),
};
