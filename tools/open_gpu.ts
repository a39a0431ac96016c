import { type Command, InvalidArgumentError, Option } from "commander";
import {
  type Feature,
  FEATURES,
  Gpu,
  NoGpuError,
  parseTuningFile,
} from "../kernels/runtime/mod.ts";
import { readText } from "./read_file.ts";
import { type Connection, expectedCard, type RuntimeName, RUNTIMES } from "./runtimes/runtime.ts";

/** The flags that `addDeviceFlags` adds. */
export interface DeviceFlags {
  /** The runtimes to run on, in order. Without it, Deno's own. */
  on?: RuntimeName[];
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

/** The commands that show several runtimes side by side. */
const TAKE_LISTS = ["devices", "check", "bench", "selftest", "try"];

/** Adds `--on`. */
export function addRuntimeFlag(command: Command, help?: string): Command {
  const takesList = TAKE_LISTS.includes(command.name());
  const choices = RUNTIMES.join(", ") + (takesList ? ", or a list such as deno,chrome" : "");
  return command.option(
    takesList ? "--on <runtimes>" : "--on <runtime>",
    help ?? `the WebGPU to run on: ${choices} (default: deno)`,
    (text: string, earlier: RuntimeName[] = []) => {
      const names = [...new Set([...earlier, ...text.split(",") as RuntimeName[]])];
      const fits = takesList || names.length === 1;
      if (fits && names.every((name) => RUNTIMES.includes(name))) return names;
      throw new InvalidArgumentError(`It must be one of ${choices}.`);
    },
  );
}

/** Adds the flags that configure the device. */
export function addDeviceFlags(
  command: Command,
  tuning: Option = new Option("--tuning <file>", "use the launch parameters that tune saved there"),
): Command {
  return addRuntimeFlag(command).addOption(tuning).option(
    "--without <features>",
    "leave features unused, to run the fallbacks: such as subgroups,timestamps",
    parseFeatures,
  );
}

export function readTuningText(path: string): Promise<string> {
  return readText(path, { mostMiB: 16, what: "a tuning file" });
}

/** Each runtime's code is loaded only when it is asked for. */
async function connect(runtime: RuntimeName, owner: DisposableStack): Promise<Connection> {
  if (runtime === "deno") return { webgpu: navigator.gpu, version: Deno.version.deno };
  if (runtime === "dawn") return (await import("./runtimes/dawn.ts")).connectToDawn();
  return (await import("./runtimes/browser/connect.ts")).connectToBrowser(runtime, owner);
}

/**
 * Opens the device for a command. Its dispatches never overlap, so it is fit for timing.
 * Its `info` names the runtime, and disposing of it stops the runtime.
 */
export async function openGpu(
  { on, without, tuning: path }: DeviceFlags = {},
  runtime: RuntimeName = on?.[0] ?? "deno",
): Promise<Gpu> {
  const tuning = path === undefined ? undefined : parseTuningFile(await readTuningText(path), path);
  const owner = new DisposableStack();
  // This ends the runtime only if opening fails.
  using opening = new DisposableStack();
  opening.use(owner);
  const { webgpu, version } = await connect(runtime, owner);
  const gpu = await Gpu.open({ webgpu, serial: true, without, tuning });
  owner.defer(gpu.dispose.bind(gpu));
  const card = runtime !== "deno" && gpu.info.software && await expectedCard();
  if (card) {
    throw new NoGpuError(
      `${runtime} found only the software renderer ${gpu.info.name}, though this machine has ` +
        `${card}. Update ${runtime} and the GPU's driver. To use software on purpose, set ` +
        "VK_DRIVER_FILES to lavapipe's lvp_icd file",
    );
  }
  Object.assign(gpu.info, { runtime, runtimeVersion: version });
  opening.move();
  gpu.dispose = () => owner.dispose();
  return gpu;
}
