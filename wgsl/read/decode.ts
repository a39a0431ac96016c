import { f32FromBits } from "./values/bits.ts";
import type { Numeric } from "./values/operation.ts";
import type { TypeLayout } from "./values/types.ts";

const ROUNDINGS: Partial<Record<string, typeof Math.fround>> = {
  f16: Math.f16round,
  f32: Math.fround,
};

/** A float with the fewest digits that still name it among those of its type. */
export function shortest(type: string, value: Numeric): Numeric {
  const round = ROUNDINGS[type];
  for (let digits = 1; round && digits <= 9 && !Number.isSafeInteger(value); digits++) {
    const short = Number(Number(value).toPrecision(digits));
    if (round(short) === value) return short;
  }
  return value;
}

/** By the name of a scalar type, or of one that a texture holds or a shader packs into words. */
export const READERS: Readonly<Record<string, (view: DataView, at: number) => Numeric>> = {
  u8: (view, at) => view.getUint8(at),
  u16: (view, at) => view.getUint16(at, true),
  u32: (view, at) => view.getUint32(at, true),
  i32: (view, at) => view.getInt32(at, true),
  u64: (view, at) => view.getBigUint64(at, true),
  i64: (view, at) => view.getBigInt64(at, true),
  f16: (view, at) => view.getFloat16(at, true),
  bf16: (view, at) => f32FromBits(view.getUint16(at, true) << 16),
  f32: (view, at) => view.getFloat32(at, true),
  f64: (view, at) => view.getFloat64(at, true),
};

/** The scalars and vectors in a variable's bytes, by path, such as `params.sizes[0]`. */
export function decode(
  name: string,
  layout: TypeLayout,
  bytes: Uint8Array,
): Record<string, number[]> {
  const padded = new Uint8Array(bytes.length + layout.size);
  padded.set(bytes);
  const view = new DataView(padded.buffer);
  const partsOf = (path: string, type: TypeLayout, at: number): [string, number[]][] => {
    if (type.kind === "opaque") return [];
    if (type.kind === "scalar") {
      const read = READERS[type.scalar] ?? READERS.u32;
      return [[path, [Number(shortest(type.scalar, read(view, at)))]]];
    }
    if (type.kind === "struct") {
      return type.members.flatMap((it) => partsOf(`${path}.${it.name}`, it.type, at + it.offset));
    }
    const { element, stride, count = Math.floor((bytes.length - at) / stride) } = type;
    const parts = Array.from({ length: count })
      .flatMap((_, index) => partsOf(`${path}[${index}]`, element, at + index * stride));
    return type.kind === "vector" ? [[path, parts.flatMap(([, values]) => values)]] : parts;
  };
  return Object.fromEntries(partsOf(name, layout, 0));
}
