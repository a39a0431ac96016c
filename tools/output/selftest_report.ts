import { isKnownFault } from "../../bench/probes/mod.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { countsLine, deviceLine } from "./text_around.ts";
import { behaviourTable, statusCell } from "./results_table.ts";
import type { Cell, Table } from "./table.ts";
import { toText } from "./text_table.ts";
import { formatTime } from "../../bench/results/units.ts";

function verdict({ status }: Result): Cell {
  return { ...statusCell(status), text: status.toUpperCase() };
}

/** One row for each check. A group is named on its first row. */
export function checksTable({ results }: Results, verbose = false): Table {
  const details = [{ title: "lanes", numeric: true }, { title: "time", numeric: true }, {
    title: "id",
  }];
  return {
    columns: [
      ...["group", "check", "result", "route"].map((title) => ({ title })),
      ...verbose ? details : [],
      { title: "notes" },
    ],
    rows: results.map((result, index) => {
      const { id, group = "", check = "", route = "", status, reason = "", lanes } = result;
      return [
        group === results[index - 1]?.group ? "" : group,
        check,
        verdict(result),
        route === "bypassed" ? "" : route,
        ...verbose ? [String(lanes ?? ""), formatTime(result.elapsedNs ?? 0), id] : [],
        status === "bypassed"
          ? reason
          : isKnownFault(result)
          ? "a known fault of the compiler"
          : "",
      ];
    }),
  };
}

function failureOf({ id, reason = "", findings = [] }: Result): string {
  const lines = reason.split(/; |\n/).filter((line) => line.trim());
  return [
    `FAIL ${id}`,
    ...[...lines, ...findings.map(({ message }) => message)].map((line) => `  ${line}`),
  ].join("\n");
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

function knownFaultsLine({ results }: Results): string[] {
  const failed = results.filter(({ status }) => status === "fail");
  if (failed.length === 0 || !failed.every(isKnownFault)) return [];
  return ["Every failure is a known fault of the compiler: status 0, or 1 with --strict."];
}

/** The self-test for a terminal: configuration, checks, failures, behaviour, counts and times. */
export function selftestReport(run: Results, verbose = false): string {
  const { batchSize, blockSize, iterations, mfmaMode } = run.settings!;
  const failures = run.results.filter(({ status }) => status === "fail").map(failureOf);
  return [
    `${deviceLine(run)}\nbatch size ${batchSize}, block size ${blockSize}, ` +
    `iterations ${iterations}, MFMA mode ${mfmaMode}, seed ${run.seed}`,
    toText(checksTable(run, verbose)),
    toText(behaviourTable(run)),
    ...failures,
    ...failures.length > 0 ? ["kgauge selftest --shader ID prints a check's WGSL."] : [],
    [countsLine(run), ...knownFaultsLine(run), timesLine(run)].join("\n"),
  ].join("\n\n");
}
