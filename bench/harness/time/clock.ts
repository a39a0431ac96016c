import type { Gpu } from "../../../kernels/runtime/mod.ts";
import { whileShown } from "../verify/pause.ts";
import { openHostClock } from "./host_clock.ts";
import type { Clock } from "./pass.ts";
import { TimestampClock } from "./timestamp_clock.ts";

/** Timestamps that give no reading this many times in a row have stopped working. */
const MOST_BAD_CALLS = 3;

async function openTimestamps(gpu: Gpu): Promise<Clock | undefined> {
  if (!gpu.features.has("timestamps")) return undefined;
  using owner = new DisposableStack();
  const clock = owner.use(new TimestampClock(gpu));
  if (!await clock.calibrate()) return undefined;
  owner.move();
  return clock;
}

/** The GPU's timestamps for as long as they work, and otherwise the host's clock. */
export async function openClock(gpu: Gpu, signal?: AbortSignal): Promise<Clock> {
  const open = async (): Promise<Clock> => await openTimestamps(gpu) ?? await openHostClock(gpu);
  let { value: current } = await whileShown(open, signal);
  let badCalls = 0;
  const { kind, stepNs, tickNs } = current;
  const time: Clock["time"] = async (samples, afterwards) => {
    signal?.throwIfAborted();
    const { value, wasShown } = await whileShown(() => current.time(samples, afterwards), signal);
    if (!wasShown) return samples.map(() => NaN);
    badCalls = value.some(Number.isFinite) ? 0 : badCalls + 1;
    if (badCalls === MOST_BAD_CALLS && current.kind === "gpu") {
      using _failed = current;
      current = await openHostClock(gpu);
      Object.assign(clock, { kind: current.kind, stepNs: current.stepNs, tickNs: undefined });
    }
    return value;
  };
  const clock = { kind, stepNs, tickNs, time, [Symbol.dispose]: () => current[Symbol.dispose]() };
  return clock;
}
