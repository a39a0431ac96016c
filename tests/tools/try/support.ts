import { Command } from "commander";
import { Runner } from "../../../bench/harness/runner.ts";
import type { Gpu } from "../../../kernels/mod.ts";
import { addTryFlags, type TryFlags } from "../../../tools/try/flags.ts";
import { taskOf, trialsFor } from "../../../tools/try/prepare.ts";

/** Does what `kgauge try` does but for timing, and gives the shader's results. */
export async function tried(gpu: Gpu, code: string, args: string) {
  const flags = addTryFlags(new Command().exitOverride())
    .parse(args.split(" "), { from: "user" }).opts<TryFlags>();
  using runner = new Runner(gpu, { strict: flags.strict, thorough: true });
  runner.bench = runner.check;
  const results = [];
  for (const trial of await trialsFor(gpu, { name: "k.wgsl", code }, await taskOf(flags), flags)) {
    if (trial.id.includes("/yours")) results.push(await trial.evaluate(runner));
  }
  return results;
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
