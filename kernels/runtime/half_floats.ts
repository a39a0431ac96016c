import type { Gpu } from "./gpu.ts";
import bf16 from "./wgsl/bf16.wgsl" with { type: "text" };
import f16Native from "./wgsl/f16_native.wgsl" with { type: "text" };
import f16Portable from "./wgsl/f16_portable.wgsl" with { type: "text" };

/**
 * WGSL for `widen_pair(u32) -> vec2f` and `narrow_pair(vec2f) -> u32`, which rounds to nearest
 * even. They need no `shader-f16`.
 */
export function halfFloatSnippet(gpu: Gpu, dtype: "f16" | "bf16"): string {
  if (dtype === "bf16") return bf16;
  return gpu.features.has("f16-rounding") ? f16Native : f16Portable;
}
