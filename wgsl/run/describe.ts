import { shortest } from "../read/decode.ts";
import type { Place } from "../read/syntax/error.ts";
import type { Numeric } from "../read/values/operation.ts";
import { isSequence, partsOf, type Type } from "../read/values/types.ts";
import { LOOSE, type Site, UNKNOWN } from "./compile/program.ts";

const MOST_ELEMENTS = 16;

/** The workgroups of a grid, or the invocations of a workgroup. */
export function countOf([x, y, z]: readonly number[]): number {
  return x * y * z;
}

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

export function describeScalar(leaf: string, value: Numeric): string {
  if (leaf === "bool") return String(value === 1);
  return Object.is(value, -0) ? "-0" : String(shortest(leaf, value));
}

/** A value, much as WGSL would spell it. */
function describeValue(type: Type, scalars: readonly Numeric[], first = 0): string {
  if ("shape" in type) return type.name;
  if (type.kind === "scalar") return describeScalar(type.scalar, scalars[first]);
  const parts = partsOf(type);
  const shown = parts.slice(0, MOST_ELEMENTS)
    .map((it) => describeValue(it.type, scalars, first + it.first));
  if (parts.length > MOST_ELEMENTS) shown.push("…");
  return `${type.name.replace(/<.*/, "")}(${shown.join(", ")})`;
}

/** A value that the traced invocation computed. */
export interface TraceEntry extends Place {
  dispatch: number;
  /** The source of what was declared, assigned or tested, or `return`. */
  target: string;
  value: string;
}

export function traceEntryOf(
  dispatch: number,
  { line, column, text: target, type }: Site,
  scalars: Numeric[],
  taint: number,
): TraceEntry {
  const value = taint & UNKNOWN
    ? "unknown: it depends on a workgroup that was skipped"
    : describeValue(type!, scalars) + (taint & ~LOOSE ? " (a GPU may have another value)" : "");
  return { line, column, dispatch, target, value };
}
