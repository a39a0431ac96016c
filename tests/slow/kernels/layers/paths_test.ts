import assert from "node:assert/strict";
import { quantisedCase } from "../../../../bench/layers/family.ts";
import type { Feature } from "../../../../kernels/mod.ts";
import { assertRight, layerCase, ROW_NAMES } from "../../../kernels/layers/support.ts";
import { gpuTest } from "../../../support/gpu.ts";

const options = { transposeB: true };

gpuTest("rows that start at each place within a quad, whole and in segments", async (gpu) => {
  const launch = { workgroupSize: 32, quads: 1 };
  for (const [index, name] of ROW_NAMES.entries()) {
    // The skew carries the last values of these rows into one more quad, and one more segment.
    const shifted = () => ({ offset: 3 });
    const whole = layerCase(name, [4, 31], index % 2 ? "f32" : "f16", {}, shifted);
    await assertRight(gpu, whole, { sanitize: true });
    await assertRight(gpu, layerCase(name, [4, 16_511], index % 2 ? "bf16" : "f32"), { launch });
  }
});

gpuTest(
  "blocks are right as f16 subnormals, several to a lane, and when K is split",
  async (gpu) => {
    await assertRight(gpu, quantisedCase([1, 16_416, 5], "bf16", "q4_0", { options }));
    (gpu.features as Set<Feature>).add("f16-rounding");
    for (const format of ["q4_0", "q8_0"] as const) {
      await assertRight(gpu, quantisedCase([2, 96, 13], "f16", format, { options }), {
        sanitize: true,
      });
      await assertRight(gpu, quantisedCase([1, 1184, 5], "f16", format, { options }), {
        launch: { lanes: 8, blocks: 4 },
        sanitize: true,
      });
    }
  },
);

gpuTest("a large product of odd rows runs on padded copies", async (gpu) => {
  const declared = layerCase("matmul", [257, 259, 261], "f16");
  await assertRight(gpu, declared);
  using plan = declared.variants.tuned(gpu);
  assert.ok(plan.scratchBytes >= 3 * 320 * 320 * 2);
});

gpuTest("the widest tiles are right", async (gpu) => {
  const launch = { rows: 8, columns: 128, columnQuads: 4 };
  await assertRight(gpu, layerCase("matmul", [35, 64, 68], "f32"), { launch });
});
