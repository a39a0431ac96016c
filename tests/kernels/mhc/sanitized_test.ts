import assert from "node:assert/strict";
import { type Case, caseId } from "../../../bench/cases/case.ts";
import { expectationOf } from "../../../bench/harness/verify/expectation.ts";
import { InputMaker } from "../../../bench/cases/host_inputs.ts";
import { caseOf } from "../../../bench/cases/operation.ts";
import { firstMiss } from "../../../bench/harness/verify/sanitizer/cpu_answers.ts";
import { launchesOf } from "../../../bench/harness/verify/sanitizer/cpu_run.ts";
import { MHC_OPERATIONS } from "../../../bench/mhc/operations.ts";
import type { Gpu, Launch, SubgroupMatrixConfig } from "../../../kernels/mod.ts";
import { sanitize, type SanitizerOptions } from "../../../wgsl/mod.ts";
import { gpuTest, lowerLimits } from "../../support/gpu.ts";
import { assumeF16Rounding, GPU_LIMITS } from "./support.ts";

const { gemm, pre, head, postPre, postPreDelayed } = MHC_OPERATIONS;

/** Asserts that on the CPU, in each setting, a kernel is right and nothing is found in it. */
async function assertClean(
  gpu: Gpu,
  declared: Case,
  settings: SanitizerOptions[],
  variant = "tuned",
  launch?: Launch,
) {
  using plan = declared.variants[variant](gpu, launch);
  const buffers = new InputMaker(1).buffersOf(declared);
  const { answers } = await expectationOf(declared, buffers, 1);
  const launches = launchesOf(declared, plan, buffers);
  for (const options of settings) {
    const subject = `${caseId(declared)}/${variant} ${JSON.stringify(options)}`;
    const run = sanitize(launches, options);
    assert.deepEqual(run.findings, [], subject);
    assert.equal(firstMiss(declared, run, { answers: answers! }), undefined, subject);
  }
}

gpuTest("every kernel is free of findings, at ragged sizes", async (gpu) => {
  for (const operation of Object.values(MHC_OPERATIONS)) {
    for (const [shape, dtype] of [[[5, 3, 37], "bf16"], [[3, 5, 20], "f32"]] as const) {
      for (const variant of ["basic", "tuned"]) {
        await assertClean(gpu, caseOf(operation, shape, dtype), [{}], variant);
      }
    }
  }
});

gpuTest("the tiled kernel is right at every width, and in any order of lanes", async (gpu) => {
  gpu.info.software = false;
  lowerLimits(gpu, GPU_LIMITS.nvidia);
  const settings: SanitizerOptions[] = [
    ...[4, 8, 16, 32, 64, 128].map((subgroupSize) => ({ subgroupSize })),
    { laneOrder: "reversed" },
    { laneOrder: "shuffled" },
  ];
  await assertClean(gpu, caseOf(pre, [2, 2, 70], "f32"), settings);
  await assertClean(gpu, caseOf(gemm, [257, 1, 36], "bf16"), settings);
  // At a width of 128, this workgroup's one subgroup is not full.
  await assertClean(gpu, caseOf(postPre, [9, 2, 33], "f16"), settings, "tuned", {
    workgroupSize: 64,
  });
});

gpuTest("the tiled kernel is free of findings without subgroups", async (gpu) => {
  await assertClean(gpu, caseOf(postPre, [9, 4, 33], "f32"), [{}]);
}, { without: ["subgroups"] });

function pose(gpu: Gpu, maker: keyof typeof GPU_LIMITS, tile: SubgroupMatrixConfig) {
  Object.assign(gpu, {
    features: new Set([...gpu.features, "f16"]),
    subgroupMatrixConfigs: [tile],
  });
  gpu.info.software = false;
  lowerLimits(gpu, GPU_LIMITS[maker]);
}

gpuTest("matrices, on inputs aligned to an element, a quad or two quads", async (gpu) => {
  pose(gpu, "nvidia", { componentType: "f16", resultComponentType: "f32", M: 16, N: 8, K: 16 });
  assumeF16Rounding(gpu);
  for (const offset of [1, 4, 8]) {
    for (const operation of [gemm, postPreDelayed]) {
      const shape = [3, 4, 32];
      const inputs = Object.entries(caseOf(operation, shape, "bf16").inputs)
        .map(([name, input]) => [name, { ...input, offset }]);
      const declared = caseOf(operation, shape, "bf16", { inputs: Object.fromEntries(inputs) });
      await assertClean(gpu, declared, [{}], "matrix", { blocks: 2 });
    }
  }
});

const DEVICES = [
  ["nvidia", "f16", [16, 8, 16], [32]],
  ["amd", "f16", [16, 16, 16], [32, 64]],
  ["intel", "f16", [8, 16, 16], [8, 32]],
  ["apple", "f32", [8, 8, 8], [32, 64]],
] as const;

for (const [maker, componentType, [M, N, K], widths] of DEVICES) {
  gpuTest(`matrices of ${M}×${N}×${K} in ${componentType}, on ${maker}'s limits`, async (gpu) => {
    pose(gpu, maker, { componentType, resultComponentType: "f32", M, N, K });
    const cases = [
      caseOf(gemm, [19, 4, 70], "f32"),
      caseOf(postPre, [17, 3, 40], "bf16"),
      caseOf(pre, [3, 5, 13], "f16"),
      caseOf(head, [2, 2, 64], "bf16"),
    ];
    for (const [turn, declared] of cases.entries()) {
      const options = {
        subgroupSize: widths[turn % widths.length],
        laneOrder: "shuffled",
      } as const;
      await assertClean(gpu, declared, [options], "matrix", {
        workgroups: 1,
        slice: N > 8 ? 32 : 64,
      });
    }
  });
}
