// What `--explain` shows: a sentence, the source with its costs, and the kernels side by side.

import { isGridSmall, type MeasuredDevice } from "../../bench/explain/diagnosis.ts";
import { partsOf } from "../../bench/results/ids.ts";
import type { KernelCounts, Result, Results } from "../../bench/results/results.ts";
import {
  costOf,
  isWasteful,
  type LineTraffic,
  trafficByLine,
} from "../../bench/results/traffic.ts";
import {
  formatBytes,
  formatCount,
  formatNumber,
  formatPercent,
} from "../../bench/results/units.ts";
import { type Cell, columnsOf, type Table, tableOf } from "./table.ts";

type Counted = Result & { counts: KernelCounts };

const LONGEST_SOURCE = 72;
const MOST_LINES = 20;
/** A longer table shows only the lines that cost at least this part of what the costliest does. */
const LEAST_PART = 0.02;
/** More kernels than this do not fit side by side. */
const MOST_COLUMNS = 6;

function isCounted(result: Result): result is Counted {
  return result.counts !== undefined;
}

/** The results that have an explanation. Of one kernel's cases, only the largest is shown. */
export function explainedResults(results: readonly Result[]): Result[] {
  const sizeOf = ({ counts, bytes }: Result): number => bytes ?? counts?.neededBytes ?? 0;
  const kernels = Map.groupBy(results.filter((it) => it.counts ?? it.diagnosis), ({ id }) => {
    const { family, operation, dtype, variant } = partsOf(id);
    return JSON.stringify([family, operation, dtype, variant]);
  });
  return Array.from(
    kernels.values(),
    (cases) => cases.reduce((most, it) => sizeOf(it) >= sizeOf(most) ? it : most),
  );
}

/** In a long shader, such as one that a template has unrolled, equal lines count as their first. */
function folded(lines: LineTraffic[]): LineTraffic[] {
  if (lines.length <= MOST_LINES) return lines;
  const alike = Map.groupBy(lines, (it) => JSON.stringify([it.file, it.space, it.source?.trim()]));
  const accesses = [...alike.values()].flatMap((all) => {
    const [{ line, source = "" }] = all;
    const text = all.length > 1 ? `(${all.length} lines) ${source.trim()}` : source;
    return all.flatMap(({ accesses }) => accesses).map((it) => ({ ...it, line, source: text }));
  });
  return trafficByLine({ accesses });
}

/** Each line that touches memory, with what it costs. A long table leaves out the cheapest. */
export function lineTable(result: Result): Table {
  const all = folded(trafficByLine(result));
  const most = all.reduce((most, { share }) => Math.max(most, share), 0);
  const lines = all.filter(({ share }) => all.length <= MOST_LINES || share >= LEAST_PART * most);
  const rest = lines.reduce((rest, { share }) => rest - share, 1);
  const hasOneFile = new Set(lines.map(({ file }) => file)).size === 1;
  const rows = lines.map(({ file, line, source = "", space, share, ...cost }) => {
    const [ratio, text] = [cost.transactions / cost.ideal, source.trim()];
    return {
      requests: formatCount(cost.requests),
      cost: formatCount(cost.transactions),
      ideal: formatCount(cost.ideal),
      in: space === "storage" ? "sectors" : "passes",
      ratio: { text: `${ratio.toFixed(1)}×`, isWarned: isWasteful(cost) },
      share: { text: formatPercent(share), share },
      line: hasOneFile ? `${line}` : `${file}:${line}`,
      source: text.length > LONGEST_SOURCE ? `${text.slice(0, LONGEST_SOURCE)}…` : text,
    };
  });
  const note = `The cheapest lines are left out: ${all.length - lines.length}, with ` +
    `${formatPercent(Math.max(rest, 0))} of the cost together.`;
  return {
    title: hasOneFile ? lines[0].file : undefined,
    note: lines.length < all.length ? note : undefined,
    ...tableOf(rows, ["in", "source"]),
  };
}

function totalsOf({ counts, accesses = [] }: Counted, run: MeasuredDevice): Record<string, Cell> {
  const { requestedBytes, neededBytes, flops, grid, workgroups, of } = counts;
  const [storage, workgroup] = [costOf(accesses, "storage"), costOf(accesses, "workgroup")];
  const size = `${grid.workgroups} × ${grid.invocations / (grid.workgroups || 1)}`;
  return {
    "bytes requested": formatBytes(requestedBytes),
    "bytes needed": formatBytes(neededBytes),
    "storage sectors": formatCount(storage.transactions),
    "excess sectors": formatCount(storage.transactions - storage.ideal),
    "bank passes": formatCount(workgroup.transactions),
    "excess passes": formatCount(workgroup.transactions - workgroup.ideal),
    "flops": formatCount(flops),
    "flops for each byte needed": formatNumber(flops / (neededBytes || 1)),
    "active lanes": formatPercent(counts.activeShare),
    "barriers in a workgroup": formatCount(counts.barriers),
    "workgroup memory": formatBytes(counts.workgroupBytes),
    "workgroups × invocations": isGridSmall(counts, run)
      ? { text: `too few: ${size}`, isWarned: true }
      : size,
    "counts": workgroups < of ? `scaled from ${workgroups} of ${of}` : "exact",
  };
}

/** The kernels of one case as wholes, with a column for each. Those not counted are left out. */
export function kernelTable(results: readonly Result[], device: MeasuredDevice): Table {
  const counted = results.filter(isCounted);
  const totals = counted.map((result) => totalsOf(result, device));
  return {
    columns: columnsOf(["whole kernel"], counted.map(({ id }) => partsOf(id).variant)),
    rows: Object.keys(totals[0] ?? {}).map((name) => [name, ...totals.map((it) => it[name])]),
  };
}

/** Which model the counts come from, and what it leaves out. */
export function modelNote({ model: { lanes, banks } }: KernelCounts): string {
  return `The counts are for subgroups of ${lanes} lanes, 32-byte sectors, and ${banks} banks of ` +
    "4 bytes. Caches, requests to textures, and the compiler's merging of accesses are not in " +
    "this model.";
}

/** Paragraphs and tables for each result that is explained. The notes are among its findings. */
export function explanationParts(run: Results, namesRuntime = false): (Table | string)[] {
  const shown = explainedResults(run.results);
  const where = namesRuntime ? ` on ${run.device.runtime}` : "";
  const parts: (Table | string)[] = [];
  for (const rivals of Map.groupBy(shown, ({ id }) => partsOf(id).caseId).values()) {
    for (const result of rivals) {
      const sentence = [result.id + where, result.diagnosis].filter(Boolean).join(": ");
      parts.push(sentence, lineTable(result));
    }
    const counted = rivals.filter(isCounted);
    while (counted.length > 0) parts.push(kernelTable(counted.splice(0, MOST_COLUMNS), run));
  }
  return [...parts, ...new Set(shown.filter(isCounted).map(({ counts }) => modelNote(counts)))];
}
