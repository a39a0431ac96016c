/**
 * The script that runs first in an inspected process, page or worker. It gives every device that is
 * opened there a recorder. recorder_script.ts makes it the body of `kgaugeInject`.
 *
 * @module
 */

import { Recorder } from "../../bench/inspect/record/recorder.ts";
import { wrap } from "../../bench/inspect/record/wrap.ts";
import type { RecordingEntry, RecordingSink } from "../../bench/inspect/recording.ts";
import type { RuntimeName } from "../runtimes/runtime.ts";
import { CANNOT_RECORD, encodeEntry } from "./entry_bytes.ts";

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

/** Tells this thread from others. A process may have seeded its random numbers, so it draws none. */
const thread = folder
  ? `${process.pid}-${Date.now()}-${process.hrtime.bigint()}`
  : crypto.getRandomValues(new BigUint64Array(1))[0];

function toFolder(key: string, parts: readonly Uint8Array[]): void {
  const fs = process.getBuiltinModule("node:fs");
  const file = fs.openSync(`${folder}/${key}.entry`, "w");
  for (const part of parts) fs.writeFileSync(file, part);
  fs.closeSync(file);
}

function toKgauge(key: string, parts: readonly Uint8Array[]): void {
  for (const part of parts) {
    for (let at = 0; at < part.length; at += PIECE_BYTES) {
      kgaugeSend(`${key} ${part.subarray(at, at + PIECE_BYTES).toBase64()}`);
    }
  }
  kgaugeSend(key);
}

/**
 * Kernels that cannot be recorded must not pass unseen. A Deno process that may not write has only
 * two ways to say so, its stderr and its status, and whoever started it may drop either one.
 */
function save(key: string, entry: RecordingEntry): void {
  try {
    (folder ? toFolder : toKgauge)(key, encodeEntry(entry));
  } catch (error) {
    // A device that runs no kernel has counts too.
    if (entry.kind === "counts") return;
    console.error(CANNOT_RECORD + (error as Error).message);
    if (folder) process.exit(1);
  }
}

function recordDevicesOf(gpu: GPU, runtime: RuntimeName): GPU {
  const set: RecordingSink["set"] = (key, entry) =>
    save(key, entry.kind === "kernel" ? { ...entry, device: { ...entry.device, runtime } } : entry);
  wrap(gpu, "requestAdapter", async (request, ...options) => {
    const adapter = await request(...options);
    if (!adapter) return adapter;
    wrap(adapter, "requestDevice", async (request, ...descriptor) => {
      const device = await request(...descriptor);
      recorders.push(new Recorder(device, { set }, filters, `${thread}-${recorders.length}`));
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
    const recorded = (options: string[]): GPU => recordDevicesOf(create(options), "dawn");
    module.exports = { ...module.exports, globals, create: recorded };
  });
}

/** Node starts its workers with this script by itself. Deno's get a module that imports both. */
function recordDenoWorkers(): void {
  const moduleOf = (code: string): URL =>
    new URL(`data:text/javascript,${encodeURIComponent(code)}`);
  const script = `(${kgaugeInject})(${JSON.stringify(kgaugeSettings)});`;
  const importOf = ({ href }: URL): string => `import ${JSON.stringify(href)};`;
  const afterScript = (address: URL): URL => {
    const first = importOf(moduleOf(script));
    // A program may revoke a blob's address before the worker could import it.
    const blob = process.getBuiltinModule("node:buffer").resolveObjectURL(address.href) as Blob;
    if (!blob) return moduleOf(first + importOf(address));
    const joined = URL.createObjectURL(new Blob([first, blob], { type: blob.type }));
    queueMicrotask(() => URL.revokeObjectURL(joined));
    return new URL(joined);
  };
  globalThis.Worker = class extends Worker {
    constructor(module: string | URL, options?: WorkerOptions) {
      super(afterScript(new URL(module, globalThis.location?.href)), options);
    }
  };
  const threads = process.getBuiltinModule("node:worker_threads");
  const { pathToFileURL } = process.getBuiltinModule("node:url");
  threads.Worker = class extends threads.Worker {
    constructor(module: string | URL, options?: { eval?: boolean }) {
      const address = (): URL => typeof module === "string" ? pathToFileURL(module) : module;
      super(options?.eval ? script + module : afterScript(address()), options);
    }
  };
  process.getBuiltinModule("node:module").syncBuiltinESMExports();
}

const saveCounts = (): void => recorders.forEach((it) => it.saveCounts());

if (globalThis.navigator?.gpu) recordDevicesOf(navigator.gpu, folder ? "deno" : "chrome");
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
