import type { Result, Results } from "../../../bench/results/results.ts";
import { formatBytes, formatNumber } from "../../../bench/results/units.ts";
import { partsOf } from "../../../bench/results/ids.ts";
import { fastestResult } from "../../../bench/results/rates.ts";
import {
  columnsOf,
  countsByCause,
  doubtMark,
  joined,
  spreadOf,
  statusFigure,
  timeFigure,
} from "./block.ts";
import { withWarning } from "../../output/findings.ts";
import type { Block, Figure } from "../../output/table.ts";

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

export function checksBlock(run: Results, origin: string): Block {
  return {
    title: "Checks",
    note: joined(countsByCause(run), origin),
    columns: columnsOf(["group", "check", "route", "status", "reason"]),
    rows: run.results.map((result) => {
      const { group, check, route } = checkOf(result);
      return [group, check, route, statusFigure(result), result.reason ?? ""];
    }),
  };
}

/** What a self-test saw the device do where WGSL leaves it a choice. */
export function behaviourBlock({ behaviour = [] }: Results, origin: string): Block {
  return {
    title: "Behaviour",
    note: origin,
    columns: columnsOf(["question", "on this device"]),
    rows: behaviour.map(({ name, value }) => [name, value]),
  };
}

/** A probe's rate, if it was verified. */
export function rateOf({ status, rate }: Result): Result["rate"] {
  return status === "pass" ? rate : undefined;
}

/** A probe's verified rate with its spread. */
export function rateFigure(result: Result): Figure | undefined {
  const rate = rateOf(result);
  const text = rate &&
    `${doubtMark(result)}${formatNumber(rate.value)} ${rate.unit} ${spreadOf(result)}`.trim();
  return text ? withWarning({ text }, result) : undefined;
}

/** Each probe's fastest verified variant; or its first, if none was timed. */
export function bestOfEachProbe(results: readonly Result[]): Result[] {
  return Array.from(
    Map.groupBy(results, ({ id }) => partsOf(id).caseId).values(),
    (variants) => fastestResult(variants) ?? variants[0],
  );
}

function titleOf(result: Result): string {
  const unit = rateOf(result)?.unit;
  if (unit === undefined) return "Not measured";
  return result.workingSetBytes ? "Bandwidth by working set" : TITLES.get(unit) ?? unit;
}

/** A probe's name, with whatever tells it from the others of its operation and dtype. */
function probeName({ id, workingSetBytes }: Result, all: readonly Result[]): string {
  if (workingSetBytes) return formatBytes(workingSetBytes);
  const { operation, dtype, name } = partsOf(id);
  const alike = all.map((it) => partsOf(it.id))
    .filter((it) => it.operation === operation && it.dtype === dtype);
  const own = name.split(",").filter((part) =>
    alike.some((it) => !it.name.split(",").includes(part))
  );
  return [operation, dtype, own.join(",")].filter(Boolean).join(" ");
}

function probeBlock(title: string, results: readonly Result[], origin: string): Block {
  const most = results.reduce((most, result) => Math.max(most, rateOf(result)?.value ?? 0), 0);
  const rows = results.map((result): (string | Figure)[] => {
    const probe = probeName(result, results);
    const rate = rateOf(result);
    if (!rate) return [probe, timeFigure(result)];
    const bar = results.length > 1 && most > 0 ? rate.value / most : undefined;
    return [probe, { ...rateFigure(result)!, bar, hint: result.id }];
  });
  return { title, note: origin, columns: columnsOf(["probe"], ["peak"]), rows };
}

/** The ceilings that `peaks` measured, a block for each kind. */
export function peakBlocks(results: readonly Result[], origin: string): Block[] {
  return Array.from(
    Map.groupBy(bestOfEachProbe(results), titleOf),
    ([title, members]) => probeBlock(title, members, origin),
  );
}

/** Why these figures are not the roofs that stand elsewhere in a report. */
export const PEAKS_AND_ROOFS = "A peak is the best of several kernels that do one thing. A roof " +
  "is one copy or multiply-add, timed at the start of each run so that shares compare like with " +
  "like. The two can differ.";
