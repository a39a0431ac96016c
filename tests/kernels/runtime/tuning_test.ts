import assert from "node:assert/strict";
import { Gpu, type Launch, planActivation, relu } from "../../../kernels/mod.ts";
import { chooseLaunch } from "../../../kernels/runtime/device/launch.ts";
import { Plan } from "../../../kernels/runtime/plan/plan.ts";
import { assertHolds, assertRefusals } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";

/** A kernel whose workgroup memory is `rows` × `columns` words, under one key for all shapes. */
function planTiles(gpu: Gpu, columns: number, overrides?: Launch) {
  const defaults = { key: "tiles", launch: { rows: 1 }, space: { rows: [1, 64] } };
  return new Plan(gpu, {
    label: "tiles",
    inputs: {},
    outputs: {},
    build() {
      const tunable = chooseLaunch(gpu, defaults, overrides);
      const code = `var<workgroup> tile: array<u32, ${tunable.launch.rows * columns}>;
        @compute @workgroup_size(1) fn main() { tile[0] = 1; }`;
      const shader = { label: "tiles", code };
      return { kernel: "tiles", tunable, dispatches: [{ shader, grid: [1, 1, 1], bindings: {} }] };
    },
  });
}

gpuTest("tuning that one shape refuses gives way to the defaults, for it alone", (gpu) => {
  assert.deepEqual(planTiles(gpu, 4).tunable!.launch, { rows: 64 });
  assert.deepEqual(planTiles(gpu, 4096).tunable!.launch, { rows: 1 });
  assertRefusals(
    [() => planTiles(gpu, 4096, { rows: 64 }), /1048576 bytes of workgroup memory/],
    [() => planTiles(gpu, 2 ** 20), /4194304 bytes of workgroup memory/],
  );
  assert.deepEqual(planTiles(gpu, 8).tunable!.launch, { rows: 64 });
  assert.deepEqual(planTiles(gpu, 8, { rows: 2 }).tunable!.launch, { rows: 2 });
}, { tuning: { tiles: { rows: 64 } } });

gpuTest("library calls fall back too, but stale tuning is reported", async (gpu) => {
  const { key } = planActivation(gpu, { operation: "relu", x: gpu.zeros([2]) }).tunable!;
  const reluWith = (launch: Launch) =>
    relu(Gpu.from(gpu.device, { tuning: { [key]: launch } }).tensor(Float32Array.of(-1, 2)));
  await assertHolds(reluWith({ workgroupSize: 65536 }), [0, 2]);
  assertRefusals(
    [() => reluWith({ warps: 2 }), /no launch parameter "warps".*tune again/],
    [() => reluWith({ workgroupSize: 0 }), /whole number.*tune again/],
  );
});
