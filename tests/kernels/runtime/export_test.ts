import assert from "node:assert/strict";
import { ACTIVATIONS } from "../../../kernels/activations/plan_activation.ts";
import { CASES } from "../../../bench/families.ts";
import {
  compose,
  fromNumbers,
  type Gpu,
  numel,
  type Plan,
  planActivation,
  planComparison,
  type Tensor,
  uniformWords,
} from "../../../kernels/mod.ts";
import { sizeOf } from "../../../kernels/runtime/mod.ts";
import { parse } from "../../../wgsl/read/syntax/parse.ts";
import { exportDispatch } from "../../../kernels/runtime/plan/export_dispatch.ts";
import { gpuTest } from "../../support/gpu.ts";
import { series } from "../../support/layouts.ts";

/** Runs a plan's export as another engine would: with WebGPU alone, and the layouts it derives. */
async function runExported(gpu: Gpu, plan: Plan, tensors: Record<string, Tensor>) {
  const { device } = gpu;
  const scratch = new Map<string, Tensor>();
  const bufferOf = (name: string) => {
    if (!tensors[name] && !scratch.has(name)) scratch.set(name, gpu.zeros([plan.scratchBytes]));
    return (tensors[name] ?? scratch.get(name)).buffer;
  };
  device.pushErrorScope("validation");
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  for (const { code, grid, buffers, uniforms, overrides } of plan.export()) {
    const module = device.createShaderModule({ code: gpu.context.pipelines.dialect(code) });
    const pipeline = device.createComputePipeline({
      layout: "auto",
      compute: { module, constants: overrides },
    });
    const entries: GPUBindGroupEntry[] = buffers.map(({ binding, tensor, offset, size }) => (
      { binding, resource: { buffer: bufferOf(tensor), offset, size } }
    ));
    for (const { binding, bytes } of uniforms) {
      const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
      const buffer = device.createBuffer({ size: bytes.length + 16, usage });
      device.queue.writeBuffer(buffer, 0, bytes);
      entries.push({ binding, resource: { buffer } });
    }
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.dispatchWorkgroups(...grid);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
  assert.equal((await device.popErrorScope())?.message, undefined);
}

async function assertExportAgrees(gpu: Gpu, plan: Plan) {
  const inputs = Object.entries(plan.inputs).map(([name, layout], turn) => {
    const values = series(numel(layout.shape), (i) => (i * (turn + 3) % 7 - 3) / 4);
    const { dtype } = layout;
    return [name, gpu.tensor(fromNumbers(values, dtype), undefined, { dtype }).view(layout)];
  });
  const [own, exported] = [0, 1].map((): Record<string, Tensor> =>
    Object.fromEntries([
      ...inputs,
      ...Object.entries(plan.outputs).map(([name, it]) => [name, gpu.zeros(it.shape, it.dtype)]),
    ])
  );
  plan.run(own);
  await runExported(gpu, plan, exported);
  for (const name in plan.outputs) {
    const [want, got] = await Promise.all([own[name].read(), exported[name].read()]);
    assert.ok(want.some(Boolean), `${plan.label} gives only zeros`);
    assert.deepEqual(got, want, `${name} of ${plan.label}, ${plan.kernel}`);
  }
}

gpuTest("exported kernels give the plan's bits in another engine", async (gpu) => {
  for (const dtype of ["f32", "bf16"] as const) {
    const x = { dtype, shape: [20, 33] };
    const turned = { ...x, strides: [1, 20] };
    for (const variant of ["basic", "float4", "tuned"] as const) {
      await assertExportAgrees(gpu, planActivation(gpu, { operation: "elu", variant, x }));
    }
    await assertExportAgrees(gpu, planActivation(gpu, { operation: "gelu", x: turned }));
    for (const variant of ["basic", "tuned"] as const) {
      const descriptor = { operation: "le", variant, a: x, b: turned } as const;
      await assertExportAgrees(gpu, planComparison(gpu, descriptor));
    }
  }
  const pre = CASES.filter(({ operation }) => operation === "mhc-pre")
    .find(({ inputs: { x } }) => numel(x.shape) * sizeOf(x.dtype) < 2 ** 16 && x.shape[0] > 1)!;
  for (const variant of ["basic", "tuned"]) {
    await assertExportAgrees(gpu, pre.variants[variant](gpu));
  }
});

gpuTest("basic f32 ReLU is at most 40 lines, and no basic f32 kernel packs its values", (gpu) => {
  const x = { dtype: "f32", shape: [4096, 4096] } as const;
  for (const operation of ACTIVATIONS) {
    const [{ code }] = planActivation(gpu, { operation, variant: "basic", x }).export();
    if (operation === "relu") assert.ok(code.split("\n").length <= 40, code);
    assert.doesNotMatch(code, /alias|pack|_unit|_word/);
  }
  const [{ code }] = planComparison(gpu, { operation: "eq", variant: "basic", a: x, b: x })
    .export();
  assert.doesNotMatch(code, /alias|pack|_unit|_Quad|is_less/);
});

Deno.test("an export keeps what its entry point reaches, and says how to launch it", () => {
  const code = compose(
    { COUNT: 2, IDLE: 1 },
    `enable f16;

alias Word = u32;
/* fn hidden() { /* nested */ } */
struct Pair { scale: f32, signs: vec3<i32> };
struct Params { last: Word, pairs: array<Pair, COUNT> }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> y: array<Word>; // the result; kept
@group(0) @binding(2) var<storage> idle: array<Word>;
override size = 1u;
override unused = 1u;
const_assert COUNT > 0;
fn last() {}
// Doubles }
fn twice(idle: Word) -> Word { return 2u * idle; }
@compute @workgroup_size(1) fn other() { y[0] = idle[0]; }
@compute @workgroup_size(size) fn main() { y[0] = twice(params.last); }`,
  );
  const pair = (scale: number) => [{ f32: scale }, 0, 0, 0, -1, 2, -3, 0];
  const exported = (code: string) =>
    exportDispatch({
      shader: {
        ...{ label: "demo", code, workgroupSize: 4 },
        ...{ entryPoint: "main", overrides: { size: 4, unused: 2 } },
      },
      grid: [3, 2, 1],
      bindings: {
        params: uniformWords(7, 0, 0, 0, ...pair(0.1), ...pair(1e-6)),
        y: { tensor: "sums", offset: 256, size: 64 },
        idle: { tensor: "x", offset: 0, size: 4 },
      },
    }, ["sums"]).code;
  const text = exported(code);
  assert.deepEqual(text.split("\n\n")[0].split("\n"), [
    "// demo: dispatch 3 × 2 × 1 workgroups.",
    "// Bind y to 64 bytes of scratch area sums, from 256.",
    "// Set params.last=7 params.pairs[0].scale=0.1 params.pairs[0].signs=-1,2,-3",
    "// params.pairs[1].scale=0.000001 params.pairs[1].signs=-1,2,-3",
    "// Override size=4",
  ]);
  assert.deepEqual(
    [...parse(text).declarations.keys()],
    ["COUNT", "Pair", "Params", "params", "y", "size", "twice", "main"],
  );
  assert.match(text, /^enable f16;$.*^const_assert COUNT > 0;$/ms);
  assert.match(text, /array<u32>; \/\/ the result; kept\n.*\/\/ Doubles }\nfn twice\(idle: u32\)/s);
  assert.equal(exported(code.replaceAll("\n", "\r\n")), text);
});
