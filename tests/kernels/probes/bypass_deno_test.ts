import assert from "node:assert/strict";
import { checkShader, planMatrixProbe } from "../../../kernels/probes/mod.ts";
import { gpuTest } from "../../support/gpu.ts";

gpuTest("under Deno, what lacks subgroup matrices is the runtime, and not the card", (gpu) => {
  const refusal = { name: "UnsupportedError", message: /which this runtime's WebGPU lacks.*Dawn/ };
  assert.throws(() => planMatrixProbe(gpu, { types: "f16-f32", workgroups: 1, steps: 4 }), refusal);
  assert.throws(() => checkShader("matrix-i8-i32", 64, gpu), refusal);
});
