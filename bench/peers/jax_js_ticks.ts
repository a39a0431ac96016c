import type { Gpu } from "../../kernels/runtime/mod.ts";
import { robustSlope } from "../harness/statistics.ts";

const MARKS = 12;
const GAP_MS = 25;

/** A measured period this close to 1 ns is that, and the rest is the host's noise. */
const PERIOD_SNAP = 0.1;

/** The nanoseconds in a timestamp's tick. Deno gives raw ticks, and jax-js takes each for 1 ns. */
export async function measureTickPeriod(gpu: Gpu): Promise<number> {
  const { device } = gpu;
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 * MARKS });
  const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC |
    GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 16 * MARKS, usage });
  const submit = (record: (encoder: GPUCommandEncoder) => void): void => {
    const encoder = device.createCommandEncoder();
    record(encoder);
    device.queue.submit([encoder.finish()]);
  };
  const hostTimes: number[] = [];
  for (let mark = 0; mark < MARKS; mark++) {
    const timestampWrites = {
      querySet,
      beginningOfPassWriteIndex: 2 * mark,
      endOfPassWriteIndex: 2 * mark + 1,
    };
    submit((encoder) => encoder.beginComputePass({ timestampWrites }).end());
    hostTimes.push(performance.now() * 1e6);
    await new Promise((resolve) => setTimeout(resolve, GAP_MS));
  }
  submit((encoder) => encoder.resolveQuerySet(querySet, 0, 2 * MARKS, buffer, 0));
  const ticks = await gpu.wrap(buffer, { dtype: "i64", shape: [2 * MARKS] }).read();
  querySet.destroy();
  buffer.destroy();
  const period = robustSlope(
    hostTimes.map((time, mark) => [Number(ticks[2 * mark + 1] - ticks[1]), time]),
  );
  return Math.abs(period - 1) < PERIOD_SNAP ? 1 : period;
}
