import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { printError } from "../output/terminal.ts";

/** An editor's save is a burst of events. */
const SETTLE_MS = 100;

/** Yields at once, and again after each save of one of `paths`, which may grow meanwhile. */
export async function* saves(paths: readonly string[]): AsyncGenerator<void> {
  using watchers = new DisposableStack();
  const [files, folders] = [new Set<string>(), new Set<string>()];
  let saved = Promise.withResolvers<void>();
  const listen = async (folder: string): Promise<void> => {
    for await (const event of watchers.use(Deno.watchFs(folder, { recursive: false }))) {
      if (event.kind !== "access" && event.paths.some((it) => files.has(it))) saved.resolve();
    }
  };
  const watchAll = (): void => {
    for (const path of paths) {
      const file = existsSync(path) ? realpathSync(path) : resolve(path);
      files.add(file);
      // Many editors replace the file, which only a watch on its folder sees.
      const folder = dirname(file);
      if (folders.has(folder) || !existsSync(folder)) continue;
      folders.add(folder);
      listen(folder);
    }
  };
  watchAll();
  while (true) {
    yield;
    watchAll();
    const watched = paths.length === 1 ? paths[0] : `${paths.length} files`;
    printError(`Watching ${watched}; Ctrl-C stops.\n`);
    await saved.promise;
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    saved = Promise.withResolvers();
  }
}
