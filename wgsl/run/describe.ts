import type { Numeric } from "../read/values/operation.ts";
import { isSequence, type Leaf, type Type } from "../read/values/types.ts";

const MOST_ELEMENTS = 16;

/** The x, y and z of a flat index. */
export function coordinatesOf(index: number, [width, height]: readonly number[]): number[] {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / (width * height))];
}

/** `7`, or `(3, 1)` in a grid that has more than one axis. */
export function describeIndex(index: number, sizes: readonly number[]): string {
  const axes = Math.max(sizes.findLastIndex((size) => size > 1), 0) + 1;
  return axes === 1 ? `${index}` : `(${coordinatesOf(index, sizes).slice(0, axes).join(", ")})`;
}

/** The way to the scalar at `offset`, such as `.rows[3].y`. */
export function pathTo(type: Type, offset: number): string {
  if (type.kind === "struct") {
    const member = type.members.findLast((it) => it.offset <= offset)!;
    return `.${member.name}${pathTo(member.type, offset - member.offset)}`;
  }
  if (!isSequence(type)) return "";
  if (type.name.startsWith("buffer")) return ` at byte ${offset}`;
  const index = Math.floor(offset / type.stride);
  if (type.kind === "vector") return `.${"xyzw"[index]}`;
  return `[${index}]${pathTo(type.element, offset % type.stride)}`;
}

/** A float has the fewest digits that still name it. */
export function describeScalar(leaf: Leaf, value: Numeric): string {
  if (leaf === "bool") return String(value === 1);
  if (Object.is(value, -0)) return "-0";
  const round = leaf === "f32" ? Math.fround : leaf === "f16" ? Math.f16round : undefined;
  for (let digits = 1; round && digits <= 9 && !Number.isSafeInteger(value); digits++) {
    const short = Number(Number(value).toPrecision(digits));
    if (round(short) === value) return String(short);
  }
  return String(value);
}

/** A value, much as WGSL would spell it. */
export function describeValue(type: Type, scalars: readonly Numeric[], first = 0): string {
  if ("shape" in type) return type.name;
  if (type.kind === "scalar") return describeScalar(type.scalar, scalars[first]);
  const parts = type.kind === "struct"
    ? type.members.map((it) => it.type)
    : isSequence(type)
    ? Array<Type>(type.count ?? 0).fill(type.element)
    : [];
  const shown = parts.slice(0, MOST_ELEMENTS).map((part) => {
    first += part.width;
    return describeValue(part, scalars, first - part.width);
  });
  if (parts.length > MOST_ELEMENTS) shown.push("…");
  return `${type.name.replace(/<.*/, "")}(${shown.join(", ")})`;
}
