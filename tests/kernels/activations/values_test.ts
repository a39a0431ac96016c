import assert from "node:assert/strict";
import { ACTIVATION_VARIANTS } from "../../../kernels/activations/plan_activation.ts";
import {
  type DType,
  elu,
  fromNumbers,
  gelu,
  geluErf,
  type Gpu,
  leakyRelu,
  relu,
  sigmoid,
  silu,
  UnsupportedError,
} from "../../../kernels/mod.ts";
import { assertClose, assertHolds, assertRefusals, numbersOf } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";

function vector(gpu: Gpu, dtype: DType, ...values: number[]) {
  return gpu.tensor(fromNumbers(values, dtype), undefined, { dtype });
}

for (const variant of ACTIVATION_VARIANTS) {
  gpuTest(`${variant}: faults that other libraries shipped`, async (gpu) => {
    const f32 = (...values: number[]) => vector(gpu, "f32", ...values);
    await assertHolds(gelu(f32(-15, 12), { variant }), [-0, 12]);
    await assertHolds(gelu(vector(gpu, "f16", 8), { variant }), [8]);
    await assertHolds(sigmoid(f32(95, -200), { variant }), [1, 0]);
    await assertHolds(leakyRelu(f32(-2, 3), { slope: 2, variant }), [-4, 3]);
    await assertHolds(relu(vector(gpu, "f16", 1, -2, 3), { variant }), [1, 0, 3]);
    assertClose(await numbersOf(gelu(f32(-5.5), { variant })), [-5.9276e-9], { rtol: 1e-4 });
    assertClose(await numbersOf(elu(f32(-2e-8), { alpha: 1.5, variant })), [-3e-8], { rtol: 1e-6 });
  });
}

for (const dtype of ["f32", "f16", "bf16"] as const) {
  gpuTest(`${dtype}: NaN stays, and ±∞ give the limits, with no optional feature`, async (gpu) => {
    const x = vector(gpu, dtype, NaN, -Infinity, Infinity);
    for (
      const [y, low, high] of [
        ...[relu, silu, gelu, geluErf].map((apply) => [apply(x), 0, Infinity] as const),
        [leakyRelu(x), -Infinity, Infinity],
        [leakyRelu(x, { slope: 0 }), 0, Infinity],
        [leakyRelu(x, { slope: -1 }), Infinity, Infinity],
        [elu(x, { alpha: 1.5 }), -1.5, Infinity],
        [sigmoid(x), 0, 1],
      ] as const
    ) {
      assert.equal(y.dtype, dtype);
      assertClose(await numbersOf(y), [NaN, low, high], {});
    }
  }, { without: ["f16", "f16-rounding", "subgroups", "f64", "int64"] });
}

gpuTest("the default slope is 0.01, and the default alpha 1", async (gpu) => {
  const x = vector(gpu, "f32", -100);
  assertClose([...await numbersOf(leakyRelu(x)), ...await numbersOf(elu(x))], [-1, -1], {
    rtol: 1e-6,
  });
});

gpuTest("f64 is true double precision wherever the device has it", async (gpu) => {
  const x = vector(gpu, "f64", -20, -1, 1 + 2 ** -52);
  if (!gpu.features.has("f64")) return assert.throws(() => gelu(x), UnsupportedError);
  await assertHolds(leakyRelu(x, { slope: 0.1 }), [-2, -0.1, 1 + 2 ** -52]);
  const want = [-5.507248237212468e-88, -0.15865525393145705, 0.8413447460685429];
  assertClose(await numbersOf(geluErf(x)), want, { rtol: 1e-9 });
});

gpuTest("without f64, it is refused by name", (gpu) => {
  assert.throws(() => gelu(vector(gpu, "f64", 1)), {
    name: "UnsupportedError",
    message: /gelu in f64 needs f64/,
  });
}, { without: ["f64"] });

gpuTest("bad options are refused, and leak nothing", (gpu) => {
  const [x, integers, longer] = [gpu.zeros([2]), gpu.zeros([2], "i32"), gpu.zeros([3])];
  const before = gpu.memory;
  assertRefusals(
    [() => relu(integers), /x of relu must be f32, f16, bf16, f64, but is i32/],
    [() => relu(x, { out: longer }), /y must be f32 of shape \[2\], but is f32 of shape \[3\]/],
    [() => relu(x, { out: integers as never }), /but is i32/],
    [() => relu(x, { out: x.slice(0, 1).broadcastTo([2]) }), /overlaps itself/],
    [() => relu(x, { variant: "fast" as never }), /"fast"; choose basic, float4, tuned/],
    [() => leakyRelu(x, { slope: NaN }), /slope must be a finite number/],
    [() => leakyRelu(x, { slope: "2" as never }), /slope must be a finite number/],
    [() => elu(x, { alpha: 1e39 }), /alpha must be a finite number/],
    [() => relu(x, { launch: { warps: 1 } }), /no launch parameter "warps"/],
    [() => relu(x, { variant: "basic", launch: { workgroups: 0 } }), /whole number, 1 or more/],
    [() => relu(x, { variant: "basic", launch: { workgroupSize: 65536 } }), /65536 invocations/],
  );
  assert.deepEqual(gpu.memory, before);
});

gpuTest("a strided view is activated in place, by vectors and by single elements", async (gpu) => {
  for (const width of [4, 3]) {
    using x = gpu.tensor(new Float32Array(16).fill(-1), [2, 8]);
    const view = x.view({ shape: [2, width], strides: [8, 1], offset: 4 - width });
    leakyRelu(view, { slope: 2, out: view });
    const row = [width === 4 ? -2 : -1, -2, -2, -2, -1, -1, -1, -1];
    assert.deepEqual([...await x.read()], [...row, ...row]);
  }
});
