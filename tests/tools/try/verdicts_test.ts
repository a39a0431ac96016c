import assert from "node:assert/strict";
import type { Gpu } from "../../../kernels/mod.ts";
import { kgauge, ROOT } from "../../support/cli.ts";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, RELU, tried } from "./support.ts";

const FOLDER = `${ROOT}tests/fixtures/faults`;
const RAGGED = "--op relu --shape 27x37";

async function verdict(gpu: Gpu, code: string | Record<string, unknown>, args: string) {
  const [{ status, findings = [] }] = await tried(gpu, code, args);
  const graver = findings.filter(({ severity }) => severity !== "note");
  return [status, ...new Set(graver.map(({ severity, kind }) => `${severity} ${kind}`))];
}

const FAULTS: [name: string, flags: string, ...expected: string[]][] = [
  ["write_past_end", RAGGED, "fail", "error out-of-bounds"],
  ["clear_race", "--workgroups 16", "fail", "error race"],
  ["divergent_barrier", RAGGED, "fail", "error non-uniform"],
  ["unwritten_scratch", "--scratch part=2048 --workgroups 8", "pass", "warning unwritten-read"],
  [
    "unwritten_scratch",
    "--scratch part=2048 --workgroups 8 --strict",
    "fail",
    "error unwritten-read",
  ],
  ["zeros_softmax", "--flops 0", "fail"],
  ["zeros_softmax", "--atol 0.1", "pass", "warning weak-case"],
  ["masked_softmax", "--flops 0", "fail"],
  ["plain_matmul", "--flops 0", "pass"],
  ["loop_variable", "--workgroups 1", "fail", "error compiler-fault"],
];

for (const [name, flags, ...expected] of FAULTS) {
  gpuTest(`${name} with ${flags} is: ${expected.join(", ")}`, async (gpu) => {
    const saved = flags.includes("--op") ? "" : ` --case ${FOLDER}/${name}.safetensors`;
    assert.deepEqual(await verdict(gpu, {}, `${FOLDER}/${name}.wgsl ${flags}${saved}`), expected);
  });
}

for (const cache of [[], ["--warm"]]) {
  Deno.test(`a shader that goes wrong in its timed launches has no time ${cache}`, async () => {
    const flags = [...RAGGED.split(" "), "--scratch", "launches=4*numel", "--json", ...cache];
    const { code, stdout } = await kgauge(["try", `${FOLDER}/sixth_launch.wgsl`, ...flags]);
    const [{ status, medianNs }] = JSON.parse(stdout).results;
    assert.deepEqual([code, status, medianNs], [1, "fail", undefined]);
  });
}

gpuTest("a known fault of the compiler is named at its line", async (gpu) => {
  const args =
    `${FOLDER}/loop_variable.wgsl --case ${FOLDER}/loop_variable.safetensors --workgroups 1`;
  const [{ findings: [{ message, line, source }] = [] }] = await tried(gpu, {}, args);
  assert.match(message, /wgpu 9489/);
  assert.deepEqual([line, source?.trim()], [7, "var sum: f32;"]);
});

gpuTest("--sanitize off leaves the GPU's check, and large launches are sampled", async (gpu) => {
  const overrun = `${FOLDER}/write_past_end.wgsl`;
  assert.deepEqual(await verdict(gpu, {}, `${overrun} ${RAGGED} --sanitize off`), ["pass"]);
  const [{ findings, sanitized }] = await tried(gpu, {}, `${overrun} --op relu --shape 1999x2001`);
  assert.equal(findings?.[0].kind, "out-of-bounds");
  assert.equal(sanitized?.of, 62_500);
});

gpuTest(
  "a kernel that leans on one subgroup width, or order of lanes, is warned of",
  async (gpu) => {
    const sum = (slot: string, count: string) =>
      `enable subgroups;
    @group(0) @binding(0) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    var<workgroup> parts: array<f32, 128>;
    @compute @workgroup_size(128)
    fn main(
      @builtin(workgroup_id) row: vec3u, @builtin(local_invocation_index) i: u32,
      @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) width: u32,
    ) {
      let part = subgroupAdd(x[row.x * 128u + i]);
      if lane == 0u { parts[${slot}] = part; }
      workgroupBarrier();
      if i != 0u { return; }
      var total = 0.0;
      for (var j = 0u; j < ${count}; j++) { total += parts[j]; }
      y[row.x] = total;
    }`;
    const found = async (code: string) =>
      (await tried(gpu, code, "--op sum --shape 5x128 --workgroups R"))[0].findings ?? [];
    assert.deepEqual(await found(sum("i", "128u")), []);
    const [byWidth] = await found(sum("i / width", "16u"));
    assert.equal(byWidth.kind, "subgroup-width");
    assert.match(byWidth.message, /wrong with subgroups of 4, and right with 8, /);
    assert.match((await found(sum("i / width", "128u")))[0].message, /lanes in another order/);
  },
);

gpuTest("limits past WebGPU's defaults are warned of", async (gpu) => {
  const wide = elementwise(RELU, "", "512");
  assert.deepEqual(await verdict(gpu, wide, RAGGED), ["pass", "warning limits"]);
  assert.deepEqual(await verdict(gpu, elementwise(RELU, "", "256"), RAGGED), ["pass"]);
});

gpuTest("a loop that never ends is not given to the GPU", async (gpu) => {
  const code = elementwise(`var n = 1u; while n != 0u { n |= i; } ${RELU}`);
  assert.deepEqual(await verdict(gpu, code, RAGGED), ["fail", "error endless-loop"]);
});

gpuTest("tolerances follow the answers, however small", async (gpu) => {
  const tiny = `${RAGGED} --range -1e-6,1e-6`;
  for (const body of ["y[i] = 0.0 * x[i];", "y[i] = -max(x[i], 0.0);"]) {
    const [{ status, reason }] = await tried(gpu, elementwise(body), tiny);
    assert.equal(status, "fail");
    assert.match(reason!, /worst error is .*would pass/);
  }
  assert.deepEqual(await verdict(gpu, elementwise(RELU), tiny), ["pass"]);
  const copy = elementwise("y[i] = x[i];");
  assert.deepEqual(await verdict(gpu, copy, `${RAGGED} --range 1,2`), [
    "pass",
    "warning weak-case",
  ]);
});

gpuTest("a hint names the flag that would make the shader right", async (gpu) => {
  const [adding] = await tried(gpu, elementwise("y[i] += max(x[i], 0.0);"), RAGGED);
  assert.match(adding.reason!, /--bind y=zeros,y/);
  assert.doesNotMatch(adding.reason!, /never written/);
  const transposed = `@group(0) @binding(0) var<storage> a: array<f32>;
    @group(0) @binding(1) var<storage> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> y: array<f32>;
    override K: u32; override N: u32;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      var sum = 0.0;
      for (var k = 0u; k < K; k++) { sum += a[id.x / N * K + k] * b[id.x % N * K + k]; }
      y[id.x] = sum;
    }`;
  const [{ reason }] = await tried(gpu, transposed, "--op matmul --shape 3x5x7");
  assert.match(reason!, /It is right with --transpose-b/);
});

gpuTest("--print gives one invocation's values, line by line", async (gpu) => {
  const code = elementwise(`let twice = 2u * i;\n${RELU}`);
  const [{ trace }] = await tried(gpu, code, `${RAGGED} --print 2,5`);
  const twice = trace!.find(({ target }) => target === "twice")!;
  assert.deepEqual([twice.value, twice.line, twice.source.trim()], [
    "266",
    8,
    "let twice = 2u * i;",
  ]);
});
