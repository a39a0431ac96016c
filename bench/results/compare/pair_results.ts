import { InputError } from "../../../kernels/runtime/mod.ts";
import { applyFilters } from "../filters.ts";
import { partsOf } from "../ids.ts";
import type { Result, Results } from "../results.ts";

/** An old and a new run to compare. One is missing where only one file has that runtime. */
export interface Match {
  /** Present when a file holds several runtimes. */
  runtime?: string;
  before?: Results;
  after?: Results;
}

/** The old and the new result for the same work. One may be missing. */
export interface Pair {
  /** The id that they share; for two variants, without its last part. */
  id: string;
  /** Present when a file holds several runtimes. */
  runtime?: string;
  before?: Result;
  after?: Result;
}

/** The runtime of a run. Files from before there was a choice name none. */
export function runtimeOf({ device }: Results): string {
  return device.runtime ?? "deno";
}

/** The page saves all of a tab's runs in one file. Where they share an id, the later one counts. */
function merged(runs: readonly Results[]): Results | undefined {
  if (runs.length < 2) return runs[0];
  const names = new Set(runs.map(({ device }) => device.name));
  if (names.size > 1) {
    throw new InputError(
      `one file has runs of ${[...names].join(" and ")} on ${runtimeOf(runs[0])}`,
    );
  }
  const latest = new Map(runs.map((run) => [run.command, run]));
  const byId = new Map(runs.flatMap(({ results }) => results).map((it) => [it.id, it]));
  const interrupted = latest.values().some((run) => run.interrupted) || undefined;
  return { ...runs.at(-1)!, interrupted, results: [...byId.values()] };
}

/** Two files of one runtime each match whatever they ran on. Otherwise runs match by runtime. */
export function matchRuns(olds: readonly Results[], news: readonly Results[]): Match[] {
  const [before, after] = [olds, news].map((runs) => Map.groupBy(runs, runtimeOf));
  if (before.size === 1 && after.size === 1) return [{ before: merged(olds), after: merged(news) }];
  return Array.from(new Set([...after.keys(), ...before.keys()]), (runtime) => ({
    runtime,
    before: merged(before.get(runtime) ?? []),
    after: merged(after.get(runtime) ?? []),
  }));
}

function keyed(run: Results | undefined, side: string, variant?: string): Map<string, Result> {
  if (!run || variant === undefined) return new Map(run?.results.map((it) => [it.id, it]));
  const byVariant = Map.groupBy(run.results, ({ id }) => partsOf(id).variant);
  const chosen = byVariant.get(variant);
  if (chosen) return new Map(chosen.map((result) => [partsOf(result.id).caseId, result]));
  const offered = [...byVariant.keys()].slice(0, 12).join(", ") || "no results";
  throw new InputError(`the ${side} file has no variant "${variant}"; it has ${offered}`);
}

/** The pairs in which either result's id contains any of the filters. */
function filterPairs(pairs: readonly Pair[], filters: readonly string[]): Pair[] {
  const sides = pairs.flatMap((pair) => {
    const ids = new Set([pair.before, pair.after].flatMap((side) => side?.id ?? []));
    return Array.from(ids, (id) => ({ id, pair }));
  });
  return [...new Set(applyFilters(sides, filters).map(({ pair }) => pair))];
}

/** Pairs equal ids; or with `variants`, the old run's first with the new run's second. */
export function pairResults(
  matches: readonly Match[],
  filters: readonly string[],
  variants?: readonly [string, string],
): Pair[] {
  const pairs = matches.flatMap(({ runtime, before, after }) => {
    const olds = keyed(before, "first", variants?.[0]);
    const news = keyed(after, "second", variants?.[1]);
    return [...new Set([...news.keys(), ...olds.keys()])]
      .map((id) => ({ id, ...runtime && { runtime }, before: olds.get(id), after: news.get(id) }));
  });
  if (variants && !pairs.some(({ before, after }) => before && after)) {
    throw new InputError(`no case has both ${variants.join(" and ")}; time the same cases in each`);
  }
  return filterPairs(pairs, filters);
}
