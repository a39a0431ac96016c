import assert from "node:assert/strict";
import { copy, fromNumbers, Gpu, relu, UnsupportedError } from "../../../kernels/mod.ts";
import { DTYPES } from "../../../kernels/runtime/mod.ts";
import { assertHolds, assertRefusals } from "../../support/assertions.ts";
import { gpuTest, openTestGpu } from "../../support/gpu.ts";
import { series } from "../../support/layouts.ts";

gpuTest("every dtype travels whole, at lengths that end within a word", async (gpu) => {
  for (const dtype of DTYPES) {
    await Promise.all([1, 2, 3, 5].map(async (length) => {
      const data = fromNumbers([1, 0, 3, 100, 7].slice(0, length), dtype);
      assert.deepEqual(await gpu.tensor(data, [length], { dtype }).read(), data);
    }));
  }
});

gpuTest("a tensor takes its dtype from the array, and only the array's own range", async (gpu) => {
  const x = gpu.tensor(Int32Array.of(9, 1, 2, 3, 4, 5, 6, 9).subarray(1, 7), [2, 3]);
  assert.deepEqual([x.dtype, x.shape, x.strides, x.offset, x.numel], ["i32", [2, 3], [3, 1], 0, 6]);
  await assertHolds(x, [1, 2, 3, 4, 5, 6]);
  await assertHolds(gpu.zeros([3], "f16"), [0, 0, 0]);
});

gpuTest("views pick the elements that NumPy's do, and allocate nothing", async (gpu) => {
  const x = gpu.tensor(Float32Array.from(series(12)), [3, 4]);
  const before = gpu.memory;
  const views = [
    [x.transpose(), [0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11]],
    [x.slice(1, 1, 4, 2), [1, 3, 5, 7, 9, 11]],
    [x.slice(0, -1), [8, 9, 10, 11]],
    [x.slice(-1, -99, -3), [0, 4, 8]],
    [x.slice(0, 2, 1), []],
    [x.slice(1, 3).broadcastTo([2, 3, 2]), [3, 3, 7, 7, 11, 11, 3, 3, 7, 7, 11, 11]],
    [x.reshape([2, 2, 3]).permute([2, 0, 1]), [0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11]],
    [x.view({ shape: [2, 2], strides: [-4, -1], offset: 11 }), [11, 10, 7, 6]],
    [x.view({ dtype: "u32", shape: [], offset: 1 }), [0x3f800000]],
  ] as const;
  assert.deepEqual(gpu.memory, before);
  for (const [view, want] of views) await assertHolds(view, want);
});

gpuTest("empty and rank-0 tensors work", async (gpu) => {
  for (const shape of [[0], [3, 0, 2]]) {
    const empty = gpu.tensor(new Float32Array(), shape);
    for (const result of [empty, copy(empty), relu(empty), relu(empty, { out: empty })]) {
      assert.deepEqual(result.shape, shape);
      await assertHolds(result, []);
    }
  }
  const scalar = copy(gpu.tensor(Float32Array.of(-2.5), []));
  assert.deepEqual(scalar.shape, []);
  await assertHolds(scalar, [-2.5]);
  await gpu.finish();
});

gpuTest("writes, calls and reads take effect in the order of the program", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(1, 2, 3));
  const first = copy(x);
  const early = x.read();
  x.slice(0, 1, 2).write(Float32Array.of(20));
  const second = copy(x);
  x.dispose();
  assert.deepEqual(await early, Float32Array.of(1, 2, 3));
  await assertHolds(first, [1, 2, 3]);
  await assertHolds(second, [1, 20, 3]);
});

gpuTest("finish submits writes that no call follows", async (gpu) => {
  const { queue } = gpu.device;
  const submit = queue.submit.bind(queue);
  let submits = 0;
  queue.submit = (commands) => (submits++, submit(commands));
  gpu.zeros([2]).write(Float32Array.of(1, 2));
  await gpu.finish();
  assert.equal(submits, 1);
  await gpu.finish();
  assert.equal(submits, 1);
});

gpuTest("a wrapped buffer is worked on at once, and stays the application's", async (gpu) => {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  // Five words: a vector load of the last would leave the buffer.
  const buffer = gpu.device.createBuffer({ size: 20, usage });
  gpu.device.queue.writeBuffer(buffer, 0, Float32Array.of(-1, -2, 3, -4, -5));
  const x = gpu.wrap(buffer, { dtype: "f32", shape: [4], offset: 1 });
  relu(x, { out: x });
  gpu.device.queue.writeBuffer(buffer, 12, Float32Array.of(-9));
  x.dispose();
  await assertHolds(gpu.wrap(buffer, { dtype: "f32", shape: [5] }), [-1, 0, 3, -9, 0]);

  const closed = gpu.device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE });
  const one = { dtype: "f32", shape: [1] } as const;
  const uniform = gpu.device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM });
  await assert.rejects(gpu.wrap(closed, one).read(), { name: "InputError", message: /COPY_SRC/ });
  assertRefusals(
    [() => gpu.wrap(closed, one).write(Float32Array.of(1)), /COPY_DST/],
    [() => gpu.wrap(uniform, one), /STORAGE/],
    [() => gpu.wrap(buffer, { dtype: "f32", shape: [6] }), /reaches byte 24 of 20/],
  );
});

gpuTest("Gpu.from leaves the device alive, and keeps its tensors apart", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(-1, 2));
  {
    using guest = Gpu.from(gpu.device);
    await assertHolds(relu(guest.tensor(Float32Array.of(4, -3))), [4, 0]);
    assertRefusals([() => relu(x, { out: guest.zeros([2]) }), /lives on another Gpu/]);
  }
  await assertHolds(relu(x), [0, 2]);
});

gpuTest("bad input is an InputError that leaks nothing and harms nothing", async (gpu) => {
  const x = gpu.tensor(Float32Array.from(series(6)), [2, 3]);
  const bytes = gpu.zeros([8], "u8");
  const gone = gpu.zeros([2]);
  const viewOfGone = gone.slice(0, 1);
  gone.dispose();
  const before = gpu.memory;
  assertRefusals(
    [() => fromNumbers([1], "f8" as never), /dtype must be f32, .* but is f8/],
    [() => Gpu.from({} as never), /needs a GPUDevice/],
    [() => gpu.tensor([1, 2] as never), /typed array/],
    [() => gpu.tensor(undefined as never), /typed array/],
    [() => gpu.tensor(new Uint16Array(2)), /ambiguous.*bf16/],
    [() => gpu.tensor(new Float32Array(2), [2], { dtype: "f16" }), /must be a Float16Array/],
    [() => gpu.tensor(new Float32Array(5), [2, 3]), /\[2, 3\] holds 6 elements.*has 5/],
    [() => gpu.zeros([2], "f8" as never), /but is f8/],
    [() => gpu.zeros(4 as never), /needs a dtype and a shape/],
    [() => gpu.zeros([-1]), /whole numbers/],
    [() => gpu.zeros([1.5]), /whole numbers/],
    [() => gpu.zeros([NaN]), /whole numbers/],
    [() => gpu.zeros(series(9, () => 1)), /rank 9; the limit is 8/],
    [() => gpu.zeros([2 ** 40, 2 ** 40]), /more than 2\^53/],
    [() => gpu.wrap(null as never, x), /GPUBuffer/],
    [() => x.view({ shape: [7] }), /shape \[7\].*outside its buffer/],
    [() => x.view({ shape: [2], offset: 5 }), /offset 5.*outside its buffer/],
    [() => x.view({ shape: [2], strides: [-1] }), /strides \[-1\].*outside its buffer/],
    [() => x.view({ shape: [2], strides: [1, 1] }), /one whole stride/],
    [() => x.view({ shape: [2], strides: null as never }), /strides.*must be a list/],
    [() => x.view(undefined as never), /needs a dtype and a shape/],
    [() => x.transpose(0, 2), /no axis 2/],
    [() => x.permute([0, 0]), /each axis.*once/],
    [() => x.permute(1 as never), /axes must be a list/],
    [() => x.slice(0, 0, 2, 0), /step of 1 or more/],
    [() => x.broadcastTo([2, 4]), /\[2, 3\] does not broadcast to \[2, 4\]/],
    [() => x.broadcastTo(4 as never), /shape must be a list/],
    [() => x.reshape([4]), /counts differ/],
    [() => x.transpose().reshape([6]), /copy\(\) it first/],
    [() => x.write(new Float32Array()), /holds 6 elements/],
    [() => x.transpose().write(new Float32Array(6)), /contiguous whole words/],
    [() => bytes.slice(0, 1, 5).write(new Uint8Array(4)), /contiguous whole words/],
    [() => bytes.slice(0, 0, 3).write(new Uint8Array(3)), /contiguous whole words/],
    [() => relu(new Float32Array(2) as never), /x must be a Tensor/],
    [() => viewOfGone.write(Float32Array.of(1)), /disposed of/],
  );
  await assert.rejects(gone.read(), { name: "InputError", message: /disposed of/ });
  assert.deepEqual(gpu.memory, before);
  await gpu.finish();
  await assertHolds(x, series(6));
});

gpuTest("a slice may end at Infinity, as in Array.slice", async (gpu) => {
  await assertHolds(gpu.tensor(Int32Array.of(1, 2, 3)).slice(0, 1, Infinity), [2, 3]);
});

gpuTest("a tensor past the device's capacity is refused before anything is allocated", (gpu) => {
  const huge = [gpu.limits.bufferBytes / 4 + 8].map(Math.ceil);
  const before = gpu.memory;
  for (const attempt of [() => gpu.zeros(huge), () => relu(gpu.zeros([]).broadcastTo(huge))]) {
    assert.throws(attempt, UnsupportedError);
    assert.throws(attempt, new RegExp(`limit of ${gpu.limits.bufferBytes} bytes`));
  }
  assert.equal(gpu.memory.buffers, before.buffers + 2);
});

Deno.test("a misspelt feature in `without` is refused", async () => {
  await assert.rejects(openTestGpu({ without: ["subgroup" as never] }), {
    name: "InputError",
    message: /unknown feature "subgroup"/,
  });
});
