import assert from "node:assert/strict";
import { openClock, timeOnHost } from "../../../bench/harness/clock.ts";
import { bindControlKernel } from "../../../bench/harness/control.ts";
import { gpuTest } from "../../support/gpu.ts";

for (const [kind, without] of [["gpu", []], ["host", ["timestamps"]]] as const) {
  gpuTest(`the ${kind} clock's nanoseconds fit within the host's`, async (gpu) => {
    using owner = new DisposableStack();
    using clock = await openClock(gpu);
    const pass = { label: "work", launches: new Array(20).fill(bindControlKernel(gpu, owner)) };
    const start = performance.now();
    const times = await clock.time([pass, pass]);
    const hostNs = (performance.now() - start) * 1e6;
    assert.equal(clock.kind, kind);
    assert.ok(times.length === 2 && times.every((time) => time > 0), `${times}`);
    assert.ok(times[0] + times[1] < 1.5 * hostNs, `${times} within ${hostNs}`);
  }, { serial: true, without });
}

gpuTest("timestamps that never advance give way to the host's clock", async (gpu) => {
  const create = gpu.device.createCommandEncoder.bind(gpu.device);
  gpu.device.createCommandEncoder = () => Object.assign(create(), { resolveQuerySet() {} });
  using clock = await openClock(gpu);
  assert.equal(clock.kind, "host");
});

gpuTest(
  "ticks are calibrated against the host, and zero or reversed pairs dropped",
  async (gpu) => {
    const { now } = performance;
    using restore = new DisposableStack();
    restore.defer(() => performance.now = now);
    // A made-up device: 40 ns a tick, passes of 100 ticks, and 20 ms from one pass to the next.
    let hostMs = 0;
    performance.now = () => hostMs;
    const ticks = new BigInt64Array(64);
    const create = gpu.device.createCommandEncoder.bind(gpu.device);
    gpu.device.createCommandEncoder = () => {
      const encoder = create();
      const begin = encoder.beginComputePass.bind(encoder);
      encoder.beginComputePass = ({ label, timestampWrites } = {}) => {
        const start = BigInt((hostMs += 20) * 1e6 / 40);
        const pair = { zero: [0n, start], reversed: [start, start - 1n] }[label!];
        ticks.set(pair ?? [start, start + 100n], timestampWrites!.beginningOfPassWriteIndex);
        return begin();
      };
      encoder.resolveQuerySet = () => {};
      const copy = encoder.copyBufferToBuffer.bind(encoder) as (...args: unknown[]) => undefined;
      encoder.copyBufferToBuffer = (_resolved: GPUBuffer, ...rest: unknown[]) =>
        copy(gpu.tensor(ticks).buffer, ...rest);
      return encoder;
    };
    using clock = await openClock(gpu);
    const passes = ["good", "zero", "reversed"].map((label) => ({ label, launches: [] }));
    assert.deepEqual(await clock.time(passes), [4000, NaN, NaN]);
  },
);

gpuTest("the host's timing ends before the runtime's wait begins", async (gpu) => {
  const events: string[] = [];
  gpu.device.queue.onSubmittedWorkDone = async () => {
    events.push("blocked");
    await new Promise((resolve) => setTimeout(resolve));
    events.push("waited");
  };
  const [start, end] = ["start", "end"].map((event) => () => events.push(event));
  await timeOnHost(gpu, { label: "idle", launches: [] }, start, end);
  assert.deepEqual(events, ["start", "blocked", "end", "waited"]);
});
