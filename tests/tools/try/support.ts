import { Command } from "commander";
import type { Kernel } from "../../../bench/cases/case.ts";
import { runJob } from "../../../bench/harness/job.ts";
import { Runner } from "../../../bench/harness/runner.ts";
import { experimentJobs } from "../../../bench/try/jobs.ts";
import type { Files } from "../../../bench/try/files.ts";
import { loadExperiments } from "../../../bench/try/load.ts";
import type { Gpu } from "../../../kernels/mod.ts";
import { runnerOptionsOf } from "../../../tools/flags.ts";
import { diskFiles } from "../../../tools/try/disk_files.ts";
import { addTryFlags, experimentOf, type TryFlags } from "../../../tools/try/flags.ts";

/**
 * Does what `kgauge try` does but for timing, and gives the shaders' results. `code` is `k.wgsl`, or
 * several files in memory, of which the arguments name the shaders.
 */
export async function tried(
  gpu: Gpu,
  code: string | Record<string, unknown>,
  args: string,
) {
  const command = addTryFlags(new Command().argument("[file...]").exitOverride())
    .parse(args.split(" "), { from: "user" });
  const flags = command.opts<TryFlags>();
  const memory: Record<string, unknown> = typeof code === "string" ? { "k.wgsl": code } : code;
  const disk = diskFiles();
  const files: Files = {
    ...disk,
    text: (path) => path in memory ? Promise.resolve(memory[path] as string) : disk.text(path),
    module: (path) =>
      path in memory ? Promise.resolve({ default: memory[path] }) : disk.module(path),
  };
  const experiment = experimentOf(command.args.length > 0 ? command.args : ["k.wgsl"], flags);
  const { print, seed } = flags;
  using runner = new Runner(gpu, { ...runnerOptionsOf(flags), print, thorough: true });
  runner.race = (all) =>
    Array.fromAsync(
      all,
      async (it) => ({
        ...await runner.check(it.declared, it.variant, it.launch),
        id: (it as Kernel).id,
      }),
    );
  const loaded = await loadExperiments([experiment], files);
  const filters = experiment.shaders.length === 1 ? ["/yours"] : [];
  const jobs = await experimentJobs(gpu, loaded, { filters, seed });
  return (await Array.fromAsync(jobs, (job) => runJob(job, runner))).flat();
}

/** A shader over `x` and `y` whose invocation `i` runs `body`. */
export function elementwise(body: string, declarations = "", size = "64") {
  return `${declarations}
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(${size})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= arrayLength(&y) { return; }
  ${body}
}`;
}

/** A ReLU that keeps NaN. */
export const RELU = "y[i] = select(x[i], 0.0, x[i] < 0.0);";

/** Saves a safetensors file. */
export async function saveTensors(
  path: string,
  tensors: Record<string, [dtype: string, shape: number[], data: ArrayBufferView<ArrayBuffer>]>,
  metadata: Record<string, string> = {},
) {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, [dtype, shape, { byteLength }]]) => [
    name,
    { dtype, shape, data_offsets: [end, end += byteLength] },
  ]);
  const header = new Blob([
    JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }),
  ]);
  const contents = Object.values(tensors).map(([, , data]) => data);
  await Deno.writeFile(
    path,
    new Blob([BigUint64Array.of(BigInt(header.size)), header, ...contents]).stream(),
  );
}
