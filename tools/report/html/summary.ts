import { formatNumber, formatPercent } from "../../../bench/results/units.ts";
import { hasWarning } from "../../output/findings.ts";
import { joined } from "../../output/table.ts";
import { isPeerRun, type Platform, type Report, type Run } from "../model.ts";
import { statusText } from "../tables/cells.ts";
import { speedUps } from "../tables/variants.ts";
import { breakable, card } from "./cards.ts";
import { type Content, type Markup, tag } from "./markup.ts";

function tile(label: string, value: string, unit: string, details: Content[]): Markup {
  const figure = tag("p.value", value, tag("small", ` ${unit}`));
  const notes = details.map((detail) => tag("p.note", detail));
  return tag("div.tile", tag("p.note", label), figure, notes);
}

function statusTile(runs: readonly Run[]): Markup {
  // Runs come oldest first, so each id keeps its latest result.
  const byId = new Map(runs.flatMap(({ saved }) => saved.results).map((it) => [it.id, it]));
  const results = [...byId.values()];
  const others = results.filter(({ status }) => status !== "pass");
  const details = [...Map.groupBy(others, statusText)]
    .map(([text, alike]) => tag(`span.${alike[0].status}`, `${text}: ${alike.length}`));
  const warned = results.filter(hasWarning).length;
  if (warned > 0) details.push(tag("span.warned", `with warnings: ${warned}`));
  return tile("Passed", `${results.length - others.length}`, `of ${results.length}`, details);
}

function speedTiles({ entries, roofRun }: Platform): Content {
  const { copyBytesPerSecond: copy, flopsPerSecond: flops } = roofRun?.saved.roofs ?? {};
  const [best] = entries.filter((it) => !it.isPeer && it.gbPerSecond)
    .sort((left, right) => right.gbPerSecond! - left.gbPerSecond!);
  return [
    copy && tile("Copy roof", formatNumber(copy / 1e9), "GB/s", [roofRun!.name]),
    flops && tile("f32 arithmetic roof", formatNumber(flops / 1e9), "GFLOP/s", [roofRun!.name]),
    best && tile(
      best.copyShare ? `Best kernel: ${formatPercent(best.copyShare)} of copy` : "Best kernel",
      formatNumber(best.gbPerSecond!),
      "GB/s",
      [breakable(joined(best.result.id.slice(best.family.length + 1), best.run.name))],
    ),
    speedUps(entries).map(({ label, text, verdicts, runs, warnings }) => {
      const doubts = warnings.map((warning) => tag("span.warned", warning));
      return tile(label, text, "as fast", [verdicts, runs.join(", "), ...doubts]);
    }),
  ];
}

/** A card of headline figures for each platform. None sets one device against another. */
export function summaryCards(report: Report): Markup[] {
  return report.platforms.flatMap((platform) => {
    const runs = report.runs.filter((run) => run.platform === platform);
    // These peers appear on the card of the kernels that they are set against.
    if (runs.every(isPeerRun) && platform.entries.length === 0) return [];
    const warnings = [
      platform.device.software && "A software renderer: its times say nothing of a GPU.",
      ...runs.map(({ name, saved }) => saved.interrupted && `${name} was stopped early.`),
      ...runs.map(({ name, saved }) => saved.failure && `The program of ${name} failed.`),
    ].filter(Boolean).join(" ");
    return card(
      { title: platform.label, note: runs.map(({ name }) => name).join(", ") },
      tag("div.tiles", statusTile(runs), speedTiles(platform)),
      warnings && tag("p.warning", warnings),
    );
  });
}
