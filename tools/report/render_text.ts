import { callerText, findingLine } from "../output/findings.ts";
import { joined } from "../output/table.ts";
import { escapeMarkdown, renderParts } from "../output/text_table.ts";
import type { Report } from "./model.ts";
import { byCause, type ProblemGroup, problemsOf } from "./problems.ts";
import { DOUBT_KEY } from "./tables/cells.ts";
import { kernelsTables } from "./tables/kernels.ts";
import { matrixTables } from "./tables/matrix.ts";
import { PEAKS_AND_ROOFS, peakTables, selfTestTables } from "./tables/probes.ts";
import { denoBenchTables, runsTable, sweepTables, trafficTables } from "./tables/runs.ts";
import { variantTables } from "./tables/variants.ts";

function problemsText({ title, about, problems }: ProblemGroup, markdown: boolean): string {
  const plain = markdown ? escapeMarkdown : String;
  const items = problems.map(({ ids, origin, reason = "", findings }) => {
    const details = findings.flatMap((it) => [findingLine(it), it.source?.trim(), callerText(it)]);
    return [`${ids.join(", ")} on ${origin}`, ...reason.split("\n"), ...details]
      .flatMap((line) => line?.trim() ? plain(line) : []).join("\n  - ");
  });
  const heading = plain(joined(title, about));
  return [markdown ? `### ${heading}\n` : heading, ...items].join("\n- ");
}

/** The report's tables, for a terminal or as Markdown. */
export function reportText(report: Report, markdown = false): string {
  const { runs, platforms, denoBenches } = report;
  const { peaks = [], selftest = [] } = Object.groupBy(runs, ({ kind }) => kind);
  const times = [
    ...matrixTables(report),
    ...kernelsTables(report),
    ...platforms.flatMap(variantTables),
    ...runs.flatMap(sweepTables),
    ...peaks.flatMap(peakTables),
  ];
  const tables = [
    runsTable(report),
    ...times,
    ...runs.flatMap(trafficTables),
    ...selftest.flatMap(selfTestTables),
    ...denoBenches.flatMap(denoBenchTables),
  ].map(({ title, note, ...table }) => ({ ...table, title: joined(title, note) }));
  const keys = [
    times.length > 0 ? `▸ marks a lead beyond the noise. ${DOUBT_KEY}` : "",
    peaks.length > 0 ? PEAKS_AND_ROOFS : "",
  ];
  const problems = byCause(problemsOf(report)).map((group) => problemsText(group, markdown));
  return [renderParts([...tables, ...keys], markdown), ...problems].join("\n\n");
}
