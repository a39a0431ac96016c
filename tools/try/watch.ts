import { basename, dirname } from "node:path";
import { withFileErrors } from "../files.ts";

/** An editor's save is a burst of events. */
const SETTLE_MS = 100;

/** Yields at once, and again after each save of a file. Saves made meanwhile count as one. */
export async function* saves(path: string): AsyncGenerator<void> {
  const real = await withFileErrors(`read ${path}`, () => Deno.realPath(path));
  // Many editors replace the file, which only a watch on its folder sees.
  using watcher = Deno.watchFs(dirname(real), { recursive: false });
  let saved = Promise.withResolvers<void>();
  (async (): Promise<void> => {
    for await (const { kind, paths } of watcher) {
      if (kind !== "access" && paths.some((it) => basename(it) === basename(real))) saved.resolve();
    }
  })();
  while (true) {
    yield;
    await saved.promise;
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    saved = Promise.withResolvers();
  }
}
