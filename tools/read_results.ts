import * as v from "valibot";
import type { Results } from "../bench/results/results.ts";
import { parseRun, parseRuns } from "../bench/results/schema.ts";
import { InputError } from "../kernels/runtime/mod.ts";
import { parseJson, readText } from "./read_file.ts";

const LIMIT = { mostMiB: 256, what: "results" };

/** The JSON document in a file of results. */
export async function readJson(path: string): Promise<unknown> {
  const text = await readText(path, LIMIT);
  return parseJson(text, path, (message) => {
    const cause = text.trim() === "" ? "is empty" : `is not JSON (${message})`;
    return new InputError(
      `${path} ${cause}. Save results with -o FILE, which writes whole UTF-8 JSON.`,
    );
  });
}

const RUN = v.object({
  device: v.object({ name: v.string() }),
  results: v.array(v.object({ id: v.string(), status: v.string() })),
});

/** Saved results of any schema. */
const DOCUMENT = v.intersect([
  v.object({ schema: v.number() }),
  v.union([RUN, v.object({ runs: v.pipe(v.array(RUN), v.nonEmpty()) })]),
]);

/** Whether a file is one of saved results. */
export async function holdsResults(path: string): Promise<boolean> {
  return v.is(DOCUMENT, await readJson(path).catch(() => undefined));
}

/** Reads a saved run. */
export async function readRun(path: string): Promise<Results> {
  return parseRun(await readJson(path), path);
}

/** Reads a saved run, or the runs of an `--on` list. */
export async function readRuns(path: string): Promise<Results[]> {
  return parseRuns(await readJson(path), path);
}
