import assert from "node:assert/strict";
import * as library from "../../../kernels/mod.ts";
import { assertHolds } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";

const FUNCTIONS = `copy relu leakyRelu elu sigmoid silu gelu geluErf eq ne lt le gt ge softmax
  rmsNorm layerNorm sum cumsum matmul attention mhcGemm mhcPre mhcPost mhcHead mhcPostPre
  mhcPreDelayed mhcPostPreDelayed`.split(/\s+/);

gpuTest("every function refuses a misspelt option, and allocates nothing", (gpu) => {
  const x = gpu.zeros([1, 1, 1]);
  for (const name of FUNCTIONS) {
    const run = Reflect.get(library, name);
    assert.throws(
      () => run(...Array(run.length).fill(x), { varient: "basic" }),
      { name: "InputError", message: /option "varient"; choose .*out, variant, launch$/ },
      name,
    );
  }
  assert.equal(gpu.memory.buffers, 1);
});

gpuTest("a wrong option is refused even once the right call is cached", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(-2, 3));
  const leaky = (options: unknown) => library.leakyRelu(x, options as object);
  await assertHolds(leaky({ slope: 2, alpha: undefined }), [-4, 3]);
  leaky({});
  assert.throws(() => leaky({ slop: 2 }), /unknown leaky-relu option "slop"; choose slope, out/);
  assert.throws(() => leaky({ slope: 2, alpha: 2 }), /option "alpha"/);
  assert.throws(() => leaky({ output: x }), /option "output"/);
  assert.throws(() => leaky(0.2), /options of leaky-relu must be an object, but are 0.2/);
});

gpuTest("a Gpu and its tensors refuse a misspelt option", async (gpu) => {
  const bytes = new Uint8Array(4);
  assert.throws(
    () => library.Gpu.from(gpu.device, { witout: ["f16"] } as object),
    /options has no field "witout"; its fields are without, serial, tuning, webgpu/,
  );
  assert.throws(() => gpu.tensor(bytes, [4], { type: "bool" } as object), /no field "type"/);
  assert.throws(() => gpu.tensor(bytes, [4], "bool" as never), /must be an object.* dtype/);
  await assert.rejects(gpu.tensor(bytes).read({ out: bytes } as object), /no field "out"/);
  await assert.rejects(gpu.tensor(bytes).read(bytes as never), /must be an object.* into/);
});
