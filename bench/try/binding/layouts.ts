import { type LayoutInit, numel, sizeOf } from "../../../kernels/runtime/mod.ts";
import type { TypeLayout } from "../../../wgsl/read/values/types.ts";

/** The scalar type that holds a variable's data: that of its last part. */
export function scalarOf(type: TypeLayout): string {
  if (type.kind === "scalar") return type.scalar;
  if (type.kind === "opaque") return type.name;
  return scalarOf(type.kind === "struct" ? type.members.at(-1)!.type : type.element);
}

/** The names of a type's members, at any depth. */
export function memberNames(type: TypeLayout): string[] {
  if (type.kind === "array") return memberNames(type.element);
  if (type.kind !== "struct") return [];
  return type.members.flatMap((member) => [member.name, ...memberNames(member.type)]);
}

/** The bytes in a dense tensor. */
export function bytesIn({ shape, dtype }: LayoutInit): number {
  return numel(shape) * sizeOf(dtype);
}
