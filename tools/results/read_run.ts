import * as v from "valibot";
import { type Results, SCHEMA } from "../../bench/harness/results.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { printable } from "../output/table.ts";
import { parseAs, readJson } from "./read_json.ts";
import { savedRun } from "./schema.ts";

const newerSchema = v.object({ schema: v.pipe(v.number(), v.gtValue(SCHEMA)) });

/** Checks that the document from `path` is a saved run. */
export function parseRun(document: unknown, path: string): Results {
  if (v.is(newerSchema, document)) {
    throw new InputError(
      `${printable(path)} has schema ${document.schema}, and this kgauge reads schema ${SCHEMA}. ` +
        "Use a newer kgauge.",
    );
  }
  const run = parseAs(savedRun, document, path, "a file of kgauge results");
  for (const [id, { length }] of Map.groupBy(run.results, ({ id }) => id)) {
    if (length === 1) continue;
    throw new InputError(printable(`${path} has ${length} results for ${id}; ids must be unique`));
  }
  return run;
}

/** Reads a saved run. */
export async function readRun(path: string): Promise<Results> {
  return parseRun(await readJson(path), path);
}
