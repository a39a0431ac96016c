import * as Plot from "@observablehq/plot";
import type { Result } from "../../../bench/results/results.ts";
import { formatBytes, formatNumber } from "../../../bench/results/units.ts";
import { joined } from "../../output/table.ts";
import { originOf, type Run } from "../model.ts";
import { rateOf, statusFigure } from "../tables/cells.ts";
import { bestOfEachProbe, checkOf, peakTables, selfTestTables } from "../tables/probes.ts";
import { card, fold, legend, tableCards } from "./cards.ts";
import { bytesAxis, colourOf, seriesKey, wideChart } from "./chart.ts";
import { type Markup, tag } from "./markup.ts";

const STATUS_MARKS = { pass: "✓", fail: "✗", bypassed: "–", unchecked: "?" } as const;

const CHECKS_KEY = legend([
  { class: "chip pass", label: "passed, native" },
  { class: "chip pass emulated", label: "passed, emulated" },
  { class: "chip bypassed", label: "bypassed" },
  { class: "chip fail", label: "failed" },
]);

function chip(result: Result): Markup {
  const { check, route } = checkOf(result);
  const { status, reason } = result;
  const selector = `li.item.chip.${status}${route === "emulated" ? ".emulated" : ""}`;
  const title = joined(statusFigure(result).text, route !== status && route, reason);
  return tag(selector, { title }, `${STATUS_MARKS[status]} ${check}`);
}

/** A self-test as a matrix, with a row for each group; then its details. */
export function selfTestCards(run: Run): Markup[] {
  const [checks, behaviour] = selfTestTables(run);
  const rows = [...Map.groupBy(run.saved.results, (it) => checkOf(it).group)].map(([name, group]) =>
    tag("div.group", tag("dt", name), tag("dd", tag("ul.row", group.map(chip))))
  );
  return [
    card(checks, CHECKS_KEY, tag("dl.matrix", rows)),
    fold({ ...checks, title: "Routes and reasons", note: originOf(run) }),
    ...tableCards([behaviour]),
  ];
}

function workingSetChart(dom: Document, run: Run): Markup[] {
  const points = bestOfEachProbe(run).flatMap(({ operation, result }) => {
    const [bytes, rate] = [result.workingSetBytes, rateOf(result)];
    if (!bytes || !rate) return [];
    const title = `${formatBytes(bytes)}: ${formatNumber(rate.value)} ${rate.unit}`;
    return { ...rate, bytes, operation, title };
  }).sort((left, right) => left.bytes - right.bytes);
  if (points.length < 2) return [];
  const names = [...new Set(points.map(({ operation }) => operation))];
  const colours = points.map(({ operation }) => colourOf(operation, names));
  const title = "Bandwidth against working set";
  const charts = wideChart(dom, title, () => ({
    height: 260,
    x: bytesAxis(points.map(({ bytes }) => bytes), "working set"),
    y: { zero: true, nice: true, ticks: 5, grid: true, label: points[0].unit },
    marks: [
      Plot.line(points, { x: "bytes", y: "value", z: "operation", stroke: colours }),
      Plot.dot(points, { x: "bytes", y: "value", fill: colours, r: 3.5, title: "title" }),
    ],
  }));
  const key = names.length > 1 && legend(seriesKey(names, names));
  return [card({ title, note: originOf(run) }, key, charts)];
}

/** The rates that `peaks` measured, and a chart of those that vary with the working set. */
export function peakCards(dom: Document, run: Run): Markup[] {
  return [...workingSetChart(dom, run), tag("div.columns", tableCards(peakTables(run)))];
}
