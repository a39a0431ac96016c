import { registerHooks } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Files } from "../../bench/try/mod.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { withFileErrors } from "../files.ts";
import { openTensorSources } from "../formats/tensor_files.ts";

/** What a shader from standard input is called. */
export const STDIN = "<stdin>";

const MOST_TEXT_MIB = 16;

async function readText(path: string): Promise<string> {
  const bytes = await withFileErrors(`read ${path}`, async () => {
    if (path === STDIN) return await new Response(Deno.stdin.readable).bytes();
    if ((await Deno.stat(path)).size <= MOST_TEXT_MIB * 2 ** 20) return await Deno.readFile(path);
    throw new InputError(
      `${path} is over the ${MOST_TEXT_MIB} MiB that a shader or suite may have`,
    );
  });
  if (bytes.includes(0)) throw new InputError(`${path} is UTF-16 or binary; save it as UTF-8 text`);
  return new TextDecoder().decode(bytes);
}

/** A module is cached by its address, and under --watch it changes. */
const FRESH = /\?fresh=\d+/g;
let imports = 0;

/** Makes the files that a fresh module imports fresh too, and tells `onRead` of them. */
function followImports(query: string, onRead: (path: string) => void): Disposable {
  const hooks = registerHooks({
    resolve(specifier, context, next) {
      const found = next(specifier, context);
      if (!context.parentURL?.endsWith(query) || !specifier.startsWith(".")) return found;
      onRead(fileURLToPath(found.url));
      return { ...found, url: found.url + query };
    },
  });
  return { [Symbol.dispose]: () => hooks.deregister() };
}

async function importModule(
  path: string,
  onRead?: (path: string) => void,
): Promise<Record<string, unknown>> {
  await withFileErrors(`read ${path}`, () => Deno.stat(path));
  const query = `?fresh=${imports++}`;
  using _following = onRead && followImports(query, onRead);
  try {
    return await import(pathToFileURL(resolve(path)) + query);
  } catch (cause) {
    const problem = String((cause as Error)?.message ?? cause).replace(FRESH, "")
      .replace(/^(module|exports|require) is not defined/, "$&; use import and export default");
    throw new InputError(`cannot load ${path}: ${problem}`, { cause });
  }
}

/**
 * The files on disk. `reads` gains each path that is asked for, whether or not it is there; and if
 * they are `watched`, the files that a reference imports.
 */
export function diskFiles(reads: string[] = [], watched = false): Files {
  const noted = (path: string): string => {
    if (path !== STDIN && !reads.includes(path)) reads.push(path);
    return path;
  };
  return {
    text: (path) => readText(noted(path)),
    module: (path) => importModule(noted(path), watched ? noted : undefined),
    async tensors(spec) {
      const sources = await openTensorSources([spec]);
      sources.files.forEach(noted);
      return sources;
    },
  };
}
