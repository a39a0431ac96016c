import assert from "node:assert/strict";
import { InputMaker } from "../../../bench/cases/host_inputs.ts";
import { addExplanation, addTopNote } from "../../../bench/harness/explain.ts";
import type { PlannedKernel } from "../../../bench/harness/verify/verify.ts";
import type { Result } from "../../../bench/results/mod.ts";
import type { Gpu } from "../../../kernels/mod.ts";
import { gpuTest } from "../../support/gpu.ts";
import { doubling, RIGHT } from "../support.ts";

const RUN = {
  device: { name: "card", software: false },
  roofs: { copyBytesPerSecond: 1e12, flopsPerSecond: 1e13 },
};
const SERIAL = "if i == 0 { for (var k = 0; k < 100; k++) { y[k] = 2.0 * x[k]; } }";

/** A result that reached `share` of its roof, once `add` has seen it. */
async function after(
  gpu: Gpu,
  add: typeof addTopNote,
  body: string,
  share: number,
  changes: Partial<Result> = {},
) {
  const declared = doubling({ body });
  using plan = declared.variants.body(gpu);
  const fixture = { buffers: new InputMaker(1).buffersOf(declared) };
  const { bytes = 1e8 } = changes;
  const medianNs = bytes / 1e3 / share;
  const result: Result = { id: "demo/k", status: "pass", bytes, medianNs, ...changes };
  await add(result, { declared, plan, fixture } as PlannedKernel, RUN, {});
  return result;
}

gpuTest(
  "a large kernel far below its roof gets its top note, or else the sentence",
  async (gpu) => {
    const { findings, accesses } = await after(gpu, addTopNote, SERIAL, 0.1);
    assert.deepEqual([findings!.map(({ kind }) => kind), accesses], [["divergence"], undefined]);
    assert.match(findings![0].message, /--explain/);
    assert.match((await after(gpu, addTopNote, RIGHT, 0.1)).diagnosis!, /grid.*--explain/);
  },
);

gpuTest("no other kernel gets either", async (gpu) => {
  const others: [number, Partial<Result>][] = [
    [0.5, {}],
    [0.001, { bytes: 1e5 }],
    [0.1, { status: "fail" }],
    [0.1, { id: "demo/k@TILE=8" }],
  ];
  for (const [share, changes] of others) {
    const { findings, diagnosis } = await after(gpu, addTopNote, SERIAL, share, changes);
    assert.deepEqual([findings, diagnosis], [undefined, undefined]);
  }
});

gpuTest("a kernel at its roof is counted, but gets no note", async (gpu) => {
  assert.equal((await after(gpu, addExplanation, SERIAL, 0.5)).findings!.length, 1);
  const { findings, counts } = await after(gpu, addExplanation, SERIAL, 0.9);
  assert.deepEqual([findings, counts!.flops], [[], 100]);
});
