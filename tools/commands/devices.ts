import { Command } from "commander";
import { formatBytes } from "../../bench/results/units.ts";
import type { Feature, Gpu } from "../../kernels/runtime/mod.ts";
import { reportFailure } from "../exit_status.ts";
import { addRuntimeFlag, type DeviceFlags, openGpu } from "../open_gpu.ts";
import { print } from "../output/terminal.ts";
import { toText } from "../output/text_table.ts";
import type { RuntimeName } from "../runtimes/runtime.ts";

type DeviceReport = ReturnType<typeof describe>;

/** WebGPU does not name its back end, but the runtime, the system and the features give it away. */
export function backEndOf(
  runtime: RuntimeName,
  features: ReadonlySet<Feature>,
  os: typeof Deno.build.os = Deno.build.os,
  chosen: string = Deno.env.get("DENO_WEBGPU_BACKEND") ?? "",
): string {
  if (os === "darwin") return "metal";
  if (runtime !== "deno") return os === "windows" ? "dx12" : "vulkan";
  const isPlain = !features.has("f16") && !features.has("subgroups");
  // Deno falls back to OpenGL without a word, and there it has neither feature.
  if (os !== "windows") return isPlain ? "gl" : "vulkan";
  // For D3D12 its default compiler is FXC, which has neither.
  return chosen || (isPlain ? "dx12" : "vulkan or dx12");
}

function describe(gpu: Gpu, runtime: RuntimeName) {
  const { info, limits, subgroupMatrixConfigs } = gpu;
  return {
    ...info as typeof info & { runtimeVersion: string },
    runtime,
    backend: backEndOf(runtime, gpu.features),
    features: [...gpu.features],
    limits,
    subgroupMatrixConfigs,
  };
}

function cellsOf(device: DeviceReport, all: readonly DeviceReport[]): Record<string, string> {
  const { name, runtime, runtimeVersion, software, backend, limits, features } = device;
  const isAlone = all.length === 1;
  const offered = all.flatMap((it) => it.features)
    .map((feature) => [feature, features.includes(feature) ? "yes" : "no"]);
  const caveat = isAlone ? ": its times say nothing of a GPU" : "";
  return {
    "adapter": name,
    "runtime": `${runtime} ${runtimeVersion}`,
    "kind": software ? `software renderer${caveat}` : "hardware",
    "back end": backend === "gl" ? "gl: a Vulkan driver would give more features" : backend,
    "largest buffer": formatBytes(limits.bufferBytes),
    "largest binding": formatBytes(limits.bindingBytes),
    "workgroup size": String(limits.workgroupSize),
    "workgroup memory": formatBytes(limits.workgroupBytes),
    "workgroups a dimension": String(limits.workgroupsPerDimension),
    "subgroup size": [...new Set([limits.minSubgroupSize, limits.maxSubgroupSize])].join(" to "),
    ...isAlone ? { features: features.join(", ") || "none" } : Object.fromEntries(offered),
  };
}

function tableOf(found: readonly DeviceReport[]): string {
  const all = found.map((device) => cellsOf(device, found));
  const [titles, ...rows] = Object.keys(all[0]).map((name) => [name, ...all.map((it) => it[name])]);
  return toText({ columns: titles.map((title) => ({ title })), rows });
}

async function devices({ json, on = ["deno"] }: DeviceFlags & { json?: boolean }): Promise<void> {
  const found: DeviceReport[] = [];
  for (const runtime of on) {
    try {
      using gpu = await openGpu({}, runtime);
      found.push(describe(gpu, runtime));
    } catch (error) {
      if (on.length === 1) throw error;
      Deno.exitCode = Math.max(Deno.exitCode, reportFailure(error, runtime));
    }
  }
  if (json) print(JSON.stringify(on.length === 1 ? { device: found[0] } : { devices: found }));
  else if (found.length > 0) print(tableOf(found));
}

/** `kgauge devices`. */
export function createCommand(): Command {
  return addRuntimeFlag(new Command("devices"))
    .description("show the adapter, its back end, features and limits")
    .option("--json", "print one JSON document")
    .action(devices);
}
