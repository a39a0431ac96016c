// The tables of `selftest` and `peaks`.

import { partsOf } from "../../../bench/results/ids.ts";
import type { Result } from "../../../bench/results/results.ts";
import { formatBytes } from "../../../bench/results/units.ts";
import { behaviourTable } from "../../output/results_table.ts";
import { joined, type Table, tableOf } from "../../output/table.ts";
import { entriesOf, type Entry, fastest, originOf, type Run } from "../model.ts";
import { countsByCause, rateFigure, rateOf, statusFigure } from "./cells.ts";

const TITLES = new Map([
  ["GB/s", "Bandwidth"],
  ["GFLOP/s", "Floating point"],
  ["GOP/s", "Integers, shuffles and atomics"],
  ["µs", "Overhead"],
]);

/** A self-test's result, with titles taken from its id if it has none. */
export function checkOf(result: Result): { group: string; check: string; route: string } {
  const { operation, name, variant } = partsOf(result.id);
  const { group = operation, check = name || result.id, route = variant } = result;
  return { group, check, route };
}

export function selfTestTables(run: Run): [checks: Table, behaviour: Table] {
  const rows = run.saved.results.map((result) => (
    { ...checkOf(result), status: statusFigure(result), reason: result.reason }
  ));
  const checks = tableOf(rows, ["group", "check", "route", "status", "reason"]);
  return [
    { ...checks, title: "Checks", note: joined(countsByCause(run.saved), originOf(run)) },
    { ...behaviourTable(run.saved), title: "Behaviour", note: originOf(run) },
  ];
}

/** Each probe's fastest verified variant; or its first, if none was timed. */
export function bestOfEachProbe(run: Run): Entry[] {
  const probes = Map.groupBy(entriesOf(run), ({ caseId }) => caseId);
  return Array.from(probes.values(), (variants) => fastest(variants) ?? variants[0]);
}

function titleOf({ result }: Entry): string {
  const unit = rateOf(result)?.unit;
  if (unit === undefined) return "Not measured";
  return result.workingSetBytes ? "Bandwidth by working set" : TITLES.get(unit) ?? unit;
}

/** A probe's name, with whatever tells it from the others of its operation and dtype. */
function probeName({ operation, dtype, name, result }: Entry, all: readonly Entry[]): string {
  if (result.workingSetBytes) return formatBytes(result.workingSetBytes);
  const alike = all.filter((it) => it.operation === operation && it.dtype === dtype);
  const own = name.split(",").filter((part) =>
    alike.some((it) => !it.name.split(",").includes(part))
  );
  return [operation, dtype, own.join(",")].filter(Boolean).join(" ");
}

/** The ceilings that `peaks` measured, in a table for each kind. */
export function peakTables(run: Run): Table[] {
  return Array.from(Map.groupBy(bestOfEachProbe(run), titleOf), ([title, probes]) => {
    const values = probes.map(({ result }) => rateOf(result)?.value ?? 0);
    const most = values.reduce((most, value) => Math.max(most, value));
    const rows = probes.map((probe, at) => {
      const share = probes.length > 1 && most > 0 ? values[at] / most : undefined;
      const peak = { hint: probe.result.id, ...rateFigure(probe.result), share };
      return { probe: probeName(probe, probes), peak };
    });
    return { title, note: originOf(run), ...tableOf(rows, ["probe"]) };
  });
}

/** Why these figures are not the roofs that stand elsewhere in a report. */
export const PEAKS_AND_ROOFS = "A peak is the best of several kernels that do one thing. A roof " +
  "is one copy or multiply-add, timed at the start of each run so that shares compare like with " +
  "like. The two can differ.";
