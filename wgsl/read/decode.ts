import type { ScalarName, TypeLayout } from "./values/types.ts";

/** The fewest digits that give a float back once `round` has rounded them. */
function shortest(value: number, round: (value: number) => number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Object.is(round(short), value)) return short;
  }
  return value;
}

const READERS: Readonly<Record<ScalarName, (view: DataView, at: number) => number>> = {
  bool: (view, at) => view.getUint32(at, true),
  u32: (view, at) => view.getUint32(at, true),
  i32: (view, at) => view.getInt32(at, true),
  u64: (view, at) => Number(view.getBigUint64(at, true)),
  i64: (view, at) => Number(view.getBigInt64(at, true)),
  f16: (view, at) => shortest(view.getFloat16(at, true), Math.f16round),
  f32: (view, at) => shortest(view.getFloat32(at, true), Math.fround),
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
    if (type.kind === "scalar") return [[path, [READERS[type.scalar](view, at)]]];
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
