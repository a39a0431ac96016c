// The runs of an `--on` list, with a column for each runtime.

import type { Result } from "../../bench/results/results.ts";
import { formatTime } from "../../bench/results/units.ts";
import type { Attempt } from "../session.ts";
import { explanationParts } from "./explanation.ts";
import { renderFindings, withWarning } from "./findings.ts";
import { countsLine, deviceLine, statusCell, type View } from "./results_table.ts";
import { type Cell, columnsOf } from "./table.ts";
import { renderParts } from "./text_table.ts";

const ERROR: Cell = { text: "error", status: "fail" };

/** A time with its doubts, or else the status. */
function cellOf(result: Result | undefined, { timing = "median" }: View): Cell {
  if (!result) return "";
  const { status, noisy, timer } = result;
  const time = timing === "median" ? result.medianNs : result.minNs;
  if (time === undefined || status === "fail") return statusCell(result);
  const doubts = [
    status === "unchecked" && status,
    noisy && "noisy",
    timer === "host" && "host-timed",
  ]
    .filter(Boolean).join(", ");
  return withWarning({ text: formatTime(time) + (doubts && ` (${doubts})`), status }, result);
}

function resultRows(columns: readonly Attempt[], view: View): Cell[][] {
  const byId = columns.map(({ run }) => new Map(run?.results.map((it) => [it.id, it])));
  return Array.from(new Set(byId.flatMap((results) => [...results.keys()])), (id) => [
    id,
    ...columns.map(({ run }, index) => run ? cellOf(byId[index].get(id), view) : ERROR),
  ]);
}

/** What the self-test saw each runtime do, where WGSL allows a choice and they differ. */
function behaviourRows(columns: readonly Attempt[]): Cell[][] {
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

function summaryOf({ runtime, run, error }: Attempt): string {
  if (!run) return `${runtime}: ${error?.message?.split("\n")[0] ?? "it did not run"}`;
  const name = [runtime, run.device.runtimeVersion].filter(Boolean).join(" ");
  return `${name}: ${deviceLine(run)}; ${countsLine(run)}`;
}

/** A line for each reason, naming the runtimes that share it. */
function reasonsOf(columns: readonly Attempt[], { verbose }: View): string[] {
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

/** All that an `--on` list prints, for a terminal or as Markdown. */
export function renderSideBySide(columns: readonly Attempt[], view: View): string {
  const { markdown } = view;
  const rows = [...resultRows(columns, view), ...behaviourRows(columns)];
  const table = { columns: columnsOf(["id", ...columns.map(({ runtime }) => runtime)]), rows };
  const notes = [...reasonsOf(columns, view), ...columns.map(summaryOf)];
  const runs = columns.flatMap(({ run }) => run ?? []);
  return [
    renderParts([table], markdown),
    notes.map((note) => renderParts([note], markdown)).join(markdown ? "\n\n" : "\n"),
    renderParts(runs.flatMap((run) => explanationParts(run, true)), markdown),
    ...renderFindings(runs.flatMap(({ results }) => results), markdown),
  ].filter(Boolean).join("\n\n");
}
