import assert from "node:assert/strict";
import { copy, leakyRelu, Plan, planActivation, planCopy, relu } from "../../../kernels/mod.ts";
import { assertHolds, assertRefusals } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";
import { series } from "../../support/layouts.ts";

const THREE = { dtype: "f32", shape: [3] } as const;

gpuTest("a plan is encoded many times into a caller's pass, after queued calls", async (gpu) => {
  using plan = planActivation(gpu, { operation: "leaky-relu", slope: 2, x: THREE });
  await plan.ready();
  const x = copy(gpu.tensor(Float32Array.of(-1, 2, -3)));
  const [y, z] = [gpu.zeros([3]), gpu.zeros([3])];
  const encoder = gpu.device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  plan.encode(pass, { x, y });
  plan.encode(pass, { x: y, y: z });
  const inPlace = plan.bind({ x: z, y: z });
  inPlace.encode(pass);
  inPlace.encode(pass);
  pass.end();
  await assertHolds(y, [0, 0, 0]);
  gpu.device.queue.submit([encoder.finish()]);
  await assertHolds(y, [-2, 2, -6]);
  await assertHolds(z, [-16, 2, -48]);
});

gpuTest("one plan serves many offsets, and a bound one outlasts them", async (gpu) => {
  using plan = planCopy(gpu, { x: THREE });
  const source = gpu.tensor(Float32Array.from(series(300)));
  const target = gpu.zeros([300]);
  const at = (from: number, to: number) => ({
    x: source.slice(0, from, from + 3),
    y: target.slice(0, to, to + 3),
  });
  const bound = plan.bind(at(7, 297));
  for (let row = 0; row < 99; row++) plan.run(at(297 - 3 * row, 3 * row));
  bound.run();
  const reversed = series(297, (i) => 297 - 3 * Math.floor(i / 3) + i % 3);
  await assertHolds(target, [...reversed, 7, 8, 9]);
  await gpu.finish();
  assert.ok(gpu.memory.buffers < 50, `${gpu.memory.buffers} buffers`);
});

gpuTest("overlapping views behave as if the input were read first", async (gpu) => {
  const count = 5000;
  const line = () => gpu.tensor(Float32Array.from(series(count)));
  const [up, down, mirrored] = [line(), line(), line()];
  copy(up.slice(0, 0, -1), { out: up.slice(0, 1) });
  copy(down.slice(0, 300), { out: down.slice(0, 0, -300) });
  copy(mirrored.view({ shape: [count], strides: [-1], offset: count - 1 }), { out: mirrored });
  await assertHolds(up, series(count, (i) => Math.max(i - 1, 0)));
  await assertHolds(down, series(count, (i) => i < count - 300 ? i + 300 : i));
  await assertHolds(mirrored, series(count, (i) => count - 1 - i));

  const square = gpu.tensor(Float16Array.of(1, -2, 3, -4, 5, -6, 7, -8, 9), [3, 3]);
  assert.equal(leakyRelu(square.transpose(), { slope: 2, out: square }), square);
  await assertHolds(square, [1, -8, 7, -4, 5, -16, 3, -12, 9]);
});

gpuTest("an output may interleave its dimensions if no two elements meet", async (gpu) => {
  const buffer = gpu.zeros([8]);
  const out = buffer.view({ shape: [3, 2], strides: [2, 3] });
  copy(gpu.tensor(Float32Array.of(1, 2, 3, 4, 5, 6), [3, 2]), { out });
  await assertHolds(buffer, [1, 0, 3, 2, 5, 4, 0, 6]);
});

gpuTest("a plan refuses other layouts, missing tensors and use after disposal", (gpu) => {
  const plan = planCopy(gpu, { x: THREE });
  const [x, y, brief] = [gpu.zeros([3]), gpu.zeros([3]), gpu.zeros([3])];
  const [bound, boundToBrief] = [plan.bind({ x, y }), plan.bind({ x, y: brief })];
  brief.dispose();
  assertRefusals(
    [() => plan.run({ x }), /y of copy must be a Tensor/],
    [() => plan.run(undefined as never), /x of copy must be a Tensor/],
    [() => plan.run({ x: gpu.zeros([4]), y }), /planned for x as f32 of shape \[3\].*shape \[4\]/],
    [() => plan.run({ x: gpu.zeros([3], "i32"), y }), /but got i32/],
    [() => plan.run({ x: gpu.zeros([6]).slice(0, 0, 6, 2), y }), /strides \[1\].*strides \[2\]/],
    [() => plan.run({ x, y: brief }), /disposed of/],
    [() => boundToBrief.run(), /disposed of/],
  );
  plan.dispose();
  assertRefusals([() => plan.run({ x, y }), /disposed of/], [() => bound.run(), /disposed of/]);
});

gpuTest("10,000 calls leak nothing, and hold little on the way", async (gpu) => {
  const x = gpu.tensor(Float32Array.from(series(1000, (i) => i - 500)));
  // The first call's plan and the first read's staging buffer are kept.
  relu(x).dispose();
  await x.read();
  await gpu.finish();
  const before = gpu.memory;
  const createBuffer = gpu.device.createBuffer.bind(gpu.device);
  const alive = new Set<GPUBuffer>();
  gpu.device.createBuffer = (descriptor) => {
    const buffer = createBuffer(descriptor);
    const destroy = buffer.destroy.bind(buffer);
    buffer.destroy = () => (alive.delete(buffer), destroy());
    alive.add(buffer);
    assert.ok(alive.size < 200);
    return buffer;
  };
  for (let call = 0; call < 10_000; call++) {
    using y = relu(x);
    if (call % 2500 === 0) await assertHolds(y, series(1000, (i) => Math.max(i - 500, 0)));
  }
  await gpu.finish();
  assert.equal(alive.size, 0);
  assert.deepEqual(gpu.memory, before);
});

gpuTest("calls share a plan and a pipeline, but not each other's options", async (gpu) => {
  const create = gpu.device.createComputePipeline.bind(gpu.device);
  let pipelines = 0;
  gpu.device.createComputePipeline = (descriptor) => (pipelines++, create(descriptor));
  const [x, out] = [gpu.tensor(Float32Array.of(-1, 1)), gpu.zeros([2])];
  leakyRelu(x, { slope: 2, out });
  const [compiled, { buffers }] = [pipelines, gpu.memory];
  leakyRelu(x, { slope: 2, out });
  assert.equal(gpu.memory.buffers, buffers);

  // More plans than the cache keeps, and some are dropped while their calls are still queued.
  const rows = gpu.zeros([600, 4]);
  const wide = gpu.tensor(Float32Array.of(-1, 1, -1, 1), [1, 4]);
  for (let row = 0; row < 600; row++) {
    leakyRelu(wide, { slope: row + 1, out: rows.slice(0, row, row + 1) });
  }
  await assertHolds(rows, series(600).flatMap((row) => [-row - 1, 1, -row - 1, 1]));
  await assertHolds(leakyRelu(x, { slope: 2 }), [-2, 1]);
  assert.ok(compiled > 0 && pipelines <= compiled + 2, `${pipelines} pipelines`);
  assert.ok(gpu.memory.buffers < 600, `${gpu.memory.buffers} buffers`);
});

gpuTest("a plan with a texture holds few of them, however many tensors it meets", async (gpu) => {
  const code = `@group(0) @binding(0) var x: texture_2d<f32>;
    @group(0) @binding(1) var<storage, read_write> y: f32;
    @compute @workgroup_size(1) fn main() { y += textureLoad(x, vec2(0), 0).x; }`;
  const one = { dtype: "f32", shape: [1] } as const;
  const bindings = {
    x: { tensor: "x", format: "r32float", extent: [1, 1, 1] },
    y: { tensor: "y", offset: 0, size: 4 },
  } as const;
  const dispatch = { shader: { label: "add texel", code }, grid: [1, 1, 1], bindings } as const;
  const build = () => ({ kernel: "plain", dispatches: [dispatch] });
  const plan = new Plan(gpu, { label: "add", inputs: { x: one }, outputs: { y: one }, build });
  const createTexture = gpu.device.createTexture.bind(gpu.device);
  let alive = 0;
  gpu.device.createTexture = (descriptor) => {
    const texture = createTexture(descriptor);
    const destroy = texture.destroy.bind(texture);
    texture.destroy = () => (alive--, destroy());
    alive++;
    return texture;
  };
  const y = gpu.zeros([1]);
  const bound = plan.bind({ x: gpu.tensor(Float32Array.of(1000)), y });
  for (let call = 0; call < 200; call++) plan.run({ x: gpu.tensor(Float32Array.of(1)), y });
  bound.run();
  await assertHolds(y, [1200]);
  assert.ok(alive <= 65, `${alive} textures`);
  plan.dispose();
  assert.equal(alive, 0);
});
