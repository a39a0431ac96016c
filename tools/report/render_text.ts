import { callerText, findingLine } from "../output/findings.ts";
import { type Block, type Cell, escapeMarkdown, toMarkdown } from "../output/table.ts";
import { toText } from "../output/text_table.ts";
import { originOf, type Report, runsOf } from "./model.ts";
import { byCause, problemsOf, type ReportedProblem } from "./problems.ts";
import { DOUBT_KEY, joined, withoutEmptyColumns } from "./tables/block.ts";
import { denoBenchBlocks } from "./tables/deno_bench.ts";
import { kernelsBlocks } from "./tables/kernels.ts";
import { matrixBlocks } from "./tables/matrix.ts";
import { behaviourBlock, checksBlock, peakBlocks, PEAKS_AND_ROOFS } from "./tables/probes.ts";
import { runsBlock } from "./tables/runs.ts";
import { sweepBlocks } from "./tables/sweeps.ts";
import { trafficBlocks } from "./tables/traffic.ts";
import { variantBlocks } from "./tables/variants.ts";

/** How one kind of text writes each thing. */
interface Writer {
  plain(text: string): string;
  heading(text: string): string;
  table(block: Block): string;
}

const TERMINAL: Writer = { plain: String, heading: String, table: toText };
const MARKDOWN: Writer = {
  plain: escapeMarkdown,
  heading: (text) => `### ${escapeMarkdown(text)}\n`,
  table: toMarkdown,
};

function marked(cell: Cell): Cell {
  if (typeof cell === "string") return cell;
  if (cell.best) return { text: `▸ ${cell.text}`, style: "green" };
  const style = cell.status === "fail" ? "red" : cell.isWarned ? "yellow" : undefined;
  return { text: cell.text, style };
}

function blockText(block: Block, writer: Writer): string {
  const rows = block.rows.map((row) => row.map(marked));
  const table = writer.table(withoutEmptyColumns({ ...block, rows }));
  const warnings = (block.warnings ?? []).map((it) => `\n\n${writer.plain(`Warning: ${it}.`)}`);
  return `${writer.heading(joined(block.title, block.note))}\n${table}${warnings.join("")}`;
}

function problemText(
  { ids, origin, reason, findings }: ReportedProblem,
  { plain }: Writer,
): string {
  const details = [
    ...reason?.split("\n") ?? [],
    ...findings.flatMap((
      finding,
    ) => [findingLine(finding), finding.source?.trim() ?? "", callerText(finding) ?? ""]),
  ];
  return [
    `- ${plain(`${ids.join(", ")} on ${origin}`)}`,
    ...details.filter((line) => line.trim()).map((line) => `  - ${plain(line)}`),
  ].join("\n");
}

/** The report's tables, for a terminal or as Markdown. */
export function reportText(report: Report, markdown = false): string {
  const writer = markdown ? MARKDOWN : TERMINAL;
  const peaks = runsOf(report, "peaks");
  const times = [
    ...matrixBlocks(report),
    ...kernelsBlocks(report),
    ...variantBlocks(report),
    ...sweepBlocks(report),
    ...peaks.flatMap((run) => peakBlocks(run.saved.results, originOf(run))),
  ];
  const blocks = [
    runsBlock(report),
    ...times,
    ...trafficBlocks(report),
    ...runsOf(report, "selftest").flatMap((run) =>
      [checksBlock, behaviourBlock].map((blockOf) => blockOf(run.saved, originOf(run)))
    ),
    ...report.denoBenches.flatMap(({ denoBench, file }) => denoBenchBlocks(denoBench, file)),
  ];
  return [
    ...blocks.filter(({ rows }) => rows.length > 0).map((block) => blockText(block, writer)),
    ...times.length > 0 ? [`▸ marks a lead beyond the noise. ${DOUBT_KEY}`] : [],
    ...peaks.length > 0 ? [PEAKS_AND_ROOFS] : [],
    ...byCause(problemsOf(report)).map(({ title, about, problems }) =>
      [writer.heading(joined(title, about)), ...problems.map((it) => problemText(it, writer))]
        .join("\n")
    ),
  ].join("\n\n");
}
