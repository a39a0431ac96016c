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
): string {
  if (os === "darwin") return "metal";
  if (runtime !== "deno") return os === "windows" ? "dx12" : "vulkan";
  const isPlain = !features.has("f16") && !features.has("subgroups");
  // Deno falls back to OpenGL without a word, and there it has neither feature.
  if (os !== "windows") return isPlain ? "gl" : "vulkan";
  // For D3D12 its default compiler is FXC, which has neither.
  return Deno.env.get("DENO_WEBGPU_BACKEND") ?? (isPlain ? "dx12" : "vulkan or dx12");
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

const ROWS: Record<string, (device: DeviceReport, isAlone: boolean) => string> = {
  "adapter": ({ name }) => name,
  "runtime": ({ runtime, runtimeVersion }) => `${runtime} ${runtimeVersion}`,
  "kind": ({ software }, isAlone) =>
    software ? `software renderer${isAlone ? ": its times say nothing of a GPU" : ""}` : "hardware",
  "back end": ({ backend }) =>
    backend === "gl" ? "gl: a Vulkan driver would give more features" : backend,
  "largest buffer": ({ limits }) => formatBytes(limits.bufferBytes),
  "largest binding": ({ limits }) => formatBytes(limits.bindingBytes),
  "workgroup size": ({ limits }) => String(limits.workgroupSize),
  "workgroup memory": ({ limits }) => formatBytes(limits.workgroupBytes),
  "workgroups a dimension": ({ limits }) => String(limits.workgroupsPerDimension),
  "subgroup size": ({ limits }) =>
    [...new Set([limits.minSubgroupSize, limits.maxSubgroupSize])].join(" to "),
};

function featureRows(found: readonly DeviceReport[]): string[][] {
  if (found.length === 1) return [["features", found[0].features.join(", ") || "none"]];
  return Array.from(new Set(found.flatMap(({ features }) => features)), (feature) => [
    feature,
    ...found.map(({ features }) => features.includes(feature) ? "yes" : "no"),
  ]);
}

function tableOf(found: readonly DeviceReport[]): string {
  const [titles, ...rows] = Object.entries(ROWS)
    .map(([title, cell]) => [title, ...found.map((it) => cell(it, found.length === 1))]);
  const columns = titles.map((title) => ({ title }));
  return toText({ columns, rows: [...rows, ...featureRows(found)] });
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
