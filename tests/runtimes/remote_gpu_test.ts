import assert from "node:assert/strict";
import { DeviceLostError, Gpu, GpuError, relu } from "../../kernels/mod.ts";
import { connectToBrowser } from "../../tools/runtimes/browser/connect.ts";

for (const browser of ["chrome", "firefox"] as const) {
  Deno.test(`${browser}'s forwarded WebGPU`, async (test) => {
    using owner = new DisposableStack();
    const connection = await connectToBrowser(browser, owner);
    using gpu = await Gpu.open({ webgpu: connection.webgpu });
    const { device, context: { errors } } = gpu;

    await test.step("data of several messages comes back as it was when written", async () => {
      const data = Int32Array.from({ length: 2 ** 21 + 3 }, (_, index) => Math.imul(index, 40503));
      const expected = data.slice();
      using tensor = gpu.tensor(data);
      data.fill(0);
      assert.deepEqual(await tensor.read(), expected);
    });

    await test.step("writeBuffer counts in the source's elements", async () => {
      using tensor = gpu.zeros([3], "i32");
      const source = new Int32Array([1, 2, 3, 4, 5]).subarray(1);
      device.queue.writeBuffer(tensor.storage.buffer, 4, source, 1, 2);
      assert.deepEqual([...await tensor.read()], [0, 3, 4]);
    });

    await test.step("invalid use and exceptions are errors, and spoil nothing later", async () => {
      const misuses = [
        () => device.createBuffer({ size: 4, usage: 0 }),
        () => device.createBuffer({ size: -4, usage: GPUBufferUsage.STORAGE }).destroy(),
      ];
      for (const misuse of misuses) {
        assert.ok(await errors.capture<unknown>("misusing it", misuse)[1] instanceof GpuError);
      }
      using x = gpu.tensor(new Float32Array([-2, 3]));
      using y = relu(x);
      assert.deepEqual([...await y.read()], [0, 3]);
    });

    await test.step("a compiler's message has its place", async () => {
      const [module] = errors.capture("", () => device.createShaderModule({ code: "\n\nfn f(;" }));
      const [{ type, lineNum }] = (await module.getCompilationInfo()).messages;
      assert.deepEqual([type, lineNum], ["error", 3]);
    });

    await test.step("when the browser goes, waits end with the device lost", async () => {
      owner.dispose();
      await assert.rejects(gpu.finish(), DeviceLostError);
    });
  });
}
