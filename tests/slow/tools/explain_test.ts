import assert from "node:assert/strict";
import { parseRun } from "../../../bench/results/mod.ts";
import { kgauge, ROOT, temporaryFolder } from "../../support/cli.ts";

const EXAMPLES = { cwd: `${ROOT}examples/explain` };
const TRANSPOSE = "--in x=f32[N,N] --out y=f32[N,N] --ref transpose.ts --timing-repeats 1";

function saved(path: string) {
  return parseRun(JSON.parse(Deno.readTextFileSync(path)), path).results;
}

Deno.test("try --explain annotates each shader of a race, and compare gates on that", async () => {
  using folder = temporaryFolder();
  const file = `${folder.path}/run.json`;
  const flags = `try direct.wgsl tiled.wgsl ${TRANSPOSE} --size N=64 --size N=32 --explain ` +
    "--workgroups direct:N/32,N/8 --workgroups tiled:N/32,N/32 --sweep tiled:ROW=32,33 -o";
  const { code, stdout } = await kgauge([...flags.split(" "), file], EXAMPLES);
  assert.equal(code, 0);
  assert.match(stdout, /^try\/.*N=64\/direct: .*\.\n\ndirect.wgsl\nrequests/m);
  assert.doesNotMatch(stdout, /N=32\/direct: /);
  assert.match(stdout, /^ +128 +4096 +128 +passes +32.0× +78% +17 +y\[/m);
  assert.match(stdout, /^excess passes +0 +3968 +0$/m);
  assert.match(stdout, /32 lanes.*32 banks.*Caches, .* the compiler's merging/);
  assert.match(stdout, /tiled.wgsl:17:57: note: bank-conflict: .*rows of 33 would remove that/);
  assert.deepEqual(saved(file)[0].accesses![0], {
    ...{ file: "direct.wgsl", line: 9, column: 3, variable: "y", space: "storage" },
    ...{ access: "store", requests: 128, transactions: 4096, ideal: 512 },
    source: "  y[id.x * N + id.y] = x[id.y * N + id.x];",
  });
  const gate = async (variants: string) =>
    (await kgauge(["compare", file, "--counts", "--variants", variants])).code;
  assert.equal(await gate("direct,tiled@ROW=32"), 0);
  assert.equal(await gate("tiled@ROW=33,tiled@ROW=32"), 1);
});

Deno.test("the counts are the model's on any device, at the author's own lines", async () => {
  const stdin = `#if 0
#endif
enable subgroups;
@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_size) width: u32) {
  for (var i = 0u; i < width; i++) { y[id.x] = sqrt(f32(id.x)) + 1; }
}`;
  const flags = "try - --out y=f32[128] --timing-repeats 1 --json --lanes 64 --banks 16";
  const [result] = JSON.parse((await kgauge(flags.split(" "), { stdin })).stdout).results;
  assert.deepEqual(result.counts.model, { lanes: 64, banks: 16 });
  assert.deepEqual([result.accesses[0].line, result.accesses[0].requests], [7, 2 * 64]);
  assert.equal(result.flops, 128 * 64 * 2);
  const refused = await kgauge(["try", "-", "--banks", "33"], { stdin });
  assert.deepEqual([refused.code, /one of 4, 8, 16/.test(refused.stderr)], [2, true]);
});

Deno.test("a long table leaves out its cheapest lines, and says so", async () => {
  const stdin = `@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) l: u32) {
  for (var i = 0; i < 75; i++) { y[l] = 0; }
  ${Array.from({ length: 25 }, (_, i) => `y[l] = ${i};`).join("\n")}
}`;
  const flags = "try - --out y=f32[32] --timing-repeats 1 --explain";
  const { stdout } = await kgauge(flags.split(" "), { stdin });
  assert.match(
    stdout,
    / 75% +3 +for .*\nThe cheapest lines are left out: 25, with 25% of the cost/,
  );
});

Deno.test("bench --explain counts the library's kernels", async () => {
  const flags = "bench /relu/f32/ --shape 64x64 --kernel basic --timing-repeats 1 --explain --json";
  const [{ counts, diagnosis }] = JSON.parse((await kgauge(flags.split(" "))).stdout).results;
  assert.deepEqual([counts.requestedBytes, counts.neededBytes], [32768, 32768]);
  assert.match(diagnosis, /limit/);
});
