/**
 * Checks and times the kernels that a program dispatches on one device.
 *
 * @module
 */

import { InputError } from "../../kernels/runtime/mod.ts";
import type { Results } from "../results/results.ts";
import { type InspectionOptions, judgeRecording } from "./inspection.ts";
import { indexOf } from "./kernels.ts";
import { Recorder } from "./record/recorder.ts";
import type { RecordingEntry } from "./recording.ts";

export type { AcceptedFinding } from "./accepted.ts";
export type { InspectionOptions };

/** A device that is being recorded. */
export interface Inspection {
  /** Ends the recording, and judges it. */
  finish(options?: InspectionOptions): Promise<Results>;
}

/**
 * Starts to record a device. Call it before the device makes any buffer or pipeline. With
 * `kernels`, only those whose label or entry point contains one of these texts are recorded.
 */
export function inspect(
  device: GPUDevice,
  { kernels }: { kernels?: readonly string[] } = {},
): Inspection {
  const recording = new Map<string, RecordingEntry>();
  const recorder = new Recorder(device, recording, kernels);
  return {
    async finish(options) {
      await recorder.stop();
      const index = indexOf(recording);
      if (index.kernels.length === 0) {
        throw new InputError(
          "no kernel was dispatched; call inspect before the device makes its pipelines",
        );
      }
      return await judgeRecording(index, options);
    },
  };
}
