import assert from "node:assert/strict";
import { Booster } from "../../../bench/harness/booster.ts";
import type { Clock, Pass } from "../../../bench/harness/clock.ts";
import { Sampler } from "../../../bench/harness/sampler.ts";
import type { Workload } from "../../../bench/harness/workload.ts";
import type { BoundPlan } from "../../../kernels/mod.ts";

const [KERNEL, CONTROL] = [0, 1].map((): BoundPlan => ({ encode() {}, run() {} }));

const WORKLOAD: Workload = {
  label: "short",
  cache: "cold",
  mostLaunches: 4,
  preparation: [],
  next: (length) => new Array(length).fill(KERNEL),
};

/** A made-up GPU that runs four times slower, unless it was busy for 200 ms of the last 600. */
async function governedDevice() {
  const { now } = performance;
  const device = { elapsedMs: 0, throttle: 1 };
  const busy: { end: number; ms: number }[] = [];
  performance.now = () => device.elapsedMs;
  const timeOf = ({ launches }: Pass) => {
    const recent = busy.filter(({ end }) => end > device.elapsedMs - 600);
    const idle = recent.reduce((sum, { ms }) => sum + ms, 0) < 200;
    const ns = launches.length * (launches[0] === KERNEL ? 5e3 : 2e5) * (idle ? 4 : 1) *
      device.throttle;
    busy.push({ end: device.elapsedMs += ns / 1e6, ms: ns / 1e6 });
    return ns;
  };
  const clock: Clock = {
    kind: "gpu",
    time: (passes) => Promise.resolve(passes.map(timeOf)).finally(() => device.elapsedMs += 11),
    [Symbol.dispose]() {},
  };
  const booster = await Booster.start(clock, CONTROL);
  return Object.assign(device, {
    booster,
    boosted: new Sampler(clock, CONTROL, booster),
    plain: new Sampler(clock, CONTROL),
    [Symbol.dispose]: () => performance.now = now,
  });
}

Deno.test("a kernel too short to hold the clock up is still timed at the working clock", async () => {
  using device = await governedDevice();
  device.elapsedMs += 5000;
  assert.equal((await device.plain.measure(WORKLOAD)).medianNs, 20_000);
  const { samplesNs, drift } = await device.boosted.measure(WORKLOAD, 400);
  assert.deepEqual([[...new Set(samplesNs)], drift], [[5000], 0]);
});

Deno.test("a throttled device still gives results, and shows its drift", async () => {
  using device = await governedDevice();
  await device.boosted.measure(WORKLOAD);
  device.throttle = 1.5;
  const { medianNs, drift } = await device.boosted.measure(WORKLOAD);
  assert.deepEqual([medianNs, drift], [7500, 0.5]);
});

Deno.test("a burst is 50 ms of the control kernel at the working clock", async () => {
  using device = await governedDevice();
  assert.deepEqual(device.booster.burst(), new Array(250).fill(CONTROL));
});
