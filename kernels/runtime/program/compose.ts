import { type Constants, joinWgsl } from "../../../wgsl/read/template/compose.ts";
import { bitsOfF32 } from "../../../wgsl/read/values/bits.ts";
import type { Gpu } from "../tensor/gpu.ts";
import bf16 from "./wgsl/bf16.wgsl" with { type: "text" };
import f16Native from "./wgsl/f16_native.wgsl" with { type: "text" };
import f16Portable from "./wgsl/f16_portable.wgsl" with { type: "text" };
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
  return Uint32Array.from(fields, (it) => typeof it === "number" ? it : bitsOfF32(it.f32));
}

/**
 * WGSL for `widen_pair(u32) -> vec2f` and `narrow_pair(vec2f) -> u32`, which rounds to nearest
 * even. They need no `shader-f16`. A kernel whose values all start as 16-bit ones saves an
 * instruction by passing false for `f32Inputs`.
 */
export function halfFloatSnippet(gpu: Gpu, dtype: "f16" | "bf16", f32Inputs = true): string {
  if (dtype === "bf16") return `const F32_INPUTS = ${f32Inputs};\n${bf16}`;
  return gpu.features.has("f16-rounding") ? f16Native : f16Portable;
}
