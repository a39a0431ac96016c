import assert from "node:assert/strict";
import {
  copy,
  DeviceLostError,
  type Gpu,
  GpuError,
  OutOfMemoryError,
  relu,
  ShaderError,
} from "../../../kernels/mod.ts";
import { assertHolds, assertRefusals } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";
import { planOf } from "./support.ts";

/** Fails the next allocation as a full GPU would: an invalid buffer, and a late error. */
function exhaustOnce({ device }: Gpu) {
  const { createBuffer, popErrorScope } = device;
  device.createBuffer = (descriptor) => {
    device.createBuffer = createBuffer;
    device.popErrorScope = () => {
      device.popErrorScope = popErrorScope;
      return device.popErrorScope().then(() => ({ message: "out of memory" }) as GPUError);
    };
    return device.createBuffer({ ...descriptor, size: device.limits.maxBufferSize! + 32 });
  };
}

gpuTest(
  "a bad shader is a ShaderError in all that depends on it, and nowhere else",
  async (gpu) => {
    const [x, y] = [gpu.tensor(Uint32Array.of(1, 2)), gpu.zeros([2], "u32")];
    using plan = planOf(gpu, [x, y], "y[i] = undeclared;");
    const earlier = copy(x);
    plan.run({ x, y });
    const derived = copy(y);
    await assert.rejects(plan.ready(), { name: "ShaderError", message: /custom.*undeclared/s });
    await assert.rejects(y.read(), ShaderError);
    await assert.rejects(derived.read(), ShaderError);
    await assert.rejects(gpu.finish(), ShaderError);
    await gpu.finish();
    await assertHolds(earlier, [1, 2]);

    copy(x, { out: y });
    await assertHolds(y, [1, 2]);
    derived.slice(0, 1).write(Uint32Array.of(5));
    await assert.rejects(derived.read(), ShaderError);
    derived.write(Uint32Array.of(5, 6));
    await assertHolds(derived, [5, 6]);
  },
);

for (const isKnown of [false, true]) {
  gpuTest(
    `a bad plan spoils no call beside it, ${isKnown ? "after" : "before"} it is known`,
    async (gpu) => {
      const [x, y] = [gpu.tensor(Uint32Array.of(1, 2)), gpu.zeros([2], "u32")];
      await assertHolds(copy(x), [1, 2]);
      using plan = planOf(gpu, [x, y], "y[i] = undeclared;");
      plan.run({ x, y });
      if (isKnown) await assert.rejects(gpu.finish(), ShaderError);
      const before = copy(x);
      plan.bind({ x, y }).run();
      const [derived, after] = [copy(y), copy(x)];
      await assertHolds(before, [1, 2]);
      await assertHolds(after, [1, 2]);
      await assert.rejects(derived.read(), ShaderError);
    },
  );
}

gpuTest("running out of memory is an OutOfMemoryError, and the device lives on", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(-1, 2));
  exhaustOnce(gpu);
  const failed = gpu.zeros([2]);
  await assert.rejects(failed.read(), OutOfMemoryError);
  const [before, spoiled, after] = [relu(x), relu(failed), relu(x)];
  await assertHolds(before, [0, 2]);
  await assertHolds(after, [0, 2]);
  await assert.rejects(spoiled.read(), { name: "OutOfMemoryError", message: /dispose of/ });
  await assert.rejects(relu(x, { out: failed }).read(), OutOfMemoryError);
  await assert.rejects(gpu.finish(), OutOfMemoryError);
  failed.dispose();

  exhaustOnce(gpu);
  await assert.rejects(x.read(), OutOfMemoryError);
  await assertHolds(relu(x), [0, 2]);
});

gpuTest("a buffer that failed is not handed to a later call", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(-1, 2));
  await assertHolds(relu(x), [0, 2]);
  exhaustOnce(gpu);
  const failed = gpu.zeros([2]);
  await assert.rejects(failed.read(), OutOfMemoryError);
  relu(x);
  failed.dispose();
  await assertHolds(relu(x), [0, 2]);
});

gpuTest(
  "a destroyed buffer is a GpuError in the calls that use it, and in no other",
  async (gpu) => {
    const healthy = gpu.tensor(Float32Array.of(-1, 2));
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const buffer = gpu.device.createBuffer({ size: 32, usage: STORAGE | COPY_SRC | COPY_DST });
    for (const x of [gpu.wrap(buffer, { dtype: "f32", shape: [2] }), gpu.zeros([2])]) {
      const out = gpu.zeros([2]);
      await assertHolds(relu(x, { out }), [0, 0]);
      x.buffer.destroy();
      const before = relu(healthy);
      const spoiled = [relu(x, { out }), relu(x), relu(out), relu(healthy, { out: x })];
      x.write(Float32Array.of(1, 2));
      const after = relu(healthy);
      for (const tensor of spoiled) await assert.rejects(tensor.read(), GpuError);
      await assertHolds(before, [0, 2]);
      await assertHolds(after, [0, 2]);
      await assert.rejects(gpu.finish(), GpuError);
    }
  },
);

gpuTest("a lost device is a DeviceLostError", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(-1, 2));
  const y = relu(x);
  await gpu.finish();
  gpu.device.destroy();
  await assert.rejects(y.read(), DeviceLostError);
  await assert.rejects(gpu.finish(), DeviceLostError);
  assert.throws(() => relu(x), DeviceLostError);
  assert.throws(() => gpu.zeros([1]), DeviceLostError);
});

gpuTest("disposing of a Gpu frees all, and later use says so", async (gpu) => {
  const y = relu(gpu.tensor(Float32Array.of(1)));
  const pending = y.read();
  gpu.dispose();
  assert.deepEqual(gpu.memory, { buffers: 0, bytes: 0 });
  await assert.rejects(pending, { name: "DeviceLostError", message: /disposed of/ });
  await assert.rejects(y.read(), { name: "DeviceLostError", message: /disposed of/ });
  y.dispose();
});

gpuTest("launches past the device's limits, and misspelt fields, are refused by name", (gpu) => {
  const tensors = [gpu.zeros([2], "u32"), gpu.zeros([2], "u32")];
  const library = `@group(0) @binding(2) var<storage> z: array<u32>;
    var<workgroup> tile: array<u32, 4194304>;`;
  assertRefusals(
    [() => planOf(gpu, tensors, "", { workgroupSize: 65536 }), /65536 invocations/],
    [() => planOf(gpu, tensors, "tile[0] = 1;", { library }), /16777216 bytes of workgroup/],
    [() => planOf(gpu, tensors, "", { constants: {} } as never), /no field "constants".*overrides/],
    [() => planOf(gpu, tensors, "y[0] = z[0];", { library }), /declares z, but nothing binds it/],
  );
});
