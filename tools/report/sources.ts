import { readJson } from "../read_results.ts";
import type { ResultsFile } from "./model.ts";
import { parseSource } from "./parse_source.ts";

/** A report may be published, so it names only as many folders as tell a file from the others. */
function shortName(path: string, paths: readonly string[]): string {
  const tail = (it: string, length: number): string => it.split(/[\\/]/).slice(-length).join("/");
  const names = path.split(/[\\/]/).map((_, index) => tail(path, index + 1));
  return names.find((name, index) =>
    paths.every((it) => it === path || tail(it, index + 1) !== name)
  ) ?? path;
}

export async function readSources(paths: readonly string[]): Promise<ResultsFile[]> {
  const unique = [...new Set(paths)];
  const sources: ResultsFile[] = [];
  for (const path of unique) {
    sources.push({ ...parseSource(await readJson(path), path), file: shortName(path, unique) });
  }
  return sources;
}
