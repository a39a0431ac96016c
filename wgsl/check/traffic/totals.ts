// Sums over the sites of counted dispatches.

import type { SharedVariable, Site } from "../../run/compile/program.ts";
import type { CountedDispatch, CountedSite } from "./counter.ts";
import { OPERATIONS_PER_CYCLE, Tally } from "./counts.ts";

/** An access in the source, over all the dispatches that have that source. */
export interface MergedAccess extends CountedSite {
  variable: SharedVariable;
  /** The first of those dispatches. */
  dispatch: CountedDispatch;
}

export function sumOf<T>(items: readonly T[], value: (item: T) => number): number {
  return items.reduce((sum, item) => sum + value(item), 0);
}

/** The instructions that one request at a site stands for. */
export function operationsOf({ stretch, access, exchange }: Site): number {
  return stretch?.operations ?? (access || exchange ? 1 : 0);
}

/** About the cycles that a core spends on a site. It serves to rank sites, and predicts no time. */
export function costOf({ site, tally }: CountedSite): number {
  return site.stretch
    ? site.stretch.operations * tally.requests / OPERATIONS_PER_CYCLE
    : tally.transactions;
}

/** A function is compiled once for each variable that it is given, and a shader may run twice. */
export function mergeAccesses(dispatches: readonly CountedDispatch[]): MergedAccess[] {
  return Array.from(Map.groupBy(dispatches, ({ code }) => code).values()).flatMap((alike) => {
    const accesses = Map.groupBy(
      alike.flatMap(({ sites }) => sites.filter(({ variable }) => variable)),
      ({ site, variable }) => `${site.line}:${site.column} ${site.access} ${variable!.name}`,
    );
    return Array.from(accesses.values(), (all): MergedAccess => ({
      ...all.reduce((most, it) => (it.worst?.excess ?? 0) > (most.worst?.excess ?? 0) ? it : most),
      variable: all[0].variable!,
      tally: all.reduce((sum, { tally }) => sum.add(tally), new Tally()),
      dispatch: alike[0],
    })).sort(({ site: a }, { site: b }) => a.line - b.line || a.column - b.column);
  });
}
