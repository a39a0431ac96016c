import type * as Fs from "node:fs";
import type { MessagePort } from "node:worker_threads";

/** Output that must not be lost. Its target is a pipe's path, or 1 for stdout. */
export interface PendingOutput {
  target: string | 1;
  text: string;
}

/** What the main thread says: that it has heard a signal, that new work begins, or what is pending. */
export type ThreadMessage = "heard" | "rearm" | { pending?: PendingOutput };

/**
 * The body of the thread that hears signals. The main thread cannot: Deno blocks it while it waits
 * for the GPU or compiles a shader, which may be for ever. This runs from its own text, so that the
 * bundle stays one file, and so it can use nothing else of this module's.
 */
export function hearSignals(
  port: MessagePort,
  fs: typeof Fs,
  signals: Deno.Signal[],
  ignored?: Deno.Signal,
): void {
  // `timeout` and task runners deliver one signal twice, which must not cut a clean stop short.
  const ECHO_MS = 300;
  // Nobody is there to repeat any signal but Ctrl-C.
  const GRACE_MS = 3000;
  // The main thread has this long to exit by itself, which also cleans up.
  const EXIT_MS = 300;
  let [first, lastAt, isHeard] = [undefined as Deno.Signal | undefined, -Infinity, false];
  let pending: PendingOutput | undefined;

  const write = ({ target, text }: PendingOutput | { target: 2; text: string }): void => {
    try {
      // Opening a pipe that has no reader would otherwise never return.
      const flag = fs.constants.O_WRONLY | fs.constants.O_NONBLOCK;
      fs.writeFileSync(typeof target === "number" ? target : fs.openSync(target, flag), text);
    } catch {
      // After a hang-up there is nowhere to write, and the process must still end.
    }
  };
  const end = (signal: Deno.Signal): void => {
    if (pending) write(pending);
    pending = undefined;
    port.postMessage({ signal, mustExit: true });
    setTimeout(() => {
      // With no listener left, the signal itself ends the process.
      for (const [name, listener] of listeners) Deno.removeSignalListener(name, listener);
      Deno.kill(Deno.pid, signal);
    }, EXIT_MS);
  };
  const hear = (signal: Deno.Signal): void => {
    if (signal === ignored) return;
    if (performance.now() - lastAt < ECHO_MS) {
      return void setTimeout(() => isHeard || end(signal), GRACE_MS);
    }
    if (first) return end(signal);
    [first, lastAt, isHeard] = [signal, performance.now(), false];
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
    else if (message === "rearm") first = undefined;
    else ({ pending } = message);
  });
  port.postMessage({});
}
