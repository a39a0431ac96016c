import assert from "node:assert/strict";
import { TimeSampler } from "../../../bench/harness/time/sampler.ts";
import type { Timing } from "../../../bench/results/results.ts";
import { noiseOf, ratioOf, robustSlope } from "../../../bench/results/statistics.ts";
import { CONTROL, EVICT, KERNEL, RIVAL, simulate, SPIN, workloadOf } from "./simulated.ts";

const WORKLOAD = workloadOf(KERNEL);

function sampling(kernelNs: (pass: number) => number, stepNs = 0) {
  const state = { slowdown: 1, pass: 0 };
  const device = simulate(
    (launch) => state.slowdown * (launch === KERNEL ? kernelNs(state.pass++) : 1e5),
    stepNs,
  );
  return Object.assign(device, { state, sampler: new TimeSampler(device.clock, CONTROL) });
}

Deno.test("a steady kernel gets its own time, and ends before a noisy one", async () => {
  const run = async (kernelNs: (pass: number) => number, brief = false) => {
    using device = sampling(kernelNs);
    return { ...await device.sampler.measure(WORKLOAD, { brief }), elapsedMs: device.elapsedMs };
  };
  const steady = await run(() => 50_000);
  assert.deepEqual(
    [steady.medianNs, steady.minNs, steady.noise, steady.noisy, steady.drift],
    [50_000, 50_000, 0, false, 0],
  );
  assert.ok(steady.launchesPerSample > 1 && steady.samplesNs.length >= 30);

  const unsteady = (pass: number) => 40_000 + pass % 5 * 5000;
  const noisy = await run(unsteady);
  assert.equal(noisy.noisy, true);
  assert.ok(noisy.samplesNs.length > steady.samplesNs.length);
  assert.ok(noisy.elapsedMs < 5000, "sampling has a budget");
  const brief = await run(unsteady, true);
  assert.ok(brief.samplesNs.length >= 7 && brief.elapsedMs < noisy.elapsedMs / 4);
});

Deno.test("a kernel that is still speeding up is not sampled", async () => {
  using device = sampling((pass) => Math.max(200_000 - 3000 * pass, 50_000));
  assert.deepEqual([...new Set((await device.sampler.measure(WORKLOAD)).samplesNs)], [50_000]);
});

Deno.test("a clock that slows between results shows as drift", async () => {
  using device = sampling(() => 50_000);
  await device.sampler.measure(WORKLOAD);
  device.state.slowdown = 1.25;
  const { medianNs, drift } = await device.sampler.measure(WORKLOAD);
  assert.deepEqual([medianNs, drift], [62_500, 0.25]);
});

Deno.test("bad readings are dropped, `repeats` is exact, and one sample has no noise", async () => {
  using device = sampling((pass) => pass % 4 === 1 ? NaN : 50_000);
  const { samplesNs } = await device.sampler.measure(WORKLOAD, { repeats: 41 });
  assert.deepEqual(samplesNs, new Array(41).fill(50_000));
  const single = await device.sampler.measure(WORKLOAD, { repeats: 1 });
  assert.deepEqual([single.samplesNs, "noise" in single, "noisy" in single], [
    [50_000],
    false,
    false,
  ]);
});

for (const reading of [NaN, 0]) {
  Deno.test(`a clock that reads only ${reading} is a GpuError`, async () => {
    using device = sampling(() => reading);
    await assert.rejects(device.sampler.measure(WORKLOAD), { name: "GpuError" });
    await assert.rejects(device.sampler.profile(WORKLOAD), { name: "GpuError" });
  });
}

Deno.test("timestamps in steps of 65.5 µs give times within 1%, from 5 µs up", async () => {
  for (const mostLaunches of [Infinity, 256, 16]) {
    for (let ns = 5000; ns < 2e8; ns *= 1.7) {
      using device = sampling(() => ns, 65_536);
      const preparation = mostLaunches < Infinity ? [EVICT] : [];
      const timing = await device.sampler.measure({ ...WORKLOAD, mostLaunches, preparation });
      assert.ok(Math.abs(timing.medianNs / ns - 1) < 0.01, `${timing.medianNs} for ${ns}`);
      assert.ok(timing.noise! > 0 && Math.abs(timing.controlNs! / 1e5 - 1) < 0.015);
      assert.ok(
        device.passes.every((pass) => pass.ns <= 2e8 && pass.launches.length <= mostLaunches + 70),
      );
    }
  }
});

Deno.test("a change of clock starts the measurement again", async () => {
  using device = simulate(() => {
    if (device.passes.length === 20) device.clock.kind = "host";
    return device.clock.kind === "gpu" ? 50_000 : 51_000;
  });
  const { timer, samplesNs } = await new TimeSampler(device.clock, CONTROL).measure(WORKLOAD);
  assert.deepEqual([timer, [...new Set(samplesNs)]], ["host", [51_000]]);
});

Deno.test("a race cancels a drift that would reverse the verdict", async () => {
  const drifting = () =>
    simulate((launch, ms) =>
      (launch === RIVAL ? 45e3 : launch === SPIN ? 1e5 : 50e3) * (1 + ms / 1000)
    );
  const entries = [WORKLOAD, workloadOf(RIVAL)];
  {
    using device = drifting();
    const sampler = new TimeSampler(device.clock, CONTROL);
    const first = await sampler.measure(entries[0]);
    assert.ok((await sampler.measure(entries[1])).medianNs > first.medianNs);
  }
  using device = drifting();
  const [first, second] = await new TimeSampler(device.clock, CONTROL).race(entries) as Timing[];
  const { ratio, low, high } = ratioOf(second.samplesNs, first.samplesNs);
  assert.ok(Math.abs(ratio - 0.9) < 0.005 && low < 0.9 && high > 0.9 && high < 1, `${ratio}`);
});

Deno.test("in a race, a kernel that goes wrong drops out and the other goes on", async () => {
  using device = simulate(() => 50_000);
  let audits = 0;
  const audit = () => Promise.resolve(++audits === 5 ? "wrong" : undefined);
  const [failed, timed] = await new TimeSampler(device.clock, CONTROL)
    .race([workloadOf(RIVAL, { audit }), WORKLOAD]);
  assert.deepEqual([failed, (timed as Timing).medianNs], [{ fault: "wrong" }, 50_000]);
});

Deno.test("preparation precedes each sample untimed, and the launch limit holds", async () => {
  using device = sampling(() => 1000);
  const workload = workloadOf(KERNEL, { preparation: [EVICT], mostLaunches: 8 });
  const timing = await device.sampler.measure(workload);
  assert.deepEqual([timing.medianNs, timing.launchesPerSample], [1000, 8]);
  device.passes.forEach(({ launches }, index) => {
    if (launches[0] === KERNEL) assert.equal(device.passes[index - 1].launches[0], EVICT);
  });
});

Deno.test("a profile is 5 warm-ups and 50 launches, each in a labelled pass", async () => {
  using device = sampling((pass) => pass < 5 ? 9e6 : 1000);
  const { samplesNs } = await device.sampler.profile(WORKLOAD) as Timing;
  assert.deepEqual(samplesNs, new Array(50).fill(1000));
  assert.deepEqual(device.passes.map(({ launches }) => launches.length), new Array(55).fill(1));
  assert.deepEqual(
    [0, 4, 5, 54].map((index) => device.passes[index].label),
    ["demo warm-up 1", "demo warm-up 5", "demo launch 1", "demo launch 50"],
  );
});

Deno.test("noise and the clock's slope ignore a stray value", () => {
  assert.equal(noiseOf([99, 100, 100, 101, 9000]).toFixed(6), "0.014826");
  assert.equal(robustSlope([[0, 5], [1, 45], [2, 85], [3, 900], [4, 165], [5, 205]]), 40);
});
