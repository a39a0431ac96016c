import * as v from "valibot";
import {
  damagedTuning,
  TUNING_FORMAT,
  tuningFor,
} from "../../kernels/runtime/device/tuning_file.ts";
import { type Gpu, parseTuningFile } from "../../kernels/runtime/mod.ts";

const LAUNCH_RESULT = v.union([
  v.object({ medianNs: v.number(), noise: v.number() }),
  v.object({ refused: v.string() }),
  v.object({ wrong: v.string() }),
]);

const WINNER = v.object({
  launch: v.record(v.string(), v.number()),
  case: v.optional(v.string()),
  defaultNs: v.optional(v.number()),
  tunedNs: v.optional(v.number()),
  candidates: v.optional(v.number()),
});

const RECORD = v.object({
  format: v.number(),
  device: v.object({ name: v.string() }),
  kernels: v.record(v.string(), WINNER),
  // By kernel id and then by launch, for the searches that have not ended.
  unfinished: v.optional(v.record(v.string(), v.record(v.string(), LAUNCH_RESULT)), () => ({})),
});

/** What became of one launch that was tried. */
export type LaunchResult = v.InferOutput<typeof LAUNCH_RESULT>;

/** The outcome of one key's search. */
export type Winner = v.InferOutput<typeof WINNER>;

/** A tuning file, with all that `tune` keeps in it. */
export type TuningRecord = v.InferOutput<typeof RECORD>;

/** The record of a device on which nothing has been tuned. */
export function emptyRecord({ info: { name } }: Gpu): TuningRecord {
  return { format: TUNING_FORMAT, device: { name }, kernels: {}, unfinished: {} };
}

/** Reads the text of the file at `path`, which must be empty or this device's. */
export function parseRecord(text: string, path: string, gpu: Gpu): TuningRecord {
  if (text === "") return emptyRecord(gpu);
  const file = parseTuningFile(text, path);
  tuningFor(gpu.info, file, gpu.device.adapterInfo?.description);
  const { success, output, issues } = v.safeParse(RECORD, file);
  if (success) return output;
  throw damagedTuning(path, `${JSON.stringify(v.getDotPath(issues[0]))} has the wrong type`);
}
