/** Probes are sized for a large card. A slower or smaller one gets a share of that work. */

import { type Gpu, OutOfMemoryError, UnsupportedError } from "../../../kernels/runtime/mod.ts";
import type { Result } from "../../results/results.ts";
import type { Peak } from "./peak.ts";

/** What a probe's work may be divided by. */
export const SHRINKS: readonly number[] = [1, 4, 16, 64];

/** Four times this stays under the 200 ms that a submit may take. */
const MOST_MS_TO_GROW = 40;

/** The wait for a launch on zeros. It is the lesser of two, as the first may have to compile. */
export async function waitMs(gpu: Gpu, peak: Peak): Promise<number> {
  using plan = Object.values(peak.variants)[0](gpu);
  using owner = new DisposableStack();
  const tensors = Object.entries({ ...peak.inputs, ...peak.outputs })
    .map(([name, { shape, dtype }]) => [name, owner.use(gpu.zeros(shape, dtype))]);
  const times: number[] = [];
  while (times.length < 2) {
    const start = performance.now();
    plan.run(Object.fromEntries(tensors));
    await gpu.finish();
    times.push(performance.now() - start);
  }
  return Math.min(...times);
}

function isBeyondDevice(error: unknown): error is Error {
  return error instanceof OutOfMemoryError || error instanceof UnsupportedError;
}

/** The least shrink at which a launch is short. No size runs until a quarter of it was timed. */
export async function quickShrink(timeMs: (shrink: number) => Promise<number>): Promise<number> {
  for (const shrink of SHRINKS.slice(1).reverse()) {
    try {
      if (await timeMs(shrink) > MOST_MS_TO_GROW) return shrink;
    } catch (error) {
      if (!isBeyondDevice(error)) throw error;
      return shrink;
    }
  }
  return 1;
}

/** The result at the first shrink from `least` on that the device has room for, or a bypass. */
export async function firstThatFits(
  id: string,
  least: number,
  measure: (shrink: number) => Promise<Result>,
): Promise<Result> {
  let reason: string | undefined;
  for (const shrink of SHRINKS.filter((it) => it >= least)) {
    try {
      const result = await measure(shrink);
      if (result.status !== "bypassed") return result;
      reason = result.reason;
    } catch (error) {
      if (!isBeyondDevice(error)) throw error;
      reason = error.message;
    }
  }
  return { id, status: "bypassed", reason };
}
