import { createRequire } from "node:module";
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import config from "../../deno.json" with { type: "json" };
import { InputError, NoGpuError } from "../../kernels/runtime/mod.ts";
import { toggleOptions } from "./dawn_toggles.ts";
import { type Connection, requirePermissions } from "./runtime.ts";

/** What npm's `webgpu` and a `dawn.node` both export. */
interface Addon {
  create(options: string[]): GPU;
}

/** Held in a variable, so that neither `deno run` nor the bundler fetches it ahead of need. */
const PACKAGE = config.imports.webgpu;

/** Dawn is asked for this back end, so that it cannot settle for one that runs nothing. */
const BACK_END = { darwin: "metal", windows: "d3d12" }[Deno.build.os as string] ?? "vulkan";

const NO_ADAPTER = "Dawn found no adapter. Install your GPU's Vulkan, Metal or Direct3D 12 " +
  "driver. With no GPU, it needs a newer lavapipe than Debian 12's: install conda-forge's " +
  "mesa-lavapipe, and set VK_DRIVER_FILES to its file in share/vulkan/icd.d";

const POLLS_PER_COLLECTION = 2000;

/** A poll waits this share of the time that has passed, which bounds the error of a host's time. */
const PAUSE_SHARE = 1 / 100;
const SHORTEST_PAUSE_MS = 0.02;
const LONGEST_PAUSE_MS = 2;

let loaded: Promise<{ addon: Addon; version: string }> | undefined;

/** Kept for the life of the process: a device crashes once its instance has been collected. */
const instances = new Map<string, GPU>();

/**
 * Dawn waits by polling through `setImmediate`, with a new native function each time, and Deno's
 * time to free native objects grows with the square of their number. Left to pile up, they stall
 * the process for minutes. So this slows the polls as a wait goes on, and collects garbage often.
 */
function paceDawn(): void {
  setFlagsFromString("--expose-gc");
  const collectGarbage: () => void = runInNewContext("gc");
  const schedule = globalThis.setImmediate;
  const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
  let polls = 0;
  /** When the wait began, while one of its polls is running. */
  let pollingSince: number | undefined;

  function paced(poll: (...args: unknown[]) => void, ...args: unknown[]): unknown {
    const since = pollingSince ?? performance.now();
    const isFirst = pollingSince === undefined;
    return schedule(() => {
      if (++polls > POLLS_PER_COLLECTION) {
        collectGarbage();
        polls = 0;
      } else if (!isFirst) {
        const pause = Math.max(SHORTEST_PAUSE_MS, PAUSE_SHARE * (performance.now() - since));
        // Timers are no finer than a millisecond.
        Atomics.wait(neverSignalled, 0, 0, Math.min(pause, LONGEST_PAUSE_MS));
      }
      pollingSince = since;
      try {
        poll(...args);
      } finally {
        pollingSince = undefined;
      }
    });
  }
  Object.assign(globalThis, { setImmediate: paced });
}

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

/** Loads Dawn into this process. The back end `null` compiles and validates, and runs nothing. */
export async function connectToDawn(backEnd: string = BACK_END): Promise<Connection> {
  requirePermissions("--on dawn", "ffi");
  const { addon, version } = await (loaded ??= load());
  const options = [`backend=${backEnd}`, ...toggleOptions()];
  const webgpu = instances.getOrInsertComputed(options.join(" "), () => addon.create(options));
  if (!await webgpu.requestAdapter()) throw new NoGpuError(NO_ADAPTER);
  return { webgpu, version };
}
