import assert from "node:assert/strict";
import * as fc from "fast-check";
import { caseOf } from "../../../../bench/cases/operation.ts";
import { ACTIVATION_OPERATIONS } from "../../../../bench/activations/operations.ts";
import { ACTIVATION_VARIANTS } from "../../../../kernels/activations/plan_activation.ts";
import { type DType, leakyRelu } from "../../../../kernels/mod.ts";
import { assertHolds } from "../../../support/assertions.ts";
import { assertPasses, sampleLaunches } from "../../../support/cases.ts";
import { gpuTest, lowerLimits } from "../../../support/gpu.ts";
import {
  amongNeighbours,
  forAll,
  NEIGHBOUR,
  placements,
  positionsOf,
  series,
  shapes,
  uploadPlaced,
} from "../../../support/layouts.ts";

const leakyCase = (shape: number[], dtype: DType = "f32") =>
  caseOf(ACTIVATION_OPERATIONS["leaky-relu"], shape, dtype);

// Slope 2 on small integers is exact in every dtype, and applying it twice shows.
const inputAt = (index: number) => index * 7 % 61 - 40;
const doubled = (x: number) => x < 0 ? 2 * x : x;

for (const limits of [{}, { bindingBytes: 2048, workgroupsPerDimension: 64 }]) {
  gpuTest(`any layouts, in place too, with neighbours intact: ${JSON.stringify(limits)}`, (gpu) => {
    lowerLimits(gpu, limits);
    const dtypes: DType[] = ["f32", "f16", "bf16", gpu.features.has("f64") ? "f64" : "f32"];
    const examples = shapes.chain((shape) =>
      fc.record({
        dtype: fc.constantFrom(...dtypes),
        variant: fc.constantFrom(...ACTIVATION_VARIANTS),
        from: placements(shape, { repeats: true }),
        to: placements(shape),
      })
    );
    return forAll(examples, 50, async ({ dtype, variant, from, to }) => {
      const [x, y] = [uploadPlaced(gpu, dtype, from, inputAt), uploadPlaced(gpu, dtype, to)];
      leakyRelu(x.view, { slope: 2, variant, out: y.view });
      await assertHolds(y.buffer, amongNeighbours(to, x.values.map(doubled)));

      const own = uploadPlaced(gpu, dtype, to, inputAt);
      const inView = new Set(positionsOf(to));
      leakyRelu(own.view, { slope: 2, variant, out: own.view });
      const want = series(to.length, (i) => inView.has(i) ? doubled(inputAt(i)) : inputAt(i));
      await assertHolds(own.buffer, want);
    });
  });
}

gpuTest("every start and length around a vector's ends", async (gpu) => {
  for (const dtype of ["f32", "f16"] as const) {
    for (const variant of ACTIVATION_VARIANTS) {
      const runs = series(9).flatMap((offset) => series(19).map((size) => ({ offset, size })));
      await Promise.all(runs.map(({ offset, size }) => {
        const run = { shape: [size], strides: [1], offset, length: 32 };
        const [x, y] = [uploadPlaced(gpu, dtype, run, inputAt), uploadPlaced(gpu, dtype, run)];
        leakyRelu(x.view, { slope: 2, variant, out: y.view });
        const isInRun = (i: number) => i >= offset && i < offset + size;
        return assertHolds(
          y.buffer,
          series(32, (i) => isInRun(i) ? doubled(inputAt(i)) : NEIGHBOUR),
        );
      }));
    }
  }
});

for (const variant of ["basic", "float4"]) {
  gpuTest(`${variant} takes any workgroup size and count, by default 256 × 64`, async (gpu) => {
    const byDefault = await assertPasses(gpu, leakyCase([255, 257]), { variant });
    assert.deepEqual(byDefault.launch, { workgroupSize: 256, workgroups: 64 });
    for (const workgroupSize of [1, 7, 64, 100, gpu.limits.workgroupSize]) {
      for (const workgroups of [1, 3, 1000]) {
        const launch = { workgroupSize, workgroups };
        const { dispatches } = await assertPasses(gpu, leakyCase([10_007]), { variant, launch });
        assert.equal(dispatches![0].workgroupSize, workgroupSize);
        assert.deepEqual(dispatches![0].grid, [workgroups, 1, 1]);
      }
    }
    const launch = { workgroupSize: 1, workgroups: 70_001 };
    await assertPasses(gpu, leakyCase([600_011], "f16"), { variant, launch });
  });

  gpuTest(
    `${variant}: one invocation may have more work than lavapipe's loops allow`,
    async (gpu) => {
      const launch = { workgroupSize: 1, workgroups: 1 };
      await assertPasses(gpu, leakyCase([300_007]), { variant, launch });
      // A function's own loops count towards the same limit.
      for (const dtype of gpu.features.has("f64") ? ["f16", "f64"] as const : ["f16"] as const) {
        const declared = caseOf(ACTIVATION_OPERATIONS["gelu-erf"], [600_011], dtype);
        await assertPasses(gpu, declared, { variant, launch });
      }
    },
  );
}

gpuTest("the tuned kernels are right at the launches that tune tries", async (gpu) => {
  const strided = (strides: number[]) =>
    caseOf(ACTIVATION_OPERATIONS["leaky-relu"], [132, 200], "f16", {
      inputs: { x: { dtype: "f16", shape: [132, 200], strides } },
    });
  for (const declared of [leakyCase([70_001]), strided([1, 132]), strided([204, 1])]) {
    for (const launch of await sampleLaunches(gpu, declared, 6)) {
      await assertPasses(gpu, declared, { launch });
    }
  }
});

gpuTest("4097×8193 passes a 128 MiB binding, in every variant", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 2 ** 27 });
  const data = new Float32Array(4097 * 8193).map((_, index) => inputAt(index));
  using x = gpu.tensor(data, [4097, 8193]);
  for (const variant of ACTIVATION_VARIANTS) {
    using y = leakyRelu(x, { slope: 2, variant });
    assert.equal((await y.read()).findIndex((got, index) => got !== doubled(data[index])), -1);
  }
});

gpuTest("the tuned kernel takes more than 65,535 workgroups", async (gpu) => {
  const launch = { workgroupSize: 2 };
  const { dispatches } = await assertPasses(gpu, leakyCase([4_200_001]), { launch });
  const [columns, rows] = dispatches![0].grid;
  assert.ok(columns * rows > 65535, `${columns} × ${rows}`);
});
