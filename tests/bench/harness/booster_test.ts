import assert from "node:assert/strict";
import { Booster } from "../../../bench/harness/time/booster.ts";
import { TimeSampler } from "../../../bench/harness/time/sampler.ts";
import { CONTROL, KERNEL, simulate, SPIN, workloadOf } from "./simulated.ts";

const WORKLOAD = workloadOf(KERNEL, { mostLaunches: 4 });

/** A made-up GPU that runs four times slower, unless it was busy for 200 ms of the last 600. */
async function governedDevice() {
  const state = { throttle: 1 };
  const device = simulate((launch, elapsedMs): number => {
    const recent = device.passes.filter(({ endMs }) => endMs > elapsedMs - 600);
    const idle = recent.reduce((sum, { ns }) => sum + ns, 0) < 200e6;
    return (launch === KERNEL ? 5e3 : 2e5) * (idle ? 4 : 1) * state.throttle;
  });
  const booster = await Booster.start(device.clock, { ...CONTROL, launchNs: 8e5 });
  return Object.assign(device, {
    state,
    booster,
    boosted: new TimeSampler(device.clock, CONTROL, booster),
    plain: new TimeSampler(device.clock, CONTROL),
  });
}

Deno.test("a kernel too short to hold the clock up is still timed at the working clock", async () => {
  using device = await governedDevice();
  device.elapsedMs += 5000;
  assert.equal((await device.plain.measure(WORKLOAD)).medianNs, 20_000);
  const { samplesNs, drift } = await device.boosted.measure(WORKLOAD, { repeats: 400 });
  assert.deepEqual([[...new Set(samplesNs)], drift], [[5000], 0]);
});

Deno.test("a throttled device still gives results, and shows its drift", async () => {
  using device = await governedDevice();
  await device.boosted.measure(WORKLOAD);
  device.state.throttle = 1.5;
  const { medianNs, drift } = await device.boosted.measure(WORKLOAD);
  assert.deepEqual([medianNs, drift], [7500, 0.5]);
});

Deno.test("a burst is 50 ms of the control kernel at the working clock", async () => {
  using device = await governedDevice();
  assert.deepEqual(device.booster.burst(), new Array(250).fill(SPIN));
});
