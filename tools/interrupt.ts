/**
 * Stopping. A first signal lets the command wind down as soon as the main thread is free, and a
 * second ends the process even if it is not. That loses nothing: files are saved as results finish,
 * and temporary folders and browsers end with the process.
 *
 * Signals are heard on a thread of their own. A listener on the main thread would hear nothing while
 * Deno waits for the GPU or compiles a shader, which may be for ever, and yet would keep the signal
 * from ending the process. With no listener, a signal would end it before the results were printed.
 *
 * @module
 */

import { once } from "node:events";
import { constants } from "node:os";
import { Worker } from "node:worker_threads";

type StopSignal = "SIGINT" | "SIGTERM" | "SIGHUP";

/** Output that must not be lost. Its target is a pipe's path, or a file descriptor. */
interface PendingOutput {
  target: string | number;
  text: string;
}

/** What the main thread says: that it has heard a signal, that new work begins, or what is pending. */
type ThreadMessage = "heard" | "rearm" | { pending?: PendingOutput };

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

/**
 * The body of the thread that hears signals. It runs from its own text, so that the bundle stays one
 * file, and so it can use nothing else of this module's.
 */
function hearSignals(signals: StopSignal[], ignored?: StopSignal): void {
  const port = globalThis.process.getBuiltinModule("node:worker_threads").parentPort!;
  const fs = globalThis.process.getBuiltinModule("node:fs");
  // `timeout` and task runners deliver one signal twice, which must not cut a clean stop short.
  const ECHO_MS = 300;
  // Nobody is there to repeat any signal but Ctrl-C.
  const GRACE_MS = 3000;
  // The main thread has this long to exit by itself, which also cleans up.
  const EXIT_MS = 300;
  let [isStopping, lastAt, isHeard] = [false, -Infinity, false];
  let pending: PendingOutput | undefined;

  const write = ({ target, text }: PendingOutput): void => {
    try {
      // Opening a pipe that has no reader would otherwise never return.
      const flag = fs.constants.O_WRONLY | fs.constants.O_NONBLOCK;
      fs.writeFileSync(typeof target === "number" ? target : fs.openSync(target, flag), text);
    } catch {
      // After a hang-up there is nowhere to write, and the process must still end.
    }
  };
  const end = (signal: StopSignal): void => {
    if (pending) write(pending);
    pending = undefined;
    port.postMessage({ signal, mustExit: true });
    setTimeout(() => {
      // With no listener left, the signal itself ends the process.
      for (const [name, listener] of listeners) Deno.removeSignalListener(name, listener);
      Deno.kill(Deno.pid, signal);
    }, EXIT_MS);
  };
  const hear = (signal: StopSignal): void => {
    if (signal === ignored) return;
    if (performance.now() - lastAt < ECHO_MS) {
      return void setTimeout(() => isHeard || end(signal), GRACE_MS);
    }
    if (isStopping) return end(signal);
    [isStopping, lastAt, isHeard] = [true, performance.now(), false];
    const clear = Deno.stderr.isTerminal() ? "\r\x1b[K" : "";
    const advice = signal === "SIGINT" ? "; Ctrl-C again ends it at once" : ` on ${signal}`;
    write({ target: 2, text: `${clear}Stopping${advice}.\n` });
    port.postMessage({ signal });
    if (signal !== "SIGINT") setTimeout(end, GRACE_MS, signal);
  };

  const listeners = new Map(signals.map((signal) => [signal, () => hear(signal)]));
  for (const [signal, listener] of listeners) Deno.addSignalListener(signal, listener);
  port.on("message", (message: ThreadMessage) => {
    if (message === "heard") isHeard = true;
    else if (message === "rearm") isStopping = false;
    else ({ pending } = message);
  });
  port.postMessage({});
}

function onSignal({ signal, mustExit }: { signal: StopSignal; mustExit?: boolean }): void {
  heard = signal;
  if (mustExit || handlers.size === 0) Deno.exit(stoppedStatus());
  tell("heard");
  for (const handler of handlers) handler();
}

function startThread(): NonNullable<typeof thread> {
  const settings = [SIGNALS, IGNORED].map((it) => JSON.stringify(it));
  const worker = new Worker(`(${hearSignals})(${settings})`, { eval: true });
  return {
    worker,
    ready: once(worker, "message").then(() => worker.on("message", onSignal).unref()),
  };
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
