import { createRequire } from "node:module";
import { resolve } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { InputError, NoGpuError } from "../../kernels/runtime/mod.ts";
import { paceDawn } from "./dawn_pacing.ts";
import { toggleOptions } from "./dawn_toggles.ts";
import { type Connection, requirePermissions } from "./runtime.ts";

/** What npm's `webgpu` and a `dawn.node` both export. */
interface Addon {
  create(options: string[]): GPU;
}

/** Held in a variable, so that neither `deno run` nor the bundler fetches it ahead of need. */
const PACKAGE = config.imports.webgpu;

const BACK_ENDS: Partial<Record<typeof Deno.build.os, string>> = {
  darwin: "metal",
  windows: "d3d12",
};

const NO_ADAPTER = "Dawn found no adapter. Install your GPU's Vulkan, Metal or Direct3D 12 " +
  "driver. With no GPU, it needs a newer lavapipe than Debian 12's: install conda-forge's " +
  "mesa-lavapipe, and set VK_DRIVER_FILES to its file in share/vulkan/icd.d";

let loaded: Promise<{ addon: Addon; version: string }> | undefined;

/** Kept for the life of the process: a device crashes once its instance has been collected. */
const instances = new Map<string, GPU>();

async function load(): Promise<{ addon: Addon; version: string }> {
  const file = Deno.env.get("KGAUGE_DAWN");
  try {
    const addon = file ? createRequire(resolve(file))(resolve(file)) : await import(PACKAGE);
    if (typeof addon.create !== "function") throw new Error("it does not export create");
    paceDawn();
    return { addon, version: file ? "own build" : PACKAGE.split("@").at(-1)! };
  } catch (cause) {
    const detail = (cause as Error).message.split("\n")[0];
    if (file) throw new InputError(`KGAUGE_DAWN must name a dawn.node, but ${file}: ${detail}`);
    throw new NoGpuError(
      `cannot load ${PACKAGE} (${detail}). Fetch it with "npm install ${PACKAGE.slice(4)}", and ` +
        "set KGAUGE_DAWN to the dawn.node for your system in node_modules/webgpu/dist",
    );
  }
}

/** The back end that Dawn is asked for, so that it cannot settle for one that runs nothing. */
const DAWN_BACK_END = BACK_ENDS[Deno.build.os] ?? "vulkan";

/** Loads Dawn into this process. The back end `null` compiles and validates, and runs nothing. */
export async function connectToDawn(backEnd: string = DAWN_BACK_END): Promise<Connection> {
  requirePermissions("--on dawn", "ffi");
  const { addon, version } = await (loaded ??= load());
  const options = [`backend=${backEnd}`, ...toggleOptions()];
  const key = options.join(" ");
  if (!instances.has(key)) instances.set(key, addon.create(options));
  const webgpu = instances.get(key)!;
  if (!await webgpu.requestAdapter()) throw new NoGpuError(NO_ADAPTER);
  return { webgpu, version, [Symbol.dispose]() {} };
}
