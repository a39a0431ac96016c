import assert from "node:assert/strict";
import type { Case } from "../../bench/cases/case.ts";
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
  lowerLimits(gpu, { workgroupBytes: 4400 });
  const kernelOf = (name: string, shape: number[]) => {
    using plan = layerCase(name, shape, "f16").variants.tuned(gpu);
    return plan.kernel;
  };
  assert.equal(kernelOf("attention", [1, 32, 32, 32]), "matrix");
  assert.equal(kernelOf("attention", [1, 32, 32, 64]), "vector");
  assert.equal(kernelOf("matmul", [1024, 64, 1024]), "tiled");
});

Deno.test("attention on subgroup matrices, with a long mask", async () => {
  using gpu = await openDawnGpu("vulkan");
  await assertRightOnMatrices(
    gpu,
    layerCase("attention", [2, 500, 512, 2], "f16", { causalEnd: true, kvHeads: 1 }),
  );
});
