import { formatNumber, formatTime } from "../../../bench/results/units.ts";
import type { DenoBench } from "../../../bench/results/deno_bench.ts";
import { columnsOf, counted, joined } from "./block.ts";
import type { Block, Figure } from "../../output/table.ts";

type DenoBenchmark = DenoBench["benches"][number];

function groupRows(benches: readonly DenoBenchmark[]): (string | Figure)[][] {
  const base = (benches.find(({ baseline }) => baseline) ?? benches[0]).results[0]?.ok?.avg;
  const isGroup = benches.length > 1 && Boolean(benches[0].group);
  const least = Math.min(...benches.map(({ results }) => results[0]?.ok?.avg ?? Infinity));
  // Deno keeps no samples, so a lead counts only if three quarters of it beat every other's best.
  const leads = (own: { p75: number }): boolean =>
    benches.every(({ results: [{ ok } = {}] }) => !ok || ok === own || own.p75 < ok.min);
  return benches.map(({ name, results: [{ ok, failed } = {}] }) => {
    if (!ok) {
      const status: Figure = { text: "fail", status: "fail", hint: failed?.message ?? undefined };
      return [name, failed ? status : "", "", "", "", ""];
    }
    const rank = isGroup && ok.avg > 0
      ? { best: ok.avg === least && leads(ok), bar: least / ok.avg }
      : {};
    return [
      name,
      { text: formatTime(ok.avg), ...rank },
      formatTime(ok.min),
      formatTime(ok.p75),
      String(ok.n),
      isGroup && base ? formatNumber(ok.avg / base) : "",
    ];
  });
}

/** A block for each benchmark module in the output of `deno bench --json`. */
export function denoBenchBlocks({ benches }: DenoBench, file: string): Block[] {
  return Array.from(Map.groupBy(benches, ({ origin }) => origin), ([origin, members]) => ({
    title: origin.split("/").at(-1)!,
    note: joined(counted(members.length, "benchmark"), file),
    columns: columnsOf(["benchmark"], ["mean", "min", "p75", "iterations", "over baseline"]),
    rows: [...Map.groupBy(members, ({ group }) => group).values()].flatMap(groupRows),
  }));
}
