import { MOST_TRACED } from "../../wgsl/run/dispatch_run.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { describeRatios } from "../../bench/try/ratios.ts";
import type { OwnView } from "../output/emit_results.ts";
import { heatmaps } from "../output/heatmap.ts";
import { resultsTable } from "../output/results_table.ts";
import { columnsOf, type Table } from "../output/table.ts";
import type { TryFlags } from "./flags.ts";

/** What one invocation computed, in the first case that failed, or else the first that has it. */
function traceTables(results: readonly Result[], { print }: TryFlags): Table[] {
  const traced = results.filter(({ trace }) => trace);
  const shown = traced.find(({ status }) => status === "fail") ?? traced[0];
  if (!print || !shown) return [];
  const rows: string[][] = [];
  for (const { file, line, source, target, value } of shown.trace!) {
    const [at, step] = [`${file}:${line}`, `${target} = ${value}`];
    // A line that runs again starts a row of its own.
    if (rows.at(-1)?.[0] === at && !rows.at(-1)![2].includes(`${target} = `)) {
      rows.at(-1)![2] += `, ${step}`;
    } else rows.push([at, source.trim().replace(/(?<=^.{47})..+/, "…"), step]);
  }
  const cut = shown.trace!.length < MOST_TRACED ? "" : `; its first ${MOST_TRACED} values`;
  return [{
    title: `Invocation ${print.invocation} of workgroup ${print.workgroup}`,
    note: shown.id + cut,
    columns: columnsOf(["at", "source", "values"]),
    rows,
  }];
}

/** The results, any trace, how the shaders compare, and each sweep's heatmap. */
export function summaryOf(run: Results, flags: TryFlags): OwnView {
  const { results } = run;
  return [
    resultsTable(run, flags),
    ...traceTables(results, flags),
    ...describeRatios(results),
    ...heatmaps(results),
  ];
}

/** A line for a `--print` that found nothing. */
export function warningsOf(results: readonly Result[], { print }: TryFlags): string[] {
  if (!print || results.some(({ trace }) => trace)) return [];
  return ["warning: --print found no such invocation in a launch that was sanitized"];
}
