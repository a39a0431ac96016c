import type { Feature } from "../../kernels/runtime/mod.ts";
import type { RuntimeName } from "./runtime.ts";

/** WebGPU does not name its back end, but the runtime, the system and the features give it away. */
export function backEndOf(
  runtime: RuntimeName,
  features: ReadonlySet<Feature>,
  os: typeof Deno.build.os = Deno.build.os,
): string {
  if (os === "darwin") return "metal";
  if (runtime !== "deno") return os === "windows" ? "dx12" : "vulkan";
  const isPlain = !features.has("f16") && !features.has("subgroups");
  // Deno falls back to OpenGL without a word, and there it has neither feature.
  if (os !== "windows") return isPlain ? "gl" : "vulkan";
  // For D3D12 its default compiler is FXC, which has neither.
  return Deno.env.get("DENO_WEBGPU_BACKEND") ?? (isPlain ? "dx12" : "vulkan or dx12");
}
