import assert from "node:assert/strict";
import { quantisedCase } from "../../../bench/layers/family.ts";
import { FEATURES } from "../../../kernels/runtime/mod.ts";
import { gpuTest, lowerLimits } from "../../support/gpu.ts";
import { assertRight, layerCase, ROW_NAMES } from "./support.ts";

const WEIGHTS = { transposeB: true };

gpuTest("rows past the binding limit and the grid's are cut, both ways", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 2048, workgroupsPerDimension: 3 });
  const launch = { workgroupSize: 32, quads: 1 };
  for (const name of ROW_NAMES) {
    const { dispatches } = await assertRight(gpu, layerCase(name, [2, 1001], "f32"), { launch });
    assert.ok(dispatches!.length > 4);
  }
  for (const variant of ["basic", "tuned"]) {
    await assertRight(gpu, layerCase("layer-norm", [101, 33], "bf16"), { variant });
  }
  const { basic } = layerCase("sum", [2, 1001], "f32").variants;
  assert.throws(() => basic(gpu), { name: "UnsupportedError", message: /too long for basic/ });
});

gpuTest("products past those limits are cut along M, N and K", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 2048, workgroupsPerDimension: 3 });
  await assertRight(gpu, layerCase("matmul", [25, 37, 23], "f32"));
  await assertRight(gpu, layerCase("matmul", [2, 3, 1001], "f16"), { variant: "basic" });
  await assertRight(gpu, layerCase("matmul", [2, 1000, 3], "f32", WEIGHTS));
  await assertRight(gpu, quantisedCase([1, 2048, 2], "f16", "q8_0", { options: WEIGHTS }));
  await assertRight(gpu, quantisedCase([2, 9, 448], "f32", "q4_0", {}));
});

gpuTest("attention past those limits is cut along heads, queries and keys", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 2048, workgroupsPerDimension: 3 });
  await assertRight(
    gpu,
    layerCase("attention", [2, 60, 70, 8], "f32", { causalEnd: true, kvHeads: 1 }),
  );
  await assertRight(gpu, layerCase("attention", [16, 3, 5, 8], "f32", { kvHeads: 8 }));
  const causal = layerCase("attention", [1, 70, 60, 8], "f32", { causal: true });
  await assertRight(gpu, causal, { variant: "basic" });
});

gpuTest("sums longer than a software renderer's loops are split", async (gpu) => {
  await assertRight(gpu, layerCase("matmul", [1, 70_000, 5], "f32"), { variant: "basic" });
  await assertRight(gpu, layerCase("attention", [1, 1, 20_000, 16], "f32"), { variant: "basic" });
  const launch = { workgroupSize: 32, lanes: 8, loads: 1, workgroups: 1 };
  await assertRight(gpu, layerCase("matmul", [1, 2_200_000, 1], "f32", WEIGHTS), { launch });
});

gpuTest(
  "every layer runs within WebGPU's default limits, with no optional feature",
  async (gpu) => {
    lowerLimits(gpu, { workgroupSize: 256, workgroupBytes: 16_384 });
    for (const name of ROW_NAMES) await assertRight(gpu, layerCase(name, [3, 2050], "f16"));
    await assertRight(gpu, layerCase("matmul", [2, 300, 9], "f16", WEIGHTS));
    await assertRight(gpu, layerCase("attention", [2, 5, 9, 32], "f16"));

    // A GPU's launches are larger than a software renderer's. Planning checks them against the limits.
    Object.assign(gpu, { info: { ...gpu.info, software: false } });
    layerCase("matmul", [2048, 64, 2048], "f16").variants.tuned(gpu).dispose();
    layerCase("softmax", [4, 16_384], "f32").variants.tuned(gpu).dispose();
  },
  { without: FEATURES },
);
