// The check behind `explain`. A `Counter` watches each dispatch, and this file sums up what they saw.

import type { AccessKind, Site } from "../../run/compile/program.ts";
import type { DispatchRun } from "../../run/dispatch_run.ts";
import type { LaneOrder } from "../../run/subgroups.ts";
import type { Check, SanitizerFinding } from "../check.ts";
import { Counter } from "./counter.ts";
import {
  type AccessCounts,
  BANK_COUNTS,
  costOf,
  type CountedDispatch,
  type CountedSite,
  DEFAULT_MODEL,
  type KernelCounts,
  type MergedAccess,
  SECTOR_BYTES,
  sumOf,
  Tally,
} from "./counts.ts";
import { notesOn } from "./notes.ts";

/** What counting gives. It is empty if some dispatch had no workgroup that could be counted. */
export interface TrafficReport {
  /** In the order of the source. `dispatch` is the index of the first that has that source. */
  accesses?: (AccessCounts & { dispatch: number })[];
  counts?: KernelCounts;
  /** The costliest first. */
  notes?: SanitizerFinding[];
}

const ACCESSES: Readonly<Record<AccessKind, AccessCounts["access"]>> = {
  ...{ read: "load", write: "store" },
  ...{ "atomic load": "atomic", "atomic store": "atomic", update: "atomic" },
};

/** A function is compiled once for each variable that it is given, and a shader may run twice. */
function mergeAccesses(dispatches: readonly CountedDispatch[]): MergedAccess[] {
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

/** The instructions that one request at a site stands for. */
function operationsOf({ stretch, access, exchange }: Site): number {
  return stretch?.operations ?? (access || exchange ? 1 : 0);
}

function matrixFlopsOf({ site: { matrices }, tally }: CountedSite): number {
  const [result, left] = matrices?.shapes ?? [];
  return left ? 2 * result.rows * result.columns * left.columns * tally.requests : 0;
}

/** The floating-point operations of one lane, leaving out subgroup matrices. */
function flopsOf({ stretch, exchange, text }: Site): number {
  const combinesFloats = exchange?.leaf[0] === "f" && /Add|Mul|Min|Max/.test(text);
  return combinesFloats ? exchange.width : stretch?.flops ?? 0;
}

function countsOf(dispatches: readonly CountedDispatch[]): KernelCounts {
  const sum = (value: (site: CountedSite, lanes: number) => number): number =>
    sumOf(dispatches, ({ sites, model }) => sumOf(sites, (it) => value(it, model.lanes)));
  const total = (value: (site: CountedSite) => number): number => Math.round(sum(value));
  const main = dispatches.reduce((most, it) =>
    sumOf(it.sites, costOf) > sumOf(most.sites, costOf) ? it : most
  );
  const instructions = total(({ site, tally }) => operationsOf(site) * tally.requests);
  const active = sum(({ site, tally }, lanes) => operationsOf(site) * tally.lanes / lanes);
  const barriers = sumOf(main.sites, ({ site, tally }) => site.orders ? tally.requests : 0);
  return {
    model: main.model,
    workgroups: sumOf(dispatches, ({ workgroups }) => workgroups),
    of: sumOf(dispatches, ({ of }) => of),
    requestedBytes: SECTOR_BYTES *
      total(({ variable, tally }) => variable?.space === "storage" ? tally.transactions : 0),
    neededBytes: Math.round(sumOf(dispatches, ({ neededBytes }) => neededBytes)),
    flops: total((it) => flopsOf(it.site) * it.tally.lanes + matrixFlopsOf(it)),
    matrixFlops: total(matrixFlopsOf),
    instructions,
    activeShare: instructions > 0 ? Math.min(active / instructions, 1) : 1,
    barriers: barriers / (main.of || 1),
    workgroupBytes: main.workgroupBytes,
    grid: { workgroups: main.of, invocations: main.of * main.workgroupSize },
  };
}

/** Counts what a GPU's profiler would. One serves one call of the sanitizer. */
export class Traffic implements Check {
  readonly needs = { logs: true };
  readonly #banks: number;
  /** For each dispatch, the counter of its latest run. */
  readonly #counters: Counter[] = [];

  constructor(
    { banks = DEFAULT_MODEL.banks, laneOrder }: { banks?: number; laneOrder?: LaneOrder },
  ) {
    if (!BANK_COUNTS.includes(banks)) {
      throw new RangeError(`the number of banks is one of ${BANK_COUNTS.join(", ")}, not ${banks}`);
    }
    if (laneOrder === "shuffled") {
      throw new RangeError("explain needs each subgroup to hold neighbouring invocations");
    }
    this.#banks = banks;
  }

  watch(dispatch: DispatchRun): Counter {
    return this.#counters[dispatch.index] = new Counter(dispatch, this.#banks);
  }

  report(): TrafficReport {
    const dispatches = this.#counters.flatMap((counter) => counter.counted() ?? []);
    if (dispatches.length === 0 || dispatches.length < this.#counters.length) return {};
    const merged = mergeAccesses(dispatches);
    return {
      accesses: merged.map(({ site, variable, tally, dispatch }) => ({
        line: site.line,
        column: site.column,
        variable: variable.name,
        space: variable.space as AccessCounts["space"],
        access: ACCESSES[site.access!],
        requests: Math.round(tally.requests),
        transactions: Math.round(tally.transactions),
        ideal: Math.round(tally.ideal),
        dispatch: dispatch.index,
      })),
      counts: countsOf(dispatches),
      notes: notesOn(dispatches, merged),
    };
  }
}
