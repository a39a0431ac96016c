/**
 * Stopping. A signal lets the command wind down as soon as the main thread is free. Nothing depends
 * on that: results are saved as they finish, and browsers end with the process.
 *
 * @module
 */

import { constants } from "node:os";

type StopSignal = "SIGINT" | "SIGTERM" | "SIGHUP";

const SIGNALS: StopSignal[] = Deno.build.os === "windows"
  ? ["SIGINT"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** `timeout` and task runners deliver one signal twice, which must not cut a clean stop short. */
const ECHO_MS = 300;

/** Nobody is there to repeat any signal but Ctrl-C. */
const GRACE_MS = 3000;

/** A hang-up means that the terminal has gone, which is no loss to output that goes elsewhere. */
const WRITES_TO_TERMINAL = Deno.stdout.isTerminal() || Deno.stderr.isTerminal();

/** Work that winds down by itself. */
const handlers = new Set<() => void>();
let first: { signal: StopSignal; at: number } | undefined;
let isListening = false;

/** The status of a command that was stopped: as in a shell, 128 and the signal's number. */
export function stoppedStatus(): number {
  return 128 + constants.signals[first?.signal ?? "SIGINT"];
}

function hear(signal: StopSignal): void {
  if (signal === "SIGHUP" && !WRITES_TO_TERMINAL) return;
  if (first && performance.now() - first.at < ECHO_MS) return;
  const isRepeated = first !== undefined;
  first ??= { signal, at: performance.now() };
  if (isRepeated || handlers.size === 0) Deno.exit(stoppedStatus());
  if (signal !== "SIGINT") setTimeout(() => Deno.exit(stoppedStatus()), GRACE_MS);
  for (const handler of handlers) handler();
}

function listen(): void {
  if (isListening) return;
  isListening = true;
  for (const signal of SIGNALS) Deno.addSignalListener(signal, () => hear(signal));
}

/** Until the result is disposed of, a signal calls `handler` and leaves the process running. */
export function onInterrupt(handler: () => void): Disposable {
  listen();
  handlers.add(handler);
  return { [Symbol.dispose]: () => void handlers.delete(handler) };
}

/** Until the result is disposed of, `cleanUp` runs if the process exits, on a signal too. */
export function beforeExit(cleanUp: () => void): Disposable {
  listen();
  addEventListener("unload", cleanUp);
  return { [Symbol.dispose]: () => removeEventListener("unload", cleanUp) };
}
