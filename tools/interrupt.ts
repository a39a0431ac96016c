import { EXIT } from "./exit_status.ts";

/** Work that winds down by itself on Ctrl-C. */
const handlers = new Set<() => void>();

function listen(listener: () => void, owner: DisposableStack): void {
  Deno.addSignalListener("SIGINT", listener);
  owner.defer(() => Deno.removeSignalListener("SIGINT", listener));
}

/** Until the result is disposed of, Ctrl-C calls `handler` and leaves the process running. */
export function onInterrupt(handler: () => void): Disposable {
  const owner = new DisposableStack();
  listen(handler, owner);
  handlers.add(handler);
  owner.defer(() => handlers.delete(handler));
  return owner;
}

/** Until the result is disposed of, `cleanUp` runs if the process ends, by Ctrl-C too. */
export function beforeExit(cleanUp: () => void): Disposable {
  const owner = new DisposableStack();
  addEventListener("unload", cleanUp);
  owner.defer(() => removeEventListener("unload", cleanUp));
  // A signal that kills the process skips `unload`; `Deno.exit` does not.
  listen(() => handlers.size === 0 && Deno.exit(EXIT.interrupted), owner);
  return owner;
}
