import assert from "node:assert/strict";
import { ACTIVATION_OPERATIONS } from "../../../bench/activations/operations.ts";
import { openControl } from "../../../bench/harness/time/control.ts";
import { measureArithmeticRoof, measureSweepBytes } from "../../../bench/harness/time/roofs.ts";
import { caseOf } from "../../../bench/cases/operation.ts";
import { runJob } from "../../../bench/harness/job.ts";
import { Runner } from "../../../bench/harness/mod.ts";
import type { Clock } from "../../../bench/harness/time/pass.ts";
import { TimeSampler } from "../../../bench/harness/time/sampler.ts";
import { type Gpu, OutOfMemoryError } from "../../../kernels/mod.ts";
import { gpuTest, lowerLimits } from "../../support/gpu.ts";
import { doubling, RIGHT } from "../support.ts";

const MIB = 2 ** 20;
const SERIAL = { serial: true };

/** Fails every allocation past a budget. */
function limitMemory(gpu: Gpu, bytes: number) {
  const { allocator } = gpu.context;
  const allocate = allocator.allocate.bind(allocator);
  allocator.allocate = (...given) => {
    const storage = allocate(...given);
    if (gpu.memory.bytes <= bytes) return storage;
    const failed = Promise.resolve(new OutOfMemoryError("the GPU ran out of memory"));
    return Object.assign(storage, { allocation: failed, contents: failed });
  };
}

gpuTest("with little memory, a roof is left out, and the cases that fit are timed", async (gpu) => {
  limitMemory(gpu, 12 * MIB);
  using runner = new Runner(gpu, { repeats: 2 });
  const relu = (length: number) => caseOf(ACTIVATION_OPERATIONS.relu, [length], "f32");
  const results = [];
  for (
    const declared of [doubling({ tuned: RIGHT }), relu(2 ** 19), relu(2 ** 21), relu(2 ** 17)]
  ) {
    results.push(...await runJob({ id: "", run: () => runner.bench(declared, "tuned") }, runner));
  }
  assert.deepEqual(results.map(({ status }) => status), ["pass", "pass", "bypassed", "pass"]);
  for (const { medianNs, coldBytes } of results.filter(({ status }) => status === "pass")) {
    assert.ok(medianNs! > 0 && coldBytes! <= 8 * MIB);
  }
  const { sweepBytes } = await runner.instruments();
  assert.equal(runner.document("bench", results).roofs === undefined, sweepBytes > 8 * MIB);
}, SERIAL);

gpuTest("with low limits, the instruments fit them", async (gpu) => {
  lowerLimits(gpu, { bufferBytes: MIB, bindingBytes: MIB / 4, workgroupsPerDimension: 64 });
  const create = gpu.device.createBuffer.bind(gpu.device);
  gpu.device.createBuffer = (wanted) => (assert.ok(wanted.size <= MIB), create(wanted));
  using runner = new Runner(gpu, { repeats: 2, thorough: true, sanitize: "off" });
  const declared = caseOf(ACTIVATION_OPERATIONS.relu, [200_001], "f32");
  const { status, coldBytes } = await runner.bench(declared, "tuned");
  assert.deepEqual([status, coldBytes! <= 2 * MIB], ["pass", true]);
}, SERIAL);

/** A clock on which every invocation takes `invocationNs`. It runs nothing. */
function slowClock(invocationNs: number) {
  const passesNs: number[] = [];
  const clock: Clock = {
    kind: "gpu",
    stepNs: 1,
    time: (samples) =>
      Promise.resolve(samples.map((sample) => {
        let workgroups = 0;
        const dispatchWorkgroups = (x: number, y: number) => workgroups += x * y;
        const pass = { setPipeline() {}, setBindGroup() {}, dispatchWorkgroups };
        for (const { launches } of sample) launches.forEach((it) => it.encode(pass as never));
        passesNs.push(workgroups * 256 * invocationNs);
        return passesNs.at(-1)!;
      })),
    [Symbol.dispose]() {},
  };
  return { clock, passesNs };
}

gpuTest("on a slow GPU, the instruments shrink until no pass takes 200 ms", async (gpu) => {
  Object.assign(gpu.info, { software: false });
  using owner = new DisposableStack();
  assert.equal((await openControl(gpu, slowClock(0.02).clock, owner)).scale, 1);
  const { clock, passesNs } = slowClock(500);
  const control = await openControl(gpu, clock, owner);
  assert.equal(control.scale, 256);
  assert.ok(await measureSweepBytes(gpu, clock) < 256 * MIB);
  const sampler = new TimeSampler(clock, control);
  // This clock runs nothing, so the sums are wrong, and must give no roof.
  assert.equal(await measureArithmeticRoof(gpu, { clock, sampler }), undefined);
  assert.ok(Math.max(...passesNs) < 200e6, `${Math.max(...passesNs)}`);
}, SERIAL);
