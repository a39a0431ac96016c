import { Command } from "commander";
import type { Job } from "../../bench/harness/job.ts";
import { peakJobs, scaleOf } from "../../bench/probes/peaks/mod.ts";
import { applyFilters } from "../../bench/results/filters.ts";
import type { Result, Results } from "../../bench/results/results.ts";
import { formatNumber, formatPercent, formatTime } from "../../bench/results/units.ts";
import type { Gpu } from "../../kernels/runtime/mod.ts";
import { seedOption } from "../flags.ts";
import { addMeasureFlags, measure, type MeasureFlags } from "../measure.ts";
import { openGpu } from "../open_gpu.ts";
import { listIds } from "../output/lists.ts";
import { notesOf } from "../output/results_table.ts";
import { type Table, tableOf } from "../output/table.ts";
import { print, printError } from "../output/terminal.ts";

const EXAMPLES = `
Examples:
  kgauge peaks                     every probe
  kgauge peaks multiply-add copy   some of them
  kgauge peaks -o peaks.json       saved, for kgauge report`;

function fastest(results: readonly Result[]): Result {
  const time = ({ medianNs }: Result): number => medianNs ?? Infinity;
  return results.reduce((best, result) => time(result) < time(best) ? result : best);
}

/** A row for the fastest verified variant of each probe, or if `verbose`, for every variant. */
function peaksTable({ results }: Results, titles: readonly string[], verbose = false): Table {
  const byTitle = Map.groupBy(results, (_, index) => titles[index]);
  const rows = [...byTitle].flatMap(([title, variants]) =>
    (verbose ? variants : [fastest(variants)]).map((result) => {
      const { id, status, rate, medianNs, noise } = result;
      return {
        probe: title,
        peak: rate ? formatNumber(rate.value) : status,
        unit: rate?.unit,
        median: rate && formatTime(medianNs!),
        noise: rate && formatPercent(noise!, 1),
        notes: notesOf(result),
        id: verbose && id,
      };
    })
  );
  return tableOf(rows, ["probe", "unit", "notes", "id"]);
}

async function peaks(filters: string[], flags: MeasureFlags & { list?: boolean }): Promise<void> {
  let titles: string[] = [];
  const chooseJobs = ({ info }: Gpu): Job[] => {
    const titled = [...peakJobs(scaleOf(info), flags.seed ?? 1)]
      .flatMap(([title, jobs]) => jobs.map((job) => ({ ...job, title })));
    const chosen = applyFilters(titled, filters);
    titles = chosen.map(({ title }) => title);
    return chosen;
  };
  if (flags.list) {
    using gpu = await openGpu(flags);
    return print(listIds(chooseJobs(gpu), flags.json));
  }
  await measure({
    command: "peaks",
    flags,
    jobs(gpu): Job[] {
      const jobs = chooseJobs(gpu);
      if (gpu.info.software) {
        printError("This is a software renderer: using smaller sizes. Peaks say nothing of a GPU.");
      }
      return jobs;
    },
    view: (run) => peaksTable(run, titles, flags.verbose),
  });
}

/** `kgauge peaks`. */
export function createCommand(): Command {
  const command = new Command("peaks")
    .description("measure the device's bandwidths, arithmetic rates and overheads")
    .argument("[filter...]", "keep ids (probes/probe/dtype/case/variant) that contain any one")
    .option("--list", "print the ids of the matching probes, and run nothing")
    .addOption(seedOption());
  return addMeasureFlags(command, "show every variant, with its id")
    .addHelpText("after", EXAMPLES).action(peaks);
}
