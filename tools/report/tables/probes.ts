import type { Result, Results } from "../../../bench/harness/results.ts";
import { countsLine } from "../../output/emit_results.ts";
import { formatBytes, formatNumber } from "../../output/units.ts";
import { partsOf } from "../../results/result_fields.ts";
import { type Block, columnsOf, type Figure, joined, timeFigure } from "./block.ts";

/** A self-test's result, with titles taken from its id if it has none. */
export function checkOf(result: Result): { group: string; check: string; route: string } {
  const { operation, name, variant } = partsOf(result.id);
  const { group = operation, check = name || result.id, route = variant } = result;
  return { group, check, route };
}

/** A row for each of a self-test's checks. */
export function checksBlock(run: Results, origin: string): Block {
  return {
    title: "Checks",
    note: joined(countsLine(run), origin),
    columns: columnsOf(["group", "check", "route", "status", "reason"]),
    rows: run.results.map((result) => {
      const { group, check, route } = checkOf(result);
      const { status, reason = "" } = result;
      return [group, check, route, { text: status, status }, reason];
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

function probeBlock(title: string, results: readonly Result[], origin: string): Block {
  const figure = (result: Result): Figure => {
    const rate = rateOf(result);
    if (!rate) return timeFigure(result);
    const alike = results.map(rateOf).filter((it) => it?.unit === rate.unit).map((it) => it!.value);
    const bar = alike.length > 1 ? rate.value / Math.max(...alike) || 0 : undefined;
    return { text: `${formatNumber(rate.value)} ${rate.unit}`, bar };
  };
  const label = ({ id, workingSetBytes }: Result): string => {
    const { dtype, name, variant } = partsOf(id);
    return joined(dtype, workingSetBytes ? formatBytes(workingSetBytes) : name, variant);
  };
  return {
    title,
    note: origin,
    columns: columnsOf(["probe"], ["rate"]),
    rows: results.map((result) => [label(result), figure(result)]),
  };
}

/** The rates of `peaks`, a block for each probe. */
export function peakBlocks(results: readonly Result[], origin: string): Block[] {
  return Array.from(
    Map.groupBy(results, ({ id }) => partsOf(id).operation),
    ([probe, members]) => probeBlock(probe, members, origin),
  );
}
