import { formatNumber, formatPercent } from "../../../bench/results/units.ts";
import { currentEntries, isPeerRun, type Platform, type Report, roofRun, timed } from "../model.ts";
import { speedUps } from "../speed_ups.ts";
import { joined, statusFigure } from "../tables/block.ts";
import { breakable, card } from "./blocks.ts";
import { box, type Content, type Markup } from "./markup.ts";

function tile(label: string, value: string, unit: string, ...details: Content[]): Markup {
  return box(
    "div",
    "tile",
    box("p", "note", label),
    box("p", "value", value, box("small", "", ` ${unit}`)),
    details.map((detail) => box("p", "note", detail)),
  );
}

function statusTile({ runs }: Report, platform: Platform): Markup {
  const own = runs.filter((run) => run.platform === platform);
  // Runs come oldest first, so each id keeps its latest result.
  const latest = new Map(own.flatMap(({ saved }) => saved.results).map((it) => [it.id, it]));
  const figures = Array.from(latest.values(), statusFigure);
  const warned = figures.filter(({ isWarned }) => isWarned).length;
  const passed = figures.filter(({ status }) => status === "pass");
  const others = Map.groupBy(
    figures.filter(({ status }) => status !== "pass"),
    (it) => it.text.replace(" ⚠", ""),
  );
  const details = Array.from(
    others,
    ([text, alike]) => box("span", alike[0].status!, `${text}: ${alike.length}`),
  );
  return tile(
    "Passed",
    `${passed.length}`,
    `of ${figures.length}`,
    ...details,
    ...warned > 0 ? [box("span", "warned", `with warnings: ${warned}`)] : [],
  );
}

function speedTiles(report: Report, platform: Platform): Content {
  const run = roofRun(report, platform);
  const { copyBytesPerSecond: copy, flopsPerSecond: arithmetic } = run?.saved.roofs ?? {};
  const entries = currentEntries(report, platform);
  const [best] = timed(entries).filter((it) => !it.isPeer && it.gbPerSecond)
    .sort((left, right) => right.gbPerSecond! - left.gbPerSecond!);
  return [
    copy && tile("Copy roof", formatNumber(copy / 1e9), "GB/s", run!.name),
    arithmetic && tile("f32 arithmetic roof", formatNumber(arithmetic / 1e9), "GFLOP/s", run!.name),
    best && tile(
      best.copyShare ? `Best kernel: ${formatPercent(best.copyShare)} of copy` : "Best kernel",
      formatNumber(best.gbPerSecond!),
      "GB/s",
      breakable(joined(best.result.id.slice(best.family.length + 1), best.run.name)),
    ),
    speedUps(entries).map(({ label, text, verdicts, runs, warnings }) =>
      tile(
        label,
        text,
        "as fast",
        verdicts,
        runs.join(", "),
        ...warnings.map((it) => box("span", "warned", it)),
      )
    ),
  ];
}

/** A card of headline figures for each platform. None sets one device against another. */
export function summary(report: Report): Markup[] {
  return report.platforms.flatMap((platform) => {
    const runs = report.runs.filter((run) => run.platform === platform);
    // These peers appear on the card of the kernels that they are set against.
    if (runs.every(isPeerRun) && currentEntries(report, platform).length === 0) return [];
    const warnings = [
      platform.device.software && "A software renderer: its times say nothing of a GPU.",
      ...runs.map(({ name, saved }) => saved.interrupted && `${name} was stopped early.`),
    ].filter(Boolean).join(" ");
    return card(
      { title: platform.label, note: runs.map(({ name }) => name).join(", ") },
      box("div", "tiles", statusTile(report, platform), speedTiles(report, platform)),
      warnings && box("p", "warning", warnings),
    );
  });
}
