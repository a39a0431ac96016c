import { formatNumber } from "../../../bench/results/units.ts";
import type { Block } from "../../output/table.ts";
import type { Report } from "../model.ts";
import { columnsOf, counted, countsByCause } from "./block.ts";

function giga(perSecond?: number): string {
  return perSecond ? formatNumber(perSecond / 1e9) : "";
}

function dateText(created = ""): string {
  return new Date(created).toJSON()?.replace(/T(.{8}).*/, " $1 UTC") ?? created;
}

/** A row for each run, with the roofs that its shares are taken of. */
export function runsBlock({ runs, denoBenches }: Report): Block {
  return {
    title: "Runs",
    columns: columnsOf(["run", "from", "device", "date", "results"], ["copy GB/s", "f32 GFLOP/s"]),
    rows: [
      ...runs.map(({ name, platform, saved }) => [
        name,
        saved.command ?? "",
        platform.label + (platform.device.software ? " (software renderer)" : ""),
        dateText(saved.created),
        countsByCause(saved),
        giga(saved.roofs?.copyBytesPerSecond),
        giga(saved.roofs?.flopsPerSecond),
      ]),
      ...denoBenches.map(({ file, denoBench: { runtime, cpu, benches } }) => [
        file,
        "deno bench",
        `${runtime} on ${cpu}`,
        "",
        counted(benches.length, "benchmark"),
        "",
        "",
      ]),
    ],
  };
}
