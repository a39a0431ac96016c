import { bitsOfF16, f16FromBits } from "./bits.ts";
import { abrupt, on, type ScalarOperation } from "./operation.ts";
import type { ScalarName } from "./types.ts";

/** A way to keep a vector in one u32. */
export interface Packing {
  leaf: ScalarName;
  count: number;
  /** Takes the components. */
  pack: ScalarOperation;
  /** Gives each component. */
  unpack: readonly ScalarOperation[];
}

type Change = (value: number) => number;

const clamp = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high);

/** `decode` is given the field, with its sign extended if `isSigned`. */
function packing(
  leaf: ScalarName,
  count: number,
  isSigned: boolean,
  encode: Change,
  decode: Change,
): Packing {
  const bits = 32 / count;
  const field = (value: number, i: number): number => (encode(value) & 2 ** bits - 1) << i * bits;
  const unpack = Array.from({ length: count }, (_, i) => {
    const [up, down] = [32 - bits * (i + 1), 32 - bits];
    return on((word) => decode(isSigned ? word << up >> down : word << up >>> down));
  });
  const pack = on((...values) => values.reduce((word, it, i) => word | field(it, i), 0) >>> 0);
  return { leaf, count, pack: leaf === "f32" ? abrupt(pack) : pack, unpack };
}

function normalized(count: number, isSigned: boolean): Packing {
  const most = 2 ** (32 / count - Number(isSigned)) - 1;
  const encode: Change = (it) => Math.floor(0.5 + most * clamp(it, isSigned ? -1 : 0, 1));
  return packing("f32", count, isSigned, encode, (it) => Math.max(Math.fround(it / most), -1));
}

const same: Change = (value) => value;

/** By what follows `pack` or `unpack` in a built-in's name. */
export const PACKINGS: Readonly<Record<string, Packing>> = {
  "4x8snorm": normalized(4, true),
  "4x8unorm": normalized(4, false),
  "2x16snorm": normalized(2, true),
  "2x16unorm": normalized(2, false),
  "2x16float": packing("f32", 2, false, bitsOfF16, (it) => Math.fround(f16FromBits(it))),
  "4xI8": packing("i32", 4, true, same, same),
  "4xU8": packing("u32", 4, false, same, same),
  "4xI8Clamp": packing("i32", 4, true, (it) => clamp(it, -128, 127), same),
  "4xU8Clamp": packing("u32", 4, false, (it) => clamp(it, 0, 255), same),
};
