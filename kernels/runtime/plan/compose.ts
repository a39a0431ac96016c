import { type Constants, joinWgsl } from "../../../wgsl/read/template/compose.ts";
import flatWorkgroup from "./wgsl/flat_workgroup.wgsl" with { type: "text" };

export type { Constants };

/**
 * Joins WGSL snippets under their `enable`, `requires` and `diagnostic` directives, the
 * declarations of `constants`, and `flat_workgroup`.
 */
export function compose(constants: Constants, ...snippets: string[]): string {
  return joinWgsl(constants, [flatWorkgroup, ...snippets]);
}

/** A snippet with its `OPERAND` placeholder replaced, so that one text serves several tensors. */
export function forOperand(name: string, ...snippets: string[]): string {
  return snippets.join("\n").replaceAll("OPERAND", name);
}

/** A uniform block of 4-byte fields. Numbers are `u32`; `{ f32 }` marks a float. */
export function uniformWords(...fields: (number | { f32: number })[]): Uint32Array {
  const words = new Uint32Array(fields.length);
  const floats = new Float32Array(words.buffer);
  fields.forEach((field, index) => {
    if (typeof field === "number") words[index] = field;
    else floats[index] = field.f32;
  });
  return words;
}
