import { type Command, InvalidArgumentError } from "commander";
import { type Feature, FEATURES, Gpu } from "../kernels/runtime/mod.ts";

/** The flags that `addDeviceFlags` adds. */
export interface DeviceFlags {
  /** Features to leave unused. */
  without?: Feature[];
}

function parseFeatures(text: string): Feature[] {
  const features = text.split(",") as Feature[];
  if (features.every((feature) => FEATURES.includes(feature))) return features;
  throw new InvalidArgumentError(`It must be a list from ${FEATURES.join(",")}.`);
}

/** Adds the flags that configure the device. */
export function addDeviceFlags(command: Command): Command {
  return command.option(
    "--without <features>",
    "leave features unused, to run the fallbacks: such as subgroups,timestamps",
    parseFeatures,
  );
}

/** Opens the device for a command. Its dispatches never overlap, so it is fit for timing. */
export function openGpu({ without }: DeviceFlags = {}): Promise<Gpu> {
  return Gpu.open({ serial: true, without });
}
