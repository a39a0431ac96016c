/**
 * Measures how often `compare` raises a false alarm, from saved runs of the same code:
 * `deno run -P tools/compare/false_alarms.ts RUN.json RUN.json…`
 *
 * @module
 */

import { InputError } from "../../kernels/runtime/mod.ts";
import { reportFailure } from "../exit_status.ts";
import { print } from "../output/terminal.ts";
import { formatPercent } from "../../bench/results/units.ts";
import { readRun } from "../read_results.ts";
import {
  compareRuns,
  DEFAULT_THRESHOLD,
  isRegression,
} from "../../bench/results/compare/compare_runs.ts";

async function falseAlarms(paths: readonly string[]): Promise<string[]> {
  const runs = await Promise.all(paths.map(readRun));
  const pairs = runs.flatMap((before) =>
    runs.filter((after) => after !== before)
      .map((after) => compareRuns(before, after, { threshold: DEFAULT_THRESHOLD }).rows)
  );
  // Untimed cases cannot be slower, and would only flatter the rate.
  const cases = pairs.flat().filter((row) => row.ratio !== undefined || isRegression(row));
  if (cases.length === 0) throw new InputError("give two or more saved runs of the same cases");
  const alarms = cases.filter(isRegression);
  const share = ({ length }: unknown[], of: unknown[]): string =>
    `${length} of ${of.length} (${formatPercent(length / of.length, 2)})`;
  return [
    `${runs.length} runs on ${[...new Set(runs.map(({ device }) => device.name))].join(", ")}`,
    `false alarms: ${share(alarms, cases)}`,
    `inconclusive: ${share(cases.filter(({ verdict }) => verdict === "inconclusive"), cases)}`,
    `ordered pairs with an alarm: ${share(pairs.filter((rows) => rows.some(isRegression)), pairs)}`,
    ...Array.from(Map.groupBy(alarms, ({ id }) => id), ([id, { length }]) => `  ${length} × ${id}`),
  ];
}

try {
  print((await falseAlarms(Deno.args)).join("\n"));
} catch (error) {
  Deno.exitCode = reportFailure(error);
}
