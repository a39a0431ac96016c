import assert from "node:assert/strict";
import type { Case } from "../../bench/cases/case.ts";
import { attention } from "../../kernels/layers/mod.ts";
import type { Gpu, Launch } from "../../kernels/mod.ts";
import { assertRight, layerCase } from "../kernels/layers/support.ts";
import { lowerLimits } from "../support/gpu.ts";
import { series } from "../support/layouts.ts";
import { openDawnGpu } from "./dawn.ts";

async function assertRightOnMatrices(gpu: Gpu, declared: Case, launch?: Launch) {
  const { kernel } = await assertRight(gpu, declared, { launch, sanitize: true });
  assert.equal(kernel, "matrix");
}

Deno.test("products on subgroup matrices: whole, ragged, shifted and split", async () => {
  using gpu = await openDawnGpu("vulkan");
  const staged = { rows: 32, columns: 32, down: 2, workgroups: 1 };
  for (const options of [{ transposeB: false }, { transposeB: true }]) {
    await assertRightOnMatrices(gpu, layerCase("matmul", [64, 48, 32], "f16", options), staged);
    await assertRightOnMatrices(gpu, layerCase("matmul", [147, 150, 19], "f16", options));
  }
  const shifted = layerCase("matmul", [16, 32, 16], "f16", {}, () => ({ offset: 4 }));
  await assertRightOnMatrices(gpu, shifted);
});

Deno.test("attention on subgroup matrices: masks, shared heads and ragged sizes", async () => {
  using gpu = await openDawnGpu("vulkan");
  await assertRightOnMatrices(
    gpu,
    layerCase("attention", [2, 35, 21, 16], "f16", { causal: true }),
  );
  const cached = layerCase("attention", [4, 7, 150, 10], "f16", { causalEnd: true, kvHeads: 2 });
  await assertRightOnMatrices(gpu, cached);
});

Deno.test("attention on subgroup matrices rescales its sums when the scores keep rising", async () => {
  using gpu = await openDawnGpu("vulkan");
  const usual = layerCase("attention", [1, 16, 64, 16], "f16");
  // Half of the queries meet scores that rise by 5 from one key to the next.
  const fills = {
    q: (i: number) => i % 32 < 16 ? 1.25 : -0.01,
    k: (i: number) => Math.floor(i / 16),
  };
  const inputs = Object.entries(fills).map(([name, of]) => [name, {
    ...usual.inputs[name],
    fill: () => new Float16Array(series(1024, of)),
  }]);
  const rising = { ...usual, inputs: { ...usual.inputs, ...Object.fromEntries(inputs) } };
  await assertRightOnMatrices(gpu, rising, { workgroups: 1 });
});

Deno.test("with little workgroup memory, the built-in launches shrink or leave matrices alone", async () => {
  using gpu = await openDawnGpu("vulkan");
  lowerLimits(gpu, { workgroupBytes: 4096 });
  const kernelOf = (name: string, shape: number[]) => {
    using plan = layerCase(name, shape, "f16").variants.tuned(gpu);
    return plan.kernel;
  };
  assert.equal(kernelOf("attention", [1, 32, 32, 32]), "matrix");
  assert.equal(kernelOf("attention", [1, 32, 32, 64]), "vector");
  assert.equal(kernelOf("matmul", [32, 64, 32]), "tiled");
});

Deno.test("the early queries of a long causal sequence keep their weights in f32", async () => {
  using gpu = await openDawnGpu("vulkan");
  const values = (step: number) =>
    gpu.tensor(new Float16Array(series(512 * 8, (i) => 2 * Math.sin(i * step))), [1, 512, 8]);
  const [q, k, v] = [0.7, 1.3, 2.9].map(values);
  const [tuned, basic] = await Promise.all(
    (["tuned", "basic"] as const).map((variant) =>
      attention(q, k, v, { causal: true, variant, out: gpu.zeros([1, 512, 8]) }).read()
    ),
  );
  const errors = Array.from(tuned, (it, at) => Math.abs(it - basic[at]));
  const [early, later] = [errors.slice(0, 32 * 8), errors.slice(32 * 8)].map((it) =>
    Math.max(...it)
  );
  assert.ok(early < 5e-6 && later > 5e-6 && later < 1e-3, `${early}, ${later}`);
  await assertRightOnMatrices(
    gpu,
    layerCase("attention", [2, 500, 512, 2], "f16", { causalEnd: true, kvHeads: 1 }),
  );
});
