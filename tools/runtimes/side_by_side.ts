import type { Result, Results } from "../../bench/results/results.ts";
import { formatTime } from "../../bench/results/units.ts";
import { withWarning } from "../output/findings.ts";
import { statusCell, type View } from "../output/results_table.ts";
import type { Cell, Table } from "../output/table.ts";
import { countsLine, deviceLine } from "../output/text_around.ts";

/** What came of one runtime in an `--on` list: a run, or what stopped it. */
export interface RuntimeColumn {
  runtime: string;
  run?: Results;
  error?: Error;
}

const ERROR: Cell = { text: "error", style: "red" };

function timeOf(result: Result | undefined, { timing = "median" }: View): number | undefined {
  return timing === "median" ? result?.medianNs : result?.minNs;
}

/** A verified time, or else the status. */
function cellOf(result: Result | undefined, view: View): Cell {
  if (!result) return "";
  const time = timeOf(result, view);
  if (time === undefined || result.status === "fail") {
    return withWarning(statusCell(result.status), result);
  }
  const doubts = [
    result.status === "unchecked" && "unchecked",
    result.noisy && "noisy",
    result.timer === "host" && "host-timed",
  ].filter(Boolean);
  const text = formatTime(time) + (doubts.length > 0 ? ` (${doubts.join(", ")})` : "");
  return withWarning({ ...statusCell(result.status), text }, result);
}

function resultRows(columns: readonly RuntimeColumn[], view: View): Cell[][] {
  const byId = columns.map(({ run }) => new Map(run?.results.map((it) => [it.id, it])));
  return Array.from(new Set(byId.flatMap((results) => [...results.keys()])), (id) => [
    id,
    ...columns.map(({ run }, index) => run ? cellOf(byId[index].get(id), view) : ERROR),
  ]);
}

/** What the self-test saw each runtime do, where WGSL allows a choice and they differ. */
function behaviourRows(columns: readonly RuntimeColumn[]): Cell[][] {
  const seen = columns.map(({ run }) =>
    new Map(
      run?.behaviour?.filter(({ value }) => !value.startsWith("not observed"))
        .map(({ name, value }) => [name, value]),
    )
  );
  return [...new Set(seen.flatMap((values) => [...values.keys()]))]
    .filter((name) => new Set(seen.flatMap((values) => values.get(name) ?? [])).size > 1)
    .map((name) => [name, ...seen.map((values) => values.get(name) ?? "")]);
}

function summaryOf({ runtime, run, error }: RuntimeColumn): string {
  if (!run) return `${runtime}: ${error?.message?.split("\n")[0] ?? "it did not run"}`;
  const name = [runtime, run.device.runtimeVersion].filter(Boolean).join(" ");
  return `${name}: ${deviceLine(run)}; ${countsLine(run)}`;
}

/** A line for each reason, naming the runtimes that share it. */
function reasonsOf(columns: readonly RuntimeColumn[], { verbose }: View): string[] {
  const remarks = columns.flatMap(({ runtime, run }) =>
    (run?.results ?? [])
      .filter(({ status, reason }) => reason && (verbose || status !== "bypassed"))
      .map(({ id, reason }) => ({ runtime, text: `${id}: ${reason}` }))
  );
  return Array.from(
    Map.groupBy(remarks, ({ text }) => text),
    ([text, shared]) => `on ${[...new Set(shared.map((it) => it.runtime))].join(", ")}, ${text}`,
  );
}

/** A row for each id and a column for each runtime, with lines to print under that. */
export function sideBySide(
  columns: readonly RuntimeColumn[],
  view: View = {},
): { table: Table; notes: string[] } {
  return {
    table: {
      columns: [{ title: "id" }, ...columns.map(({ runtime }) => ({ title: runtime }))],
      rows: [...resultRows(columns, view), ...behaviourRows(columns)],
    },
    notes: [...reasonsOf(columns, view), ...columns.map(summaryOf)],
  };
}
