// What the form for an author's own shader holds until they say otherwise.

import { scalarOf, tailOf } from "../../../bench/try/binding/layouts.ts";
import type { EntryPoint, ModuleVariable } from "../../../wgsl/read/reflect.ts";
import type { TypeLayout } from "../../../wgsl/read/values/types.ts";
import { unlessUnreadable } from "./read_shader.ts";

/** The usual names of the fields that hold an image's height and width, and an array's length. */
const HEIGHT = /^(num_?)?(h|height|rows|m)$/i;
const WIDTH = /^(num_?)?(w|width|cols|columns|n)$/i;
const LENGTH = /^(n|count|size|len(gth)?|numel|num_?\w+)$/i;

/**
 * Two cases, of which the second fills no workgroup exactly. A shader with a square workgroup or a
 * texture gets a height and a width, named as its `fields` name them, and one whose arrays all
 * have fixed lengths gets no sizes.
 */
export function sizesGuess(entry: EntryPoint, fields: readonly string[]): string {
  const [, y = 1] = unlessUnreadable(() => entry.workgroupSize()) ?? [];
  const hasTexture = entry.variables.some(({ layout }) => layout.name.startsWith("texture"));
  if (!hasTexture && !entry.variables.some(({ layout }) => tailOf(layout))) return "";
  if (y === 1 && !hasTexture) return "N=1024; N=10007";
  const height = fields.find((it) => HEIGHT.test(it)) ?? "H";
  const width = fields.find((it) => WIDTH.test(it)) ?? "W";
  return `${height}=64,${width}=64; ${height}=37,${width}=53`;
}

/** An invocation for each element, with x along the last of the `sizes`. */
export function gridGuess(
  entry: EntryPoint | undefined,
  sizes: readonly string[],
): string | undefined {
  const [x, y, z] = unlessUnreadable(() => entry?.workgroupSize()) ?? [];
  if (z !== 1 || sizes.length === 0) return undefined;
  if (y === 1) return `${sizes.join("*")}/${x}`;
  return sizes.length === 2 ? `${sizes[1]}/${x},${sizes[0]}/${y}` : undefined;
}

function textureType({ template: [argument = "f32"] }: { template: readonly string[] }): string[] {
  const [, channels = "rgba", bits = "32", kind = argument[0]] =
    /^([rgba]+)(\d+)(.)/.exec(argument) ?? [];
  return [`${kind === "s" ? "i" : kind}${bits}`, `${channels.length}`];
}

/** A type as `--in` takes it: an element for each place in the `sizes`, unless the length is fixed. */
export function typeGuess({ layout }: ModuleVariable, sizes: readonly string[]): string {
  if (layout.kind === "opaque") {
    const [dtype, channels] = textureType(layout);
    return `${dtype}[${[...sizes, channels]}]`;
  }
  const [scalar, tail] = [scalarOf(layout), tailOf(layout)];
  const count = (tail?.stride ?? layout.size) / (Number(scalar.slice(1)) / 8 || 4);
  return `${scalar}[${!tail ? count : count === 1 ? sizes : [...sizes, count]}]`;
}

/** The bytes of working memory, likewise. A texture's are given as its sizes. */
export function bytesGuess({ layout }: ModuleVariable, sizes: readonly string[]): string {
  if (layout.kind === "opaque") return sizes.join();
  return tailOf(layout) ? [tailOf(layout)!.stride, ...sizes].join("*") : `${layout.size}`;
}

/** The size that a field is named after, or the number of elements for a count, or else 1. */
export function valueGuess(field: string, type: TypeLayout, sizes: readonly string[]): string {
  const named = sizes.find((it) => it.toLowerCase() === field.toLowerCase());
  if (named) return named;
  if (!/^[iu]/.test(scalarOf(type))) return "1";
  if (type.width === 2 && sizes.length === 2) return sizes.toReversed().join();
  return LENGTH.test(field) && sizes.join("*") || "1";
}
