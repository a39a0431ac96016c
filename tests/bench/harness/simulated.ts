import type { Control } from "../../../bench/harness/time/control.ts";
import { type Clock, type Pass, withPreparation } from "../../../bench/harness/time/pass.ts";
import { randomSource } from "../../../bench/cases/random.ts";
import type { Workload } from "../../../bench/harness/time/workload.ts";
import type { BoundPlan } from "../../../kernels/mod.ts";

export const [KERNEL, RIVAL, EVICT, SPIN] = [0, 1, 2, 3].map((): BoundPlan => (
  {} as BoundPlan
));

export const CONTROL: Control = { launch: SPIN, launchNs: 1e5, scale: 1 };

export function workloadOf(launch: BoundPlan, changes: Partial<Workload> = {}): Workload {
  const next = (length: number) => new Array(length).fill(launch);
  return {
    label: "demo",
    cache: "cold",
    mostLaunches: Infinity,
    preparation: [],
    next,
    ...changes,
  };
}

/** A made-up device, whose time is also the host's until it is disposed of. */
export function simulate(launchNs: (launch: BoundPlan, elapsedMs: number) => number, stepNs = 0) {
  const { now } = performance;
  const passes: (Pass & { ns: number; endMs: number })[] = [];
  const device = { elapsedMs: 0, passes, [Symbol.dispose]: () => performance.now = now };
  performance.now = () => device.elapsedMs;
  const jitter = randomSource(1);
  const stamp = () => Math.floor(device.elapsedMs * 1e6 / stepNs) * stepNs;
  const run = (pass: Pass) => {
    const ns = pass.launches.length * launchNs(pass.launches[0], device.elapsedMs);
    // The gap between two passes varies by a few microseconds.
    device.elapsedMs += 0.004 * jitter();
    const start = stamp();
    device.elapsedMs += ns / 1e6 || 0;
    passes.push({ ...pass, ns, endMs: device.elapsedMs });
    return stepNs > 0 ? stamp() - start : ns;
  };
  const clock = {
    kind: "gpu" as Clock["kind"],
    stepNs,
    async time(...[samples, afterwards]: Parameters<Clock["time"]>) {
      const times = samples.map((sample) =>
        sample.reduce((sum, pass) => sum + withPreparation(pass).map(run).at(-1)!, 0)
      );
      device.elapsedMs += 11 + jitter();
      await afterwards?.();
      return times;
    },
    [Symbol.dispose]() {},
  };
  return Object.assign(device, { clock });
}
