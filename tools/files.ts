import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../kernels/runtime/mod.ts";
import { beforeExit } from "./interrupt.ts";

/** Runs file operations, turning the system's refusal into an error that says what was tried. */
export async function withFileErrors<T>(attempt: string, operations: () => Promise<T>): Promise<T> {
  try {
    return await operations();
  } catch (error) {
    const systemMessage = error instanceof Error && /^(.*) \(os error \d+\)/.exec(error.message);
    if (!systemMessage) throw error;
    throw new InputError(`cannot ${attempt}: ${systemMessage[1]}`, { cause: error });
  }
}

/** Fails before any long work if `path` is no place for a file. */
export function assertWritable(path: string): Promise<void> {
  return withFileErrors(`write ${path}`, async () => {
    if ((await Deno.stat(path).catch(() => undefined))?.isDirectory) {
      throw new InputError(`cannot write ${path}: it is a folder`);
    }
    await Deno.remove(await Deno.makeTempFile({ dir: dirname(path), prefix: ".kgauge-" }));
  });
}

/** Replaces a file atomically: after a failure or Ctrl-C, the old one stays as it was. */
export function replaceFile(
  path: string,
  contents: string | Uint8Array | ReadableStream<Uint8Array>,
): Promise<void> {
  return withFileErrors(`write ${path}`, async () => {
    const temporary = `${path}.${crypto.randomUUID()}.tmp`;
    const discard = (): void => rmSync(temporary, { force: true });
    using _guard = beforeExit(discard);
    // Made at once, since a write on another thread could otherwise make it after `discard`.
    Deno.createSync(temporary).close();
    try {
      const options = { create: false };
      if (typeof contents === "string") await Deno.writeTextFile(temporary, contents, options);
      else await Deno.writeFile(temporary, contents, options);
      await Deno.rename(temporary, path);
    } catch (error) {
      discard();
      throw error;
    }
  });
}
