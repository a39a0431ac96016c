import { isKnownFault } from "../../bench/probes/mod.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { formatTime } from "../../bench/results/units.ts";
import { behaviourTable, countsLine, deviceLine } from "./results_table.ts";
import { type Table, tableOf } from "./table.ts";
import { renderParts } from "./text_table.ts";

/** One row for each check. A group is named on its first row. */
export function checksTable({ results }: Results, verbose = false): Table {
  const rows = results.map((result, index) => {
    const { id, group, check, route, status, reason, lanes, elapsedNs = 0 } = result;
    return {
      group: group !== results[index - 1]?.group && group,
      check,
      result: { text: status.toUpperCase(), status },
      route: route !== "bypassed" && route,
      ...verbose && { lanes: lanes?.toString(), time: formatTime(elapsedNs), id },
      notes: status === "bypassed"
        ? reason
        : isKnownFault(result) && "a known fault of the compiler",
    };
  });
  return tableOf(rows, ["group", "check", "result", "route", "id", "notes"]);
}

function failureOf({ id, reason = "", findings = [] }: Result): string {
  const lines = reason.split(/; |\n/).filter((line) => line.trim());
  return [`FAIL ${id}`, ...lines, ...findings.map(({ message }) => message)].join("\n  ");
}

function timesLine({ results }: Results): string {
  const time = ({ elapsedNs = 0 }: Result): number => elapsedNs;
  const [slowest] = results.toSorted((left, right) => time(right) - time(left));
  const lanes = results.reduce((sum, { lanes = 0 }) => sum + lanes, 0);
  const totalNs = results.reduce((sum, result) => sum + time(result), 0);
  const longest = slowest?.lanes
    ? `; the slowest, ${slowest.id}, took ${formatTime(time(slowest))}`
    : "";
  return `${lanes} lanes judged in ${formatTime(totalNs)}${longest}`;
}

/** The self-test for a terminal: configuration, checks, failures, behaviour, counts and times. */
export function selftestReport(run: Results, verbose = false): string {
  const { batchSize, blockSize, iterations, mfmaMode } = run.settings!;
  const failed = run.results.filter(({ status }) => status === "fail");
  const isExcused = failed.length > 0 && failed.every(isKnownFault);
  const excuse = "Every failure is a known fault of the compiler: status 0, or 1 with --strict.\n";
  return renderParts([
    `${deviceLine(run)}\nbatch size ${batchSize}, block size ${blockSize}, ` +
    `iterations ${iterations}, MFMA mode ${mfmaMode}, seed ${run.seed}`,
    checksTable(run, verbose),
    behaviourTable(run),
    ...failed.map(failureOf),
    failed.length > 0 ? "kgauge selftest --shader ID prints a check's WGSL." : "",
    `${countsLine(run)}\n${isExcused ? excuse : ""}${timesLine(run)}`,
  ]);
}
