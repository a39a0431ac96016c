import { bytesOf, type DType, fromNumbers, InputError } from "../../../kernels/runtime/mod.ts";
import { arrayType, trailingArray, type TypeLayout } from "../../../wgsl/read/values/types.ts";
import type { ShaderResource } from "./entry.ts";
import type { PassSettings } from "./settings.ts";

/** A variable or a part of one, by every name that `--set` may give it, the fullest first. */
interface NamedPart {
  names: string[];
  type: TypeLayout;
  offset: number;
}

const INTEGER_RANGES: Readonly<Record<string, readonly [number, number]>> = {
  bool: [0, 1],
  u32: [0, 2 ** 32 - 1],
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u64: [0, Number.MAX_SAFE_INTEGER],
  i64: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
};

/** Throws unless a WGSL `scalar` can hold `value`. */
export function assertHolds(name: string, scalar: string, value: number): void {
  const range = INTEGER_RANGES[scalar];
  const narrowed = { f16: Math.f16round(value), f32: Math.fround(value) }[scalar] ?? value;
  if (range && !Number.isInteger(value)) {
    throw new InputError(
      `${name} is ${scalar}, but was given ${value}; use ceil(…), floor(…) or //`,
    );
  }
  if (range ? value < range[0] || value > range[1] : !Number.isFinite(narrowed)) {
    throw new InputError(`${name} is ${scalar}, which cannot hold ${value}`);
  }
}

function partsOf({ names, type, offset }: NamedPart): NamedPart[] {
  if (type.kind === "scalar" || type.kind === "opaque") return [];
  if (type.kind === "struct") {
    return type.members.map((member) => ({
      names: [...names.map((name) => `${name}.${member.name}`), member.name],
      type: member.type,
      offset: offset + member.offset,
    }));
  }
  return Array.from({ length: type.count ?? 0 }, (_, index) => ({
    names: [`[${index}]`, ...type.kind === "vector" ? [`.${"xyzw"[index]}`] : []]
      .flatMap((suffix) => names.map((name) => name + suffix)),
    type: type.element,
    offset: offset + index * type.stride,
  }));
}

function scalarCount(type: TypeLayout): number {
  if (type.kind === "scalar" || type.kind === "opaque") return 1;
  if (type.kind !== "struct") return (type.count ?? 0) * scalarCount(type.element);
  return type.members.reduce((sum, member) => sum + scalarCount(member.type), 0);
}

/**
 * Writes a field, and gives the names of what stays unset. Its own setting comes first, then its
 * share of a list for the whole, then its automatic value, and last one number for the whole.
 */
function fill(
  bytes: Uint8Array,
  field: NamedPart,
  settings: PassSettings,
  { listed, filler }: { listed?: number[]; filler?: number } = {},
): string[] {
  const { names, type, offset } = field;
  const count = scalarCount(type);
  if (count === 0) return [];
  const automatic = settings.automatic(names.at(-1)!);
  let values = settings.explicit(names) ?? listed ??
    (automatic?.length === count ? automatic : undefined);
  if (values?.length === 1) [filler, values] = [values[0], undefined];
  if (values && values.length !== count) {
    throw new InputError(`${names[0]} holds ${count} numbers, but was given ${values.length}`);
  }
  if (type.kind === "scalar") {
    if (filler === undefined) return [names[0]];
    assertHolds(names[0], type.scalar, filler);
    // A u64 is no dtype, but has an i64's bits for every value that it may be given.
    bytes.set(bytesOf(fromNumbers([filler], type.scalar.replace("u64", "i64") as DType)), offset);
    return [];
  }
  const remaining = values && [...values];
  const unset = partsOf(field).flatMap((part) =>
    fill(bytes, part, settings, { listed: remaining?.splice(0, scalarCount(part.type)), filler })
  );
  return type.kind !== "struct" && unset.length === count ? [names[0]] : unset;
}

function pack(name: string, type: TypeLayout, size: number, settings: PassSettings): Uint8Array {
  const bytes = new Uint8Array(size);
  const unset = fill(bytes, { names: [name], type, offset: 0 }, settings);
  if (unset.length === 0) return bytes;
  const example = unset[0].replace(`${name}.`, "");
  throw new InputError(
    `nothing sets ${unset.join(", ")}. Give each a value, as in --set ${example}=EXPR`,
  );
}

/** The bytes of a variable that holds parameters. A bare array is as long as its list of values. */
export function packVariable(
  { name, contents }: ShaderResource,
  settings: PassSettings,
): Uint8Array {
  const element = contents.kind === "array" ? trailingArray(contents)?.element : undefined;
  const type = element
    ? arrayType(element, Math.ceil(settings.explicit([name])!.length / element.width)) as TypeLayout
    : contents;
  return pack(name, type, type.size, settings);
}

/** The bytes of the fields that come before a struct's array, such as its sizes. */
export function packHeader({ name, contents }: ShaderResource, settings: PassSettings): Uint8Array {
  const size = trailingArray(contents)?.offset ?? 0;
  return size === 0 ? new Uint8Array() : pack(name, contents, size, settings);
}
