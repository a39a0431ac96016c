import { cached } from "../lookup.ts";
import { bitsOfF16, bitsOfF32, f16FromBits, f32FromBits, f64FromWords, wordOfF64 } from "./bits.ts";
import { abrupt, moving, type Numeric, on, onBig, type ScalarOperation } from "./operation.ts";
import { isBig, isFloat, type Leaf, type ScalarName, sizeOf } from "./types.ts";

const SIGNED = moving(on((a) => a | 0, "$0|0"));
const UNSIGNED = moving(on((a) => a >>> 0, "$0>>>0"));
const ROUNDINGS: Partial<Record<Leaf, ScalarOperation>> = {
  f32: on(Math.fround, "Math.fround($0)"),
  f16: on(Math.f16round, "Math.f16round($0)"),
};
const SAME = on((a) => a, "$0");

function wrapTo(leaf: Leaf, value: bigint): Numeric {
  const wrapped = (leaf[0] === "u" ? BigInt.asUintN : BigInt.asIntN)(8 * sizeOf(leaf), value);
  return isBig(leaf) ? wrapped : Number(wrapped);
}

/** A float saturates at the last integer that both types hold. */
function truncation(from: Leaf, to: Leaf): ScalarOperation {
  const bits = 8 * sizeOf(to) - (to[0] === "u" ? 0 : 1);
  const step = 2 ** Math.max(bits - (from === "f32" ? 24 : 53), 0);
  const most = from === "f16" ? 65504 : 2 ** bits - step;
  const least = to[0] === "u" ? 0 : from === "f16" ? -most : -(2 ** bits);
  const clamp = (a: number): number => Math.trunc(Math.min(Math.max(a, least), most)) || 0;
  return abrupt(isBig(to) ? on((a) => BigInt(clamp(a))) : on(clamp));
}

/** Folds the bits that a double would lose into one, so that rounding twice does no harm. */
function narrowed(value: bigint): number {
  const isLong = value >= 2n ** 53n || value <= -(2n ** 53n);
  return Number(isLong && (value & 0xfffn) !== 0n ? value & ~0xfffn | 0x800n : value);
}

function makeConversion(from: Leaf, to: Leaf): ScalarOperation {
  if (to === "bool") return on((a) => Number(a) === 0 ? 0 : 1);
  if (isFloat(to)) {
    const rounding = ROUNDINGS[to];
    if (!isBig(from)) return rounding ?? SAME;
    return onBig((a) => rounding ? rounding.run(narrowed(a)) : Number(a));
  }
  if (isFloat(from)) return truncation(from, to);
  if (isBig(from) || isBig(to)) return on((a) => wrapTo(to, BigInt(a)));
  return to === "u32" ? UNSIGNED : SIGNED;
}

const conversions = new Map<string, ScalarOperation>();

/** What `to(value)` does to a value of type `from`. */
export function conversion(from: Leaf, to: Leaf): ScalarOperation {
  return cached(conversions, `${from} ${to}`, () => makeConversion(from, to));
}

/** How a scalar lies in memory: as one or two signed words, or an f16 as 16 bits. */
interface Encoding {
  /** Gives each word, the low one first. */
  split: readonly ScalarOperation[];
  /** Takes the words. */
  join: ScalarOperation;
}

function longEncoding(leaf: Leaf): Encoding {
  return {
    split: [0n, 32n].map((shift) => onBig((a) => wrapTo("i32", a >> shift))),
    join: on((low, high) => wrapTo(leaf, BigInt(high) << 32n | BigInt(low >>> 0))),
  };
}

export const ENCODINGS: Readonly<Record<ScalarName, Encoding>> = {
  bool: { split: [SIGNED], join: SIGNED },
  i32: { split: [SIGNED], join: SIGNED },
  u32: { split: [SIGNED], join: UNSIGNED },
  f32: { split: [abrupt(on(bitsOfF32))], join: on(f32FromBits) },
  f16: { split: [abrupt(on(bitsOfF16))], join: on(f16FromBits) },
  f64: { split: [0, 1].map((word) => on((a) => wordOfF64(a, word))), join: on(f64FromWords) },
  i64: longEncoding("i64"),
  u64: longEncoding("u64"),
};
