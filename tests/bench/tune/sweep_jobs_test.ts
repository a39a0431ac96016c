import assert from "node:assert/strict";
import { ACTIVATION_OPERATIONS } from "../../../bench/activations/operations.ts";
import { runJob } from "../../../bench/harness/job.ts";
import type { Runner } from "../../../bench/harness/runner.ts";
import { sweepJobs } from "../../../bench/tune/sweep_jobs.ts";
import { gpuTest } from "../../support/gpu.ts";

const RELU = { operation: ACTIVATION_OPERATIONS.relu, dtype: "f32" } as const;

gpuTest("the default sweep verifies 48 launches at two sizes, and times them at three", (gpu) => {
  const ids = sweepJobs(gpu, RELU).map(({ id }) => id.replace("activations/relu/f32/", ""));
  assert.deepEqual([ids.length, ids[0], ids[96], ids.at(-1)], [
    48 * 5,
    "257x258/basic@workgroupSize=64,workgroups=8",
    "4096x4096/basic@workgroupSize=64,workgroups=8",
    "4096x8192/float4@workgroupSize=512,workgroups=cover",
  ]);
});

gpuTest("a launch that is wrong at a ragged size is not timed", async (gpu) => {
  const runner: Pick<Runner, "check" | "race"> = {
    check: ({ name }, _variant, launch) => {
      const isWrong = name === "513x1025" && launch!.workgroups === 16;
      return Promise.resolve({ id: "", status: isWrong ? "fail" : "pass", reason: "bad" });
    },
    race: () => Promise.resolve([{ id: "", status: "pass", medianNs: 5 }]),
  };
  const axes = { workgroupSize: [64], workgroups: [8, 16] };
  const results = [];
  for (const job of sweepJobs(gpu, { ...RELU, variant: "basic", shapes: [[64]], axes })) {
    results.push(...await runJob(job, runner as Runner));
  }
  assert.deepEqual(results.map(({ status, reason, medianNs }) => [status, reason, medianNs]), [
    ["pass", undefined, 5],
    ["fail", "at 513x1025: bad", undefined],
  ]);
});
