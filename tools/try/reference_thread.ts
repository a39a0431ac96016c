/**
 * A `--ref` module is a program, so it runs on a thread of its own. There it cannot end the
 * command, set its status, write to its stdout, or alter the code that judges the shader.
 *
 * @module
 */

import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import type { ReferenceFunction } from "../../bench/try/work/function_reference.ts";
import { InputError } from "../../kernels/runtime/mod.ts";

/** Cloning a typed array drops its other properties, so those travel beside it. */
type ThreadRequest =
  | { url: string; follows: boolean }
  | { name: string; inputs: [name: string, Float64Array, properties: object][]; sizes: object };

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
      const inputs = question.inputs.map(([name, data, more]) => [name, Object.assign(data, more)]);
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

/** One module's thread. */
export class ReferenceThread implements Disposable {
  readonly #path: string;
  readonly #onImport?: (path: string) => void;
  readonly #worker: Worker;
  readonly #ended: Promise<never>;
  #settle?: (answer: Exclude<Reply, { imported: string }>) => void;
  #queue: Promise<unknown> = Promise.resolve();

  /** `onImport` is told of the module's own files. */
  constructor(path: string, onImport?: (path: string) => void) {
    [this.#path, this.#onImport] = [path, onImport];
    this.#worker = new Worker(
      new URL(`data:text/javascript,(${encodeURIComponent(`${serve}`)})()`),
    );
    this.#worker.on("message", (answer: Reply) => {
      if ("imported" in answer) onImport?.(fileURLToPath(answer.imported));
      else this.#settle?.(answer);
    });
    this.#ended = new Promise((_, reject) => {
      const problem = "ended with no answer: it exits, or waits for something that never comes";
      this.#worker.on("error", reject)
        .on("exit", () => reject(new InputError(`the reference ${path} ${problem}`)));
    });
    this.#ended.catch(() => {});
  }

  /** Imports the module, and gives a stand-in for each function that it exports. */
  async load(): Promise<Record<string, ReferenceFunction>> {
    const url = pathToFileURL(resolve(this.#path)).href;
    const names = await this.#ask({ url, follows: Boolean(this.#onImport) }).catch((cause) => {
      if (cause instanceof InputError) throw cause;
      const problem = String(cause?.message ?? cause)
        .replace(/^(module|exports|require) is not defined/, "$&; use import and export default");
      throw new InputError(`cannot load ${this.#path}: ${problem}`, { cause });
    }) as string[];
    const standIn = (name: string): ReferenceFunction => (given, sizes) => {
      const inputs = Object.entries(given).map((
        [input, data],
      ): [string, Float64Array, object] => [input, data, { shape: data.shape, dtype: data.dtype }]);
      return this.#ask({ name, inputs, sizes }) as ReturnType<ReferenceFunction>;
    };
    return Object.fromEntries(names.map((name) => [name, standIn(name)]));
  }

  #ask(question: ThreadRequest): Promise<unknown> {
    const ask = async (): Promise<unknown> => {
      const answered = new Promise<{ value: unknown } | { thrown: unknown }>((resolve) => {
        this.#settle = resolve;
      });
      this.#worker.ref();
      this.#worker.postMessage(question);
      const answer = await Promise.race([answered, this.#ended]);
      this.#worker.unref();
      if ("thrown" in answer) throw answer.thrown;
      return answer.value;
    };
    return this.#queue = this.#queue.then(ask, ask);
  }

  [Symbol.dispose](): void {
    this.#worker.terminate();
  }
}
