// The list of runs, and the tables that show a part of one run as its command does.

import type { DenoBenchmark } from "../../../bench/results/deno_bench.ts";
import { partsOf } from "../../../bench/results/ids.ts";
import { isTimed } from "../../../bench/results/rates.ts";
import { counted, formatNumber, formatTime } from "../../../bench/results/units.ts";
import { explainedResults, kernelTable, lineTable, modelNote } from "../../output/explanation.ts";
import { heatmaps } from "../../output/heatmap.ts";
import { deviceName } from "../../output/results_table.ts";
import { joined, type NamedCells, type Table, tableOf } from "../../output/table.ts";
import { type DenoBenchFile, originOf, type Report, type Run } from "../model.ts";
import { countsByCause } from "./cells.ts";

function dateText(created = ""): string {
  return new Date(created).toJSON()?.replace(/T(.{8}).*/, " $1 UTC") ?? created;
}

/** A row for each run, with the roofs that its shares are taken of. */
export function runsTable({ runs, denoBenches }: Report): Table {
  const rows: NamedCells[] = runs.map(({ name, platform, saved, saved: { roofs } }) => ({
    "run": name,
    "from": saved.command,
    "device": deviceName({ ...platform.device, name: platform.label }),
    "date": dateText(saved.created),
    "results": countsByCause(saved),
    "copy GB/s": roofs && formatNumber(roofs.copyBytesPerSecond / 1e9),
    "f32 GFLOP/s": roofs?.flopsPerSecond && formatNumber(roofs.flopsPerSecond / 1e9),
  }));
  for (const { file, denoBench: { runtime, cpu, benches } } of denoBenches) {
    const results = counted(benches.length, "benchmark");
    rows.push({ run: file, from: "deno bench", device: `${runtime} on ${cpu}`, results });
  }
  return { title: "Runs", ...tableOf(rows, ["run", "from", "device", "date", "results"]) };
}

/** A heatmap of verified times for each kernel that a run swept. */
export function sweepTables(run: Run): Table[] {
  return heatmaps(run.saved.results.map((it) => isTimed(it) ? it : { ...it, medianNs: undefined }))
    .filter(({ isHeatmap }) => isHeatmap)
    .map((table) => ({ ...table, note: joined(table.note, originOf(run)) }));
}

/** What `--explain` counted: a table for each kernel's lines, then one for the kernels of a case. */
export function trafficTables(run: Run): Table[] {
  const explained = explainedResults(run.saved.results).filter(({ counts }) => counts);
  return [...Map.groupBy(explained, ({ id }) => partsOf(id).caseId)].flatMap(([caseId, rivals]) => {
    const lines = rivals.map((result) => {
      const { title: file, note, ...table } = lineTable(result);
      return { ...table, title: result.id, note: joined(result.diagnosis, file, note) };
    });
    const note = joined(originOf(run), modelNote(rivals[0].counts!));
    return [...lines, { ...kernelTable(rivals, run.saved), title: caseId, note }];
  });
}

function benchmarkRows(group: readonly DenoBenchmark[]): NamedCells[] {
  const base = (group.find(({ baseline }) => baseline) ?? group[0]).results[0]?.ok?.avg;
  const hasRivals = group.length > 1 && Boolean(group[0].group);
  const times = group.flatMap(({ results }) => results[0]?.ok ?? []);
  const least = Math.min(...times.map(({ avg }) => avg));
  return group.map(({ name, results: [{ ok, failed } = {}] }): NamedCells => {
    const hint = failed?.message ?? undefined;
    if (!ok) return { benchmark: name, mean: failed && { text: "fail", status: "fail", hint } };
    // Deno keeps no samples, so a lead counts only if three quarters of it beat every other's best.
    const best = ok.avg === least && times.every((other) => other === ok || ok.p75 < other.min);
    const standing = hasRivals && ok.avg > 0 && { best, share: least / ok.avg };
    return {
      "benchmark": name,
      "mean": { text: formatTime(ok.avg), ...standing },
      "min": formatTime(ok.min),
      "p75": formatTime(ok.p75),
      "iterations": String(ok.n),
      "over baseline": hasRivals && base && formatNumber(ok.avg / base),
    };
  });
}

/** A table for each module in the output of `deno bench --json`. */
export function denoBenchTables({ file, denoBench: { benches } }: DenoBenchFile): Table[] {
  return Array.from(Map.groupBy(benches, ({ origin }) => origin), ([origin, members]) => {
    const rows = [...Map.groupBy(members, ({ group }) => group).values()].flatMap(benchmarkRows);
    const note = joined(counted(members.length, "benchmark"), file);
    return { title: origin.split("/").at(-1), note, ...tableOf(rows, ["benchmark"]) };
  });
}
