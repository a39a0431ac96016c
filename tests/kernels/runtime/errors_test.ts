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

gpuTest("a call that shares a submit with a bad plan never gives zeros", async (gpu) => {
  const [x, y] = [gpu.tensor(Uint32Array.of(1, 2)), gpu.zeros([2], "u32")];
  using plan = planOf(gpu, [x, y], "y[i] = undeclared;");
  plan.run({ x, y });
  copy(x);
  await assert.rejects(gpu.finish(), ShaderError);
  const neighbour = copy(x);
  plan.run({ x, y });
  const outcome = await neighbour.read().catch((error) => error);
  if (!(outcome instanceof GpuError)) assert.deepEqual(outcome, Uint32Array.of(1, 2));
});

gpuTest("running out of memory is an OutOfMemoryError, and the device lives on", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(-1, 2));
  exhaustOnce(gpu);
  const failed = gpu.zeros([2]);
  await assert.rejects(failed.read(), OutOfMemoryError);
  await assert.rejects(relu(failed).read(), { name: "OutOfMemoryError", message: /dispose of/ });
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

gpuTest("a wrapped buffer that was destroyed is a GpuError", async (gpu) => {
  const buffer = gpu.device.createBuffer({ size: 32, usage: GPUBufferUsage.STORAGE });
  const x = gpu.wrap(buffer, { dtype: "f32", shape: [8] });
  buffer.destroy();
  await assert.rejects(relu(x).read(), GpuError);
});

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

gpuTest("launches past the device's limits are refused by name", (gpu) => {
  const tensors = [gpu.zeros([2], "u32"), gpu.zeros([2], "u32")];
  const library = "@group(0) @binding(2) var<storage> z: array<u32>;";
  assertRefusals(
    [() => planOf(gpu, tensors, "", { workgroupSize: 65536 }), /65536 invocations/],
    [() => planOf(gpu, tensors, "", { workgroupBytes: 2 ** 24 }), /16777216 bytes of workgroup/],
    [() => planOf(gpu, tensors, "", { library }), /declares z, but nothing binds it/],
  );
});
