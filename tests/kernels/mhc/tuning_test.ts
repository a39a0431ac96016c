import assert from "node:assert/strict";
import { caseOf } from "../../../bench/cases/operation.ts";
import { MHC_OPERATIONS } from "../../../bench/mhc/operations.ts";
import { gpuTest } from "../../support/gpu.ts";

const { gemm, pre, post, head, postPre } = MHC_OPERATIONS;

const TILED = { workgroupSize: 32, rows: 1, lanes: 8, segments: 1, sharers: 1, workgroups: 132 };
const MATRIX = { workgroupSize: 32, slice: 16, blocks: 2, workgroups: 264 };
const MIX = { mixSize: 64, mixQuads: 4 };

/** Keys and parameters that saved tuning files hold, each with the kernel that it is for. */
const SAVED = [
  ["mhc/mhc-post/bf16/n=4,tuned,small", post, "tuned", { workgroupSize: 64, quads: 2 }],
  ["mhc/mhc-gemm/bf16/N=24,B<=32", gemm, "tuned", { ...TILED, epilogueSize: 32 }],
  ["mhc/mhc-head/bf16/N=4,B<=32", head, "tuned", { ...TILED, ...MIX }],
  ["mhc/mhc-post-pre/bf16/N=24,B<=32", postPre, "tuned", { ...TILED, ...MIX }],
  ["mhc/mhc-pre/bf16/N=24,B<=128,matrix", pre, "matrix", { ...MATRIX, ...MIX }],
] as const;

gpuTest("saved tuning still reaches each kernel", (gpu) => {
  const tile = { componentType: "f32", resultComponentType: "f32", M: 8, N: 8, K: 8 };
  Object.assign(gpu, { subgroupMatrixConfigs: [tile] });
  for (const [key, operation, variant, launch] of SAVED) {
    using plan = caseOf(operation, [16, 4, 64], "bf16").variants[variant](gpu);
    assert.deepEqual([plan.tunable!.key, plan.tunable!.launch], [key, launch]);
  }
}, { tuning: Object.fromEntries(SAVED.map(([key, , , launch]) => [key, launch])) });
