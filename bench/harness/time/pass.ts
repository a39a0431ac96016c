import { encodePass } from "../../../kernels/runtime/device/work_queue.ts";
import type { BoundPlan, Gpu } from "../../../kernels/runtime/mod.ts";

/** One compute pass. */
export interface Pass {
  /** Its name in an outside profiler. */
  label: string;
  /** What it runs, in order. */
  launches: readonly BoundPlan[];
  /** What runs just before it, and is no part of its time. */
  preparation?: readonly BoundPlan[];
}

/** Passes whose times add up to one reading. */
export type Sample = readonly Pass[];

export interface Clock extends Disposable {
  /** Where the times come from. It changes once, if the timestamps stop working. */
  readonly kind: "gpu" | "host";
  /** How far a reading may be off: the timestamps' step, or the host's delay in noticing an end. */
  readonly stepNs: number;
  /** The nanoseconds in a tick of the device's timestamps, if the clock uses them. */
  readonly tickNs?: number;
  /**
   * Runs the samples in order, and gives each one's nanoseconds: NaN where the reading is bad.
   * `afterwards` is called once they are all submitted, so that its wait for the GPU is shared.
   */
  time(samples: readonly Sample[], afterwards?: () => Promise<void>): Promise<number[]>;
}

/** The most passes in one call of a clock's `time`, preparations included. */
export const MOST_PASSES = 2048;

/** The pass, after its preparation if it has one. */
export function withPreparation(pass: Pass): Pass[] {
  const { preparation = [] } = pass;
  return preparation.length > 0 ? [{ label: "prepare", launches: preparation }, pass] : [pass];
}

/** A command buffer for each pass. Submitted one by one, none is long enough to reset a driver. */
export async function encodePasses(
  gpu: Gpu,
  passes: readonly Pass[],
  timestampsOf?: (index: number) => GPUComputePassTimestampWrites,
): Promise<GPUCommandBuffer[]> {
  const { device, context: { errors } } = gpu;
  gpu.flush();
  const [commands, encoded] = errors.capture(
    "encoding timed launches",
    () =>
      passes.map(({ label, launches }, index) => {
        const encoder = device.createCommandEncoder();
        const timestampWrites = timestampsOf?.(index);
        encodePass(encoder, launches.map((it) => it.launch()), { label, timestampWrites });
        return encoder.finish();
      }),
  );
  await errors.raise(encoded);
  return commands;
}
