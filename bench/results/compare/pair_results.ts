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

/** Two single runs match whatever they ran on. The runs of a list match by runtime. */
export function matchRuns(olds: readonly Results[], news: readonly Results[]): Match[] {
  if (olds.length === 1 && news.length === 1) return [{ before: olds[0], after: news[0] }];
  return Array.from(new Set([...news, ...olds].map(runtimeOf)), (runtime) => {
    const [before, after] = [olds, news].map((runs) => {
      const found = runs.filter((run) => runtimeOf(run) === runtime);
      if (found.length <= 1) return found[0];
      throw new InputError(`one file has ${found.length} runs on ${runtime}`);
    });
    return { runtime, before, after };
  });
}

function keyed(run: Results | undefined, side: string, variant?: string): Map<string, Result> {
  if (!run || variant === undefined) return new Map(run?.results.map((it) => [it.id, it]));
  const byVariant = Map.groupBy(run.results, ({ id }) => partsOf(id).variant);
  const chosen = byVariant.get(variant);
  if (chosen) return new Map(chosen.map((result) => [partsOf(result.id).caseId, result]));
  const offered = [...byVariant.keys()].slice(0, 12).join(", ") || "no results";
  throw new InputError(
    `the ${side} file has no variant "${variant}"; it has ${offered}`,
  );
}

/** Pairs equal ids; or with `variants`, the old run's first with the new run's second. */
export function pairResults(
  { runtime, before, after }: Match,
  variants?: readonly [string, string],
): Pair[] {
  const olds = keyed(before, "first", variants?.[0]);
  const news = keyed(after, "second", variants?.[1]);
  return [...new Set([...news.keys(), ...olds.keys()])]
    .map((id) => ({ id, ...runtime && { runtime }, before: olds.get(id), after: news.get(id) }));
}

/** The pairs in which either result's id contains any of the filters. */
export function filterPairs(pairs: readonly Pair[], filters: readonly string[]): Pair[] {
  const sides = pairs.flatMap((pair) => {
    const ids = new Set([pair.before, pair.after].flatMap((side) => side?.id ?? []));
    return Array.from(ids, (id) => ({ id, pair }));
  });
  return [...new Set(applyFilters(sides, filters).map(({ pair }) => pair))];
}
