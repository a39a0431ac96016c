import { type Command, InvalidArgumentError, Option } from "commander";
import {
  type Feature,
  FEATURES,
  Gpu,
  parseTuningFile,
  type TuningFile,
} from "../kernels/runtime/mod.ts";
import { withFileErrors } from "./files.ts";

/** The flags that `addDeviceFlags` adds. */
export interface DeviceFlags {
  /** Features to leave unused. */
  without?: Feature[];
  /** The path of a tuning file. */
  tuning?: string;
}

function parseFeatures(text: string): Feature[] {
  const features = text.split(",") as Feature[];
  if (features.every((feature) => FEATURES.includes(feature))) return features;
  throw new InvalidArgumentError(`It must be a list from ${FEATURES.join(",")}.`);
}

/** Adds the flags that configure the device. */
export function addDeviceFlags(
  command: Command,
  tuning: Option = new Option("--tuning <file>", "use the launch parameters that tune saved there"),
): Command {
  return command.addOption(tuning).option(
    "--without <features>",
    "leave features unused, to run the fallbacks: such as subgroups,timestamps",
    parseFeatures,
  );
}

/** Reads and validates a tuning file. */
export async function readTuningFile(path: string): Promise<TuningFile> {
  return parseTuningFile(await withFileErrors(`read ${path}`, () => Deno.readTextFile(path)), path);
}

/** Opens the device for a command. Its dispatches never overlap, so it is fit for timing. */
export async function openGpu({ without, tuning: path }: DeviceFlags = {}): Promise<Gpu> {
  const tuning = path === undefined ? undefined : await readTuningFile(path);
  return await Gpu.open({ serial: true, without, tuning });
}
