// Shaders as runtimes ship them, and the first commands that their authors try.

import assert from "node:assert/strict";
import { OPERATIONS } from "../../../bench/families.ts";
import { findOperation } from "../../../bench/cases/options.ts";
import { runJob } from "../../../bench/harness/job.ts";
import { Runner } from "../../../bench/harness/runner.ts";
import { experimentJobs } from "../../../bench/try/jobs.ts";
import { filesOf } from "../../../bench/try/files.ts";
import { loadExperiments } from "../../../bench/try/load.ts";
import type { ReferenceInput } from "../../../bench/try/work/function_reference.ts";
import { Gpu } from "../../../kernels/mod.ts";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, RELU, tried } from "./support.ts";

const SMALL = "--op relu --shape 99";

const starter = (name: string, dtype: "f32" | "f16" = "f32") =>
  findOperation(OPERATIONS, name).starter(dtype);

function changed(code: string, from: string | RegExp, to: string) {
  assert.notEqual(code.replace(from, to), code);
  return code.replace(from, to);
}

const brief = (results: { id: string; status: string }[]) =>
  results.map(({ id, status }) => `${id} ${status}`);

gpuTest("a refusal says what to do", async (gpu) => {
  const pointing = elementwise("var a: array<f32, 2>; f(&a[0]);", "fn f(p: ptr<function, f32>) {}");
  const vector = "--in x=f32[N] --out y=f32[N] --size N=9";
  const refusals: [string, string, RegExp][] = [
    [elementwise(RELU, "", "WG_SIZE"), SMALL, /--define WG_SIZE=VALUE/],
    [elementwise(RELU, "alias T = SRC_TYPE;"), SMALL, /--define SRC_TYPE=VALUE/],
    [elementwise(RELU, "const W = 8;", "W"), `${SMALL} --define W=4`, /:1:.* --sweep W=VALUE/],
    [elementwise(RELU, "override W = 8;", "W"), `${SMALL} --define W=4`, /--set W=VALUE/],
    [elementwise(RELU, "", "${wide}"), SMALL, /nothing defines \$\{wide\}; .* --define wide=/],
    [elementwise(RELU), `${vector} --ref ref.py`, /--case takes saved tensors/],
    [elementwise(RELU), `${vector} --ref r.js`, /only NaN for y.* \(\{ x \}, \{ N \}\)/],
  ];
  if (Deno.build.os !== "darwin") refusals.push([pointing, SMALL, /^k.wgsl:8:27: .*crashes/]);
  const misspelt = ({ x }: { x: ReferenceInput }, { n }: { n: number }) => x.map((it) => it / n);
  for (const [code, args, message] of refusals) {
    await assert.rejects(tried(gpu, { "k.wgsl": code, "r.js": misspelt }, args), { message });
  }
});

gpuTest("a forgotten switch is named within the user's own tolerance", async (gpu) => {
  const transposed = changed(starter("matmul"), "params.transpose_b == 1u", "true");
  const rough = changed(transposed, "return sum;", "return sum + 0.01;");
  const [{ reason }] = await tried(gpu, rough, "--op matmul --shape 5x6x7 --atol 0.05");
  assert.match(reason!, /It is right with --transpose-b$/);
});

gpuTest("a failure's hint leads to a pass", async (gpu) => {
  const byRows = `@group(0) @binding(0) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    override C: u32;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) row: vec3u) {
      var sum = 0.0;
      for (var j = row.x * C; j < row.x * C + C; j++) { sum += x[j]; y[j] = sum; }
    }`;
  const inHalves = changed(
    changed(starter("matmul", "f16"), "sum += ", "sum = quantizeToF16(sum) + "),
    "var sum = 0.0",
    "var sum = 0f",
  );
  const cases: [code: string, args: string, hint: RegExp, remedy: string][] = [
    [byRows, "--op cumsum --shape 3x9", /launch was 27×1×1 .*--workgroups/, "--workgroups R"],
    [
      changed(starter("rms-norm"), " * weight[column]", ""),
      "--op rms-norm --shape 3x9",
      /never reads weight, which --in weight=f32:1..1/,
      "--in weight=f32:1..1",
    ],
    [
      `enable f16;${changed(starter("matmul"), "b: array<f32>", "b: array<f16>")}`
        .replace("b[at]", "f32(b[at])"),
      "--op matmul --shape 3x8x4",
      /b holds f16, but b is f32; --in b=f16/,
      "--in b=f16",
    ],
    [inHalves, "--op matmul --shape 8x2000x8", /arithmetic in f16/, "--atol 1"],
  ];
  for (const [code, args, hint, remedy] of cases) {
    assert.match((await tried(gpu, code, args))[0].reason!, hint);
    const [{ status, reason }] = await tried(gpu, code, `${args} ${remedy}`);
    assert.equal(status, "pass", reason!);
  }
  const fixed = changed(byRows, "override C: u32", "const C = 3u");
  const [{ reason }] = await tried(gpu, fixed, "--op cumsum --shape 2x6 --workgroups 4");
  assert.match(reason!, /const C is 3, but the work has 6/);
});

gpuTest("rows that overflow a plain formula, or show its eps, fail it", async (gpu) => {
  const faults: [operation: string, from: string | RegExp, to: string, kind: RegExp][] = [
    ["softmax", / - highest/g, "", /rows of large values/],
    ["softmax", "highest = x[start]", "highest = 0.0", /all very negative/],
    ["rms-norm", " + params.eps", "", /rows so small that eps counts/],
    ["layer-norm", "params.eps", "1e-6", /rows so small that eps counts/],
    [
      "attention",
      "let next = score(query, key);",
      "let next = score(query, key); highest = 0;",
      /./,
    ],
  ];
  for (const [name, from, to, kind] of faults) {
    const args = `--op ${name} --shape ${name === "attention" ? "2x16x16x32" : "6x50"}`;
    const plain = changed(starter(name), from, to).replace("max(highest, next)", "0.0")
      .replace("exp(min(highest - next, 0.0))", "1.0");
    const [{ status, findings }] = await tried(gpu, plain, args);
    assert.equal(status, "fail", name);
    assert.match(findings!.find(({ kind }) => kind === "hard-input")!.message, kind);
    for (const dtype of ["f32", "f16"] as const) {
      const [right] = await tried(gpu, starter(name, dtype), `${args} --strict`);
      assert.equal(right.status, "pass", right.reason!);
    }
  }
});

gpuTest("a lone sum that happens to cancel is held to the scale of its terms", async (gpu) => {
  // The offset is what makes the sum cancel, for the one draw that is checked.
  let offset: number | undefined;
  const total = ({ x }: { x: ReferenceInput }) => x.reduce((sum, it) => sum + it);
  const summing = (extra: number) =>
    elementwise(`var s = 0.0; for (var j = 0; j < 4000; j++) { s += x[j]; } y[0] = s + ${extra};`);
  const args = "--in x=f32[4000] --out y=f32[1] --ref r.js";
  await tried(gpu, { "k.wgsl": summing(0), "r.js": (it: never) => offset = total(it) }, args);
  const status = async (error: number) => {
    const files = {
      "k.wgsl": summing(error - offset!),
      "r.js": (it: never) => total(it) - offset!,
    };
    return (await tried(gpu, files, args))[0].status;
  };
  assert.deepEqual([await status(0), await status(0.01)], ["pass", "fail"]);
});

gpuTest("a sweep reaches a shader through the defines that it uses, and no others", async (gpu) => {
  const files = { "a.wgsl": elementwise(RELU), "b.wgsl": elementwise(RELU, "", "${threads}") };
  const results = await tried(
    gpu,
    files,
    `a.wgsl b.wgsl ${SMALL} --define threads=SIDE*SIDE --sweep SIDE=4,8 --where SIDE>1`,
  );
  assert.deepEqual(
    results.filter(({ id }) => !id.endsWith("/tuned"))
      .map(({ id, dispatches }) => `${id.split("/").at(-1)} ${dispatches![0].workgroupSize}`),
    ["a 64", "b@SIDE=4 16", "b@SIDE=8 64"],
  );
});

gpuTest("a switch that is swept to 0 is not defined", async (gpu) => {
  const code = elementwise(
    `\n#ifdef RIGHT\n${RELU}\n#else\ny[i] = x[i];\n#endif\n`,
    "#define RIGHT",
  );
  const results = await tried(gpu, code, `${SMALL} --sweep RIGHT=0,1`);
  assert.deepEqual(results.map(({ status }) => status), ["fail", "pass"]);
});

gpuTest("each dtype of a sweep gets its own case", async (gpu) => {
  const code = `enable f16;${elementwise(RELU).replaceAll("f32", "{{precision}}")}`;
  assert.deepEqual(
    brief(await tried(gpu, code, "--op relu --shape 98 --sweep precision=f32,f16")),
    [
      "activations/relu/f32/98/yours@precision=f32 pass",
      "activations/relu/f16/98/yours@precision=f16 pass",
    ],
  );
});

gpuTest("a sweep of overrides and fields asks for the answers once", async (gpu) => {
  let calls = 0;
  const files = {
    "k.wgsl": elementwise(
      "y[i] = x[i] * x[i] + 0 * gain;",
      "override W = 64; @group(1) @binding(0) var<uniform> gain: f32;",
      "W",
    ),
    "r.js": ({ x }: { x: ReferenceInput }) => (calls++, x.map((it) => it * it)),
  };
  const args = "--in x=f32[99] --out y=f32[99] --ref r.js --sweep W=32,64 --sweep gain=1,2";
  assert.deepEqual([(await tried(gpu, files, args)).length, calls], [4, 1]);
});

gpuTest("a constant may be named as its placeholder, and a field as a constant", async (gpu) => {
  for (const placeholder of ["{{size}}", "${size}"]) {
    const code = elementwise(RELU, `const size: u32 = ${placeholder};`, "size");
    const [{ dispatches }] = await tried(gpu, code, `${SMALL} --define size=32`);
    assert.equal(dispatches![0].workgroupSize, 32);
  }
  const code = elementwise(
    `const n = 0u; if i < p.n + n { ${RELU} }`,
    "struct P { n: u32 } @group(1) @binding(0) var<uniform> p: P;",
  );
  const results = await tried(gpu, code, `${SMALL} --sweep n=98,99`);
  assert.deepEqual(results.map(({ status }) => status), ["fail", "pass"]);
});

gpuTest("a fault in a suite says which kernel has it", async (gpu) => {
  const files = filesOf({ "k.wgsl": elementwise(RELU) });
  const relu = { shaders: [{ file: "k.wgsl" }], op: "relu", shape: [[9]] };
  const loaded = await loadExperiments([relu, { ...relu, workgroups: "rows" }], files);
  await assert.rejects(experimentJobs(gpu, loaded), {
    message: /^kernel 2 of the suite: --workgroups/,
  });
});

Deno.test("on a page, a reference shader's refusal is a result, and other kernels run", async () => {
  using gpu = await Gpu.open({ serial: true });
  const files = filesOf({
    "k.wgsl": elementwise(RELU),
    "r.wgsl": elementwise("y[i] = nothing;"),
  });
  const work = { shaders: [{ file: "k.wgsl" }], in: { x: "f32[9]" }, out: { y: "f32[9]" } };
  const experiments = ["r", "k"].map((name) => ({
    ...work,
    name,
    ref: { file: `${name}.wgsl` },
  }));
  const loaded = await loadExperiments(experiments, files);
  await assert.rejects(experimentJobs(gpu, loaded), { message: /^r.wgsl:8:/ });
  using runner = new Runner(gpu, { repeats: 1, endToEnd: false });
  const jobs = await experimentJobs(gpu, loaded, { keepRefused: true });
  const results = (await Array.fromAsync(jobs, (job) => runJob(job, runner))).flat();
  assert.deepEqual(brief(results), ["try/r/f32/9/yours fail", "try/k/f32/9/yours pass"]);
  assert.match(results[0].reason!, /does not compile: r.wgsl:8:/);
});
