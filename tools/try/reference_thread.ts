/**
 * A `--ref` module is a program, so it runs on a thread of its own. There it cannot end the
 * command, set its status, write to its stdout, or alter the code that judges the shader.
 *
 * @module
 */

import { once } from "node:events";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import type { ReferenceFunction } from "../../bench/try/work/function_reference.ts";
import { InputError } from "../../kernels/runtime/mod.ts";

/** Cloning a typed array drops its other properties, so those travel beside it, as `more`. */
type ThreadRequest =
  | { url: string; follows: boolean }
  | { name: string; inputs: { input: string; data: Float64Array; more: object }[]; sizes: object };

type Reply = { value: unknown } | { thrown: unknown } | { imported: string };

/** The thread's body. It runs from its own text, so that the bundle stays one file. */
function serve(): void {
  const { process } = globalThis;
  const port = process.getBuiltinModule("node:worker_threads").parentPort!;
  const fs = process.getBuiltinModule("node:fs");
  const modules = process.getBuiltinModule("node:module");
  const send = (answer: Reply): void => port.postMessage(answer);
  const { writeSync } = fs;
  Object.defineProperty(process, "stdout", { value: process.stderr });
  Object.defineProperty(Deno, "stdout", { value: Deno.stderr });
  Object.defineProperty(Deno, "chdir", { value: process.chdir });
  globalThis.console = new (process.getBuiltinModule("node:console").Console)(process.stderr);
  // This closes the thread's own handle, so that any other way to stdout fails.
  fs.closeSync(1);
  fs.writeSync = (fd, ...rest) => Reflect.apply(writeSync, fs, [fd === 1 ? 2 : fd, ...rest]);
  modules.syncBuiltinESMExports();
  process.on("uncaughtException", (thrown) => send({ thrown }));

  let exported: Record<string, (...given: unknown[]) => unknown>;
  const answer = async (question: ThreadRequest): Promise<unknown> => {
    if ("name" in question) {
      const inputs = question.inputs.map((it) => [it.input, Object.assign(it.data, it.more)]);
      return await exported[question.name](Object.fromEntries(inputs), question.sizes);
    }
    if (question.follows) {
      modules.registerHooks({
        resolve(specifier, context, next) {
          const found = next(specifier, context);
          if (specifier.startsWith(".") && found.url.startsWith("file:")) {
            send({ imported: found.url });
          }
          return found;
        },
      });
    }
    // Deno never gives up on a top-level await, even one that nothing can settle.
    const timer = setTimeout(send, 15_000, { thrown: "it is still waiting after 15 s" });
    exported = await import(question.url).finally(() => clearTimeout(timer));
    return Object.keys(exported).filter((name) => typeof exported[name] === "function");
  };
  port.on("message", (question: ThreadRequest) => {
    // With the port let go, a promise that nothing can settle ends the thread.
    port.unref();
    answer(question).then((value) => send({ value })).catch((thrown) => send({ thrown }))
      .finally(() => port.ref());
  });
}

/**
 * Imports a module on a new thread, which `owner` ends, and gives a stand-in for each function that
 * it exports. `onImport` is told of the module's own files.
 */
export async function loadReference(
  path: string,
  owner: DisposableStack,
  onImport?: (path: string) => void,
): Promise<Record<string, ReferenceFunction>> {
  const worker = new Worker(new URL(`data:text/javascript,(${encodeURIComponent(`${serve}`)})()`));
  owner.defer(() => void worker.terminate());
  let awaited: PromiseWithResolvers<unknown> | undefined;
  worker.on("message", (reply: Reply) => {
    if ("imported" in reply) onImport?.(fileURLToPath(reply.imported));
    else if ("thrown" in reply) awaited?.reject(reply.thrown);
    else awaited?.resolve(reply.value);
  });
  const ended = once(worker, "exit").then(() => {
    const problem = "ended with no answer: it exits, or waits for something that never comes";
    throw new InputError(`the reference ${path} ${problem}`);
  });
  let queue: Promise<unknown> = Promise.resolve();
  const ask = (question: ThreadRequest): Promise<unknown> => {
    const send = (): Promise<unknown> => {
      awaited = Promise.withResolvers();
      worker.ref();
      worker.postMessage(question);
      return Promise.race([awaited.promise, ended]).finally(() => worker.unref());
    };
    return queue = queue.then(send, send);
  };

  const url = pathToFileURL(resolve(path)).href;
  const names = await ask({ url, follows: Boolean(onImport) }).catch((cause) => {
    if (cause instanceof InputError) throw cause;
    const problem = String(cause?.message ?? cause)
      .replace(/^(module|exports|require) is not defined/, "$&; use import and export default");
    throw new InputError(`cannot load ${path}: ${problem}`, { cause });
  }) as string[];
  const standIn = (name: string): ReferenceFunction => (given, sizes) => {
    const inputs = Object.entries(given)
      .map(([input, data]) => ({ input, data, more: { shape: data.shape, dtype: data.dtype } }));
    return ask({ name, inputs, sizes }) as ReturnType<ReferenceFunction>;
  };
  return Object.fromEntries(names.map((name) => [name, standIn(name)]));
}
