/// <reference lib="dom" />

import * as Plot from "@observablehq/plot";
import { formatBytes, formatNumber, formatPercent } from "../../../bench/results/units.ts";
import { joined } from "../../output/table.ts";
import type { Entry } from "../model.ts";
import { timeFigure } from "../tables/cells.ts";
import type { LegendItem } from "./cards.ts";
import { Markup, tag } from "./markup.ts";

/** How many `--series` colours the stylesheet has. */
const COLOURS = 10;

/** A chart's size in a card that shares its row, and on a phone. */
const SMALL = { width: 340, height: 220 } as const;

/** How a roof is drawn. */
export const ROOF = { stroke: "var(--muted)", strokeDasharray: "5 4", strokeWidth: 1.25 } as const;

/** The colour of one of `names`, which stays the same from chart to chart. */
export function colourOf(name: string, names: readonly string[]): string {
  return `var(--series${names.indexOf(name) % COLOURS})`;
}

/** The items of a key to the names that one chart uses. */
export function seriesKey(used: readonly string[], names: readonly string[]): LegendItem[] {
  return names.filter((name) => used.includes(name))
    .map((label) => ({ label, class: "dot", style: `background:${colourOf(label, names)}` }));
}

/** What a kernel's dot shows when it is pointed at or tapped. */
export function describe({ result, run, ...rates }: Entry): string {
  const { gbPerSecond, gflopPerSecond, roofShare, bound } = rates;
  const figures = joined(
    timeFigure(result).text,
    gbPerSecond && `${formatNumber(gbPerSecond)} GB/s`,
    gflopPerSecond && `${formatNumber(gflopPerSecond)} GFLOP/s`,
    roofShare && `${formatPercent(roofShare)} of the ${bound} roof`,
    run.name,
  );
  return `${result.id}\n${figures}`;
}

/** The least and the greatest value, moved apart by a factor, for a logarithmic axis. */
export function paddedExtent(values: readonly number[], factor: number): [number, number] {
  const sorted = values.toSorted((left, right) => left - right);
  return [sorted[0] / factor, sorted.at(-1)! * factor];
}

/** A number on an axis, such as `0.1` or `10k`. */
function formatTick(value: number): string {
  return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 })
    .replace("K", "k");
}

/** A logarithmic axis with at most about `most` ticks, on powers of `base`. */
export function logAxis(domain: [number, number], base: number, most: number): Plot.ScaleOptions {
  const [low, high] = domain.map((value) => Math.log(value) / Math.log(base));
  const step = Math.ceil((high - low) / most);
  const ticks = [];
  for (let power = Math.ceil(low / step) * step; power <= high; power += step) {
    ticks.push(base ** power);
  }
  return { type: "log", base, domain, ticks, tickFormat: formatTick, grid: true };
}

/** A logarithmic axis of sizes. */
export function bytesAxis(sizes: readonly number[], label: string): Plot.ScaleOptions {
  const tickFormat = (bytes: number): string => formatBytes(bytes).replace(/\.0+ /, " ");
  return { ...logAxis(paddedExtent(sizes, 1.5), 2, 5), tickFormat, label };
}

/** The room around a chart's frame, for its axes. */
export const MARGINS = { marginTop: 26, marginRight: 14, marginBottom: 38, marginLeft: 42 };

/** Draws a chart as inline SVG that scales with its box. `dom` makes its elements. */
export function chart(dom: Document, description: string, options: Plot.PlotOptions): Markup {
  const svg = Plot.plot({
    ...SMALL,
    ...MARGINS,
    document: dom,
    className: "chart",
    color: { type: "identity" },
    ...options,
    x: { labelArrow: false, tickSize: 0, tickPadding: 6, ...options.x },
    y: { labelArrow: false, tickSize: 0, tickPadding: 6, tickFormat: formatTick, ...options.y },
  });
  // The page's stylesheet serves every chart.
  svg.querySelector("style")?.remove();
  for (const dot of svg.querySelectorAll(".focusable circle")) dot.setAttribute("tabindex", "0");
  return tag("div", { role: "group", "aria-label": description }, new Markup(svg.outerHTML));
}

/** A chart for a whole row. A scaled-down one would be unreadable, so phones get their own. */
export function wideChart(
  dom: Document,
  description: string,
  optionsAt: (width: number) => Plot.PlotOptions,
): Markup[] {
  return Object.entries({ wide: 1040, narrow: SMALL.width }).map(([name, width]) =>
    tag(`div.${name}`, chart(dom, description, { ...optionsAt(width), width }))
  );
}
