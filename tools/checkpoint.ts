import { rmSync } from "node:fs";
import type { Results } from "../bench/results/results.ts";
import type { Destination } from "./files.ts";
import { setPendingOutput } from "./interrupt.ts";

/**
 * Saves the runs so far before the next job starts, so that no signal, crash or endless shader can
 * lose them. A pipe can be written only once, so it waits for the end, or for a second signal.
 */
export function saveCheckpoint(
  { target, temporary }: Destination,
  runs: readonly Results[],
  textOf: (runs: readonly Results[]) => string,
): void {
  // A command that only bypasses may yet be refused, which must not cost a good file.
  const hasRun = runs.some(({ results }) => results.some(({ status }) => status !== "bypassed"));
  if (!hasRun) return;
  if (!temporary || target === 1) return setPendingOutput({ target, text: textOf(runs) });
  try {
    Deno.writeTextFileSync(temporary.path, textOf(runs), { mode: temporary.mode });
    if (temporary.inPlace) Deno.copyFileSync(temporary.path, target);
    else Deno.renameSync(temporary.path, target);
  } catch {
    // The last save meets the same obstacle, and reports it once the results are printed.
  } finally {
    rmSync(temporary.path, { force: true });
  }
}
