/** Times jax-js by its own profiler, which puts a pair of GPU timestamps around each kernel. */

import { blockUntilReady, jit, type numpy as np, profiler, tree } from "@jax-js/jax";
import { GpuError } from "../../kernels/runtime/mod.ts";
import { sleep } from "../harness/verify/pause.ts";
import type { Timing } from "../results/results.ts";
import type { PeerTimer } from "./peer_timer.ts";

/** The profiler delivers its entries after the results, and does not say when it has finished. */
const QUIET_MS = 40;
const DELIVERY_MS = 500;

/** Queues one launch on each set of inputs, and gives their lazy outputs. */
type JaxLaunches = () => np.Array[][];

/** The outputs of a `jit` call wait on all its inputs, so forcing one submits every kernel. */
const joined = jit((outputs: np.Array[]) => outputs);

/** Deno gives raw ticks, and jax-js takes each for 1 ns. */
function kernelTicks(): number[] {
  return performance.getEntriesByType("measure").map(({ duration }) => duration * 1e6);
}

/** Forces each output by itself, so that a sample with any other count shows as bad. */
async function countKernels(launches: JaxLaunches): Promise<{ count: number; kernels: number }> {
  performance.clearMeasures();
  const outputs = launches();
  tree.dispose(await blockUntilReady(outputs));
  let kernels = -1;
  while (kernels < kernelTicks().length) {
    kernels = kernelTicks().length;
    await sleep(QUIET_MS);
  }
  if (kernels === 0) throw new GpuError("jax-js's profiler saw no kernel");
  return { count: outputs.length, kernels };
}

/** A sample is the sum of the kernels' times in `launches`, over the number of launches. */
export async function timeKernels(
  timer: PeerTimer,
  launches: JaxLaunches,
): Promise<Omit<Timing, "cache"> & { passes: number }> {
  profiler.startTrace();
  try {
    const { count, kernels } = await countKernels(launches);
    const timing = await timer.measure(count, async (boost) => {
      performance.clearMeasures();
      const outputs = joined(launches().flat());
      await boost();
      await outputs[0].blockUntilReady();
      const deadline = performance.now() + DELIVERY_MS;
      while (kernelTicks().length < kernels && performance.now() < deadline) await sleep(1);
      tree.dispose(outputs);
      return kernelTicks().length === kernels ? kernelTicks() : undefined;
    });
    return { ...timing, passes: kernels / count };
  } finally {
    profiler.stopTrace();
  }
}
