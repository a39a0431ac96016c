/**
 * The script that runs first in an inspected process, page or worker. It gives every device that is
 * opened there a recorder. recorder_script.ts makes it the body of `kgaugeInject`.
 *
 * @module
 */

import { Recorder } from "../../bench/inspect/record/recorder.ts";
import { wrap } from "../../bench/inspect/record/wrap.ts";
import type { RecordingSink } from "../../bench/inspect/recording.ts";
import { encodeEntry } from "./entry_bytes.ts";

export interface RecorderSettings {
  filters: readonly string[];
  /** Where a process writes its entries. A page calls `kgaugeSend`, with no text if it closes. */
  folder?: string;
}

declare const kgaugeSettings: RecorderSettings;
declare const kgaugeInject: (settings: RecorderSettings) => void;
declare const kgaugeSend: (text: string) => void;

/** A page's entries travel as text, in pieces of this many bytes. */
const PIECE_BYTES = 2 ** 22;

const { filters, folder } = kgaugeSettings;
const recorders: Recorder[] = [];

const toFolder: RecordingSink = {
  set(key, entry) {
    const fs = process.getBuiltinModule("node:fs");
    const file = fs.openSync(`${folder}/${key}.entry`, "w");
    for (const part of encodeEntry(entry)) fs.writeFileSync(file, part);
    fs.closeSync(file);
  },
};

const toKgauge: RecordingSink = {
  set(key, entry) {
    for (const part of encodeEntry(entry)) {
      for (let at = 0; at < part.length; at += PIECE_BYTES) {
        kgaugeSend(`${key} ${part.subarray(at, at + PIECE_BYTES).toBase64()}`);
      }
    }
    kgaugeSend(key);
  },
};

let hasFailed = false;

/** A recording that cannot be written must not change what the program does. */
const sink: RecordingSink = {
  set(key, entry) {
    try {
      (folder ? toFolder : toKgauge).set(key, entry);
    } catch (error) {
      const { name, message } = error as Error;
      const advice = name === "NotCapable" ? ". Let the program write to the temporary folder" : "";
      if (!hasFailed) console.error(`kgauge cannot record: ${message}${advice}`);
      hasFailed = true;
    }
  },
};

function recordDevicesOf(gpu: GPU): GPU {
  wrap(gpu, "requestAdapter", async (request, ...options) => {
    const adapter = await request(...options);
    if (!adapter) return adapter;
    wrap(adapter, "requestDevice", async (request, ...descriptor) => {
      const device = await request(...descriptor);
      recorders.push(new Recorder(device, sink, filters));
      return device;
    });
    return adapter;
  });
  return gpu;
}

/** Under Node, WebGPU is a native module: npm's `webgpu`, or another build of Dawn. */
function recordDawn(): void {
  type Addon = { exports: { create?(options: string[]): GPU; globals?: object } };
  const { _extensions: loaders } = process.getBuiltinModule("node:module") as unknown as {
    _extensions: Record<".node", (module: Addon, path: string) => void>;
  };
  wrap(loaders, ".node", (load, module, path) => {
    load(module, path);
    const { create, globals } = module.exports;
    if (!create || !globals) return;
    const recorded = (options: string[]): GPU => recordDevicesOf(create(options));
    module.exports = { ...module.exports, globals, create: recorded };
  });
}

/** Node starts its workers with this script by itself. Deno does not. */
function recordDenoWorkers(): void {
  const addressOf = (code: string): string =>
    URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  const script = addressOf(`(${kgaugeInject})(${JSON.stringify(kgaugeSettings)});`);
  globalThis.Worker = class extends Worker {
    constructor(module: string | URL, options?: WorkerOptions) {
      const imports = [script, new URL(module, globalThis.location?.href).href]
        .map((it) => `import ${JSON.stringify(it)};`).join("");
      super(addressOf(imports), options);
    }
  };
}

const saveCounts = (): void => recorders.forEach((it) => it.saveCounts());

if (globalThis.navigator?.gpu) recordDevicesOf(navigator.gpu);
for (const event of ["error", "unhandledrejection", "pagehide"]) {
  globalThis.addEventListener?.(event, saveCounts);
}
if (folder) {
  process.on("exit", saveCounts);
  recordDawn();
  if ("Deno" in globalThis) recordDenoWorkers();
} else {
  const kgaugeFlush = (): Promise<unknown> => Promise.all(recorders.map((it) => it.flush()));
  Object.assign(globalThis, { kgaugeFlush });
  // Chrome would refuse to close the page, or else lose its last calls.
  if (Object.is(Reflect.get(globalThis, "top"), globalThis)) {
    globalThis.close = () => kgaugeSend("");
  }
}
