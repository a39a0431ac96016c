import { MOST_LANES } from "../../../kernels/probes/checks/compile_check.ts";
import type { CheckLayout } from "../../../kernels/probes/checks/records.ts";
import { roundUp } from "../../../kernels/runtime/mod.ts";

/** Dispatches that are awaited together share one wait of 11 ms. */
const MOST_IN_GROUP = 64;

/** On the host, lanes are objects of many times their size on the GPU. */
const MOST_BYTES_IN_GROUP = 2 ** 21;

/** Any device runs this many lanes at once quickly. Larger dispatches wait for a measurement. */
const SAFE_LANES = 1024;

/** Half of the 200 ms that a submit may take, well short of any driver's watchdog. */
const DISPATCH_MS = 100;

/** How much a check runs. */
export interface CheckSize {
  /** The lanes in an iteration, before rounding up to whole workgroups. */
  batchSize: number;
  /** How often it runs, each time on new operands. */
  iterations: number;
}

/** The lanes of one dispatch. */
export interface LaneRange {
  /** From 0. */
  iteration: number;
  /** The index of its first lane within the iteration. */
  firstLane: number;
  lanes: number;
}

function powerOfTwoUpTo(value: number): number {
  return 2 ** Math.floor(Math.log2(value));
}

/**
 * Cuts a run into dispatches, in groups that are awaited together. The time that the caller takes
 * over a group bounds the GPU's time for its lanes, and sizes the dispatches of the next.
 */
export function* dispatchGroups(
  { blockSize, operands, results }: CheckLayout,
  { batchSize, iterations }: CheckSize,
  edgeCount: number,
  now: () => number = () => performance.now(),
): Generator<LaneRange[]> {
  const laneBytes = operands.size + results.size;
  const mostHeld = Math.min(powerOfTwoUpTo(MOST_BYTES_IN_GROUP / laneBytes), MOST_LANES);
  let [group, held, mostAtOnce] = [[] as LaneRange[], 0, SAFE_LANES];
  for (let iteration = 0; iteration < iterations; iteration++) {
    const total = roundUp(Math.max(batchSize, iteration === 0 ? edgeCount : 0), blockSize);
    for (let firstLane = 0; firstLane < total;) {
      const lanes = Math.min(total - firstLane, mostAtOnce, mostHeld);
      if (held + lanes <= mostHeld && group.length < MOST_IN_GROUP) {
        group.push({ iteration, firstLane, lanes });
        [held, firstLane] = [held + lanes, firstLane + lanes];
        continue;
      }
      const start = now();
      yield group;
      mostAtOnce = Math.max(powerOfTwoUpTo(held * DISPATCH_MS / (now() - start)), SAFE_LANES);
      [group, held] = [[], 0];
    }
  }
  yield group;
}
