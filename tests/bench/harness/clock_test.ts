import assert from "node:assert/strict";
import { openClock } from "../../../bench/harness/clock.ts";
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
