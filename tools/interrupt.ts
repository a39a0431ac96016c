/**
 * Stopping. A first signal lets the command wind down as soon as the main thread is free, and a
 * second ends the process even if it is not. That loses nothing: files are saved as results finish,
 * and temporary folders and browsers end with the process.
 *
 * @module
 */

import { once } from "node:events";
import { constants } from "node:os";
import { Worker } from "node:worker_threads";
import { hearSignals, type PendingOutput, type ThreadMessage } from "./signal_thread.ts";

type StopSignal = "SIGINT" | "SIGTERM" | "SIGHUP";

const SIGNALS: StopSignal[] = Deno.build.os === "windows"
  ? ["SIGINT"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** A hang-up means that the terminal has gone, which is no loss to output that goes elsewhere. */
const IGNORED = Deno.stdout.isTerminal() || Deno.stderr.isTerminal() ? undefined : "SIGHUP";

/** Work that winds down by itself. */
const handlers = new Set<() => void>();
let thread: { worker: Worker; ready: Promise<void> } | undefined;
let heard: StopSignal = "SIGINT";

/** The status of a command that was stopped: as in a shell, 128 and the signal's number. */
export function stoppedStatus(): number {
  return 128 + constants.signals[heard];
}

function hear({ signal, mustExit }: { signal: StopSignal; mustExit?: boolean }): void {
  heard = signal;
  if (mustExit || handlers.size === 0) Deno.exit(stoppedStatus());
  tell("heard");
  for (const handler of handlers) handler();
}

function startThread(): NonNullable<typeof thread> {
  const modules = 'require("node:worker_threads").parentPort, require("node:fs")';
  const settings = [SIGNALS, IGNORED].map((it) => JSON.stringify(it));
  const worker = new Worker(`(${hearSignals})(${modules}, ${settings})`, { eval: true });
  return { worker, ready: once(worker, "message").then(() => worker.on("message", hear).unref()) };
}

function tell(message: ThreadMessage): void {
  (thread ??= startThread()).worker.postMessage(message);
}

/** Resolves once signals are heard. Until then, one ends the process at once. */
export function listening(): Promise<void> {
  return (thread ??= startThread()).ready;
}

/**
 * Until the result is disposed of, a signal calls `handler` and leaves the process running. One that
 * stopped earlier work does not make the next a second.
 */
export function onInterrupt(handler: () => void): Disposable {
  tell("rearm");
  handlers.add(handler);
  return { [Symbol.dispose]: () => void handlers.delete(handler) };
}

/** Until the result is disposed of, `cleanUp` runs if the process exits, on a signal too. */
export function beforeExit(cleanUp: () => void): Disposable {
  listening();
  addEventListener("unload", cleanUp);
  return { [Symbol.dispose]: () => removeEventListener("unload", cleanUp) };
}

/** Sets what is written if a signal ends the process before it can write its output. */
export function setPendingOutput(pending?: PendingOutput): void {
  tell({ pending });
}
