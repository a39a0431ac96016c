import { isDenoBench, parseDenoBench } from "../../bench/results/deno_bench.ts";
import { parseRuns } from "../../bench/results/runs.ts";
import type { ResultsFile } from "./model.ts";

/** Checks that a file's document is in one of the formats that a report reads. */
export function parseSource(document: unknown, file: string): ResultsFile {
  return isDenoBench(document)
    ? { file, denoBench: parseDenoBench(document, file) }
    : { file, runs: parseRuns(document, file) };
}
