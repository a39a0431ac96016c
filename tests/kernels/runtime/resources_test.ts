import assert from "node:assert/strict";
import { type Dispatch, type Gpu, Plan, type Tensor, uniformWords } from "../../../kernels/mod.ts";
import { assertHolds, assertRefusals } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";

type Pass = [code: string, bindings: Dispatch["bindings"], grid?: Dispatch["grid"]];

const MAIN = "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u)";

function planOf(gpu: Gpu, x: Tensor, y: Tensor, ...passes: Pass[]) {
  const dispatches = passes.map(([code, bindings, grid = [1, 1, 1]]): Dispatch => (
    { shader: { label: "mine", code }, grid, bindings }
  ));
  const build = () => ({ kernel: "mine", dispatches });
  return new Plan(gpu, { label: "mine", inputs: { x }, outputs: { y }, build });
}

const whole = (tensor: string, size: number) => ({ tensor, offset: 0, size });

gpuTest("bindings are found in any spelling, and not in comments", async (gpu) => {
  const [x, y] = [gpu.tensor(Float32Array.of(3)), gpu.zeros([1])];
  const code = `const FIRST = 0;
    // @group(0) @binding(2) var<storage> old: array<f32>;
    /* enable subgroups; @group(0) @binding(3) var<uniform> older: f32; */
    @binding(FIRST) @group(0) var<storage> x: array<f32>;
    @group(1u) /* out */ @binding(0x1,) var < storage , read_write , > y: array<f32>;
    ${MAIN} { y[0] = 2 * x[0]; }`;
  planOf(gpu, x, y, [code, { x: whole("x", 4), y: whole("y", 4) }]).run({ x, y });
  await assertHolds(y, [6]);
});

gpuTest("immediates are set for each dispatch", async (gpu) => {
  const [x, y] = [gpu.zeros([1]), gpu.zeros([2], "u32")];
  const code = `requires immediate_address_space;
    struct Params { at: u32, value: u32 }
    var<immediate> params: Params;
    @group(0) @binding(0) var<storage, read_write> y: array<u32>;
    ${MAIN} { y[params.at] = params.value; }`;
  const pass = (at: number): Pass => [code, { params: uniformWords(at, 7 + at), y: whole("y", 8) }];
  planOf(gpu, x, y, pass(0), pass(1)).run({ x, y });
  await assertHolds(y, [7, 8]);
});

gpuTest("textures are copied from and to tensors, with rows of any length", async (gpu) => {
  const code = `@group(0) @binding(0) var x: texture_2d_array<f32>;
    @group(0) @binding(1) var y: texture_storage_3d<r32float, write>;
    ${MAIN} { if id.x > 0 { textureStore(y, id, 2 * textureLoad(x, id.xy, id.z, 0)); } }`;
  for (const width of [3, 64]) {
    const extent = [width, 3, 2] as const;
    const values = Float32Array.from({ length: width * 6 }, (_, i) => i + 1);
    const [x, y] = [gpu.tensor(values), gpu.tensor(values.map(() => -1))];
    const texture = (tensor: string) => ({ tensor, format: "r32float", extent } as const);
    using plan = planOf(gpu, x, y, [code, { x: texture("x"), y: texture("y") }, extent]);
    plan.run({ x, y });
    plan.run({ x: y, y: x });
    const want = [...values].map((value, i) => i % width ? 4 * value : value);
    await assertHolds(x, want);
    const pass = gpu.device.createCommandEncoder().beginComputePass();
    assert.throws(() => plan.encode(pass, { x, y }), /use run/);
  }
});

gpuTest("a sampler filters, and a missing one is named", async (gpu) => {
  const [x, y] = [gpu.tensor(Uint8Array.of(0, 255, 0, 0)), gpu.zeros([1])];
  const code = `@group(0) @binding(0) var x: texture_2d<f32>;
    @group(1) @binding(0) var smoothly: sampler;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    ${MAIN} { y[0] = round(10 * textureSampleLevel(x, smoothly, vec2(0.5), 0).r); }`;
  const bindings = {
    x: { tensor: "x", format: "r8unorm", extent: [2, 1, 1] },
    y: whole("y", 4),
  } as const;
  const smoothly = { sampler: { magFilter: "linear", minFilter: "linear" } } as const;
  planOf(gpu, x, y, [code, { ...bindings, smoothly }]).run({ x, y });
  await assertHolds(y, [5]);
  assertRefusals([() => planOf(gpu, x, y, [code, bindings]), /smoothly, but no sampler binds it/]);
});
