import * as Plot from "@observablehq/plot";
import {
  type Entry,
  fastest,
  operationOf,
  type Platform,
  type Report,
  runNames,
} from "../model.ts";
import { card, legend } from "./cards.ts";
import {
  colourOf,
  describe,
  logAxis,
  MARGINS,
  paddedExtent,
  ROOF,
  seriesKey,
  wideChart,
} from "./chart.ts";
import type { Markup } from "./markup.ts";

const HEIGHT = 360;

/** Just over √10, so that even a single point has a power of ten on each axis. */
const PADDING = 3.2;

/** The most kernels that one dot's details list. */
const MOST_LISTED = 6;

/** Dots nearer than this would cover each other, and a finger could not tell them apart. */
const NEAREST = 13;

/** The size of a character in a label, erring wide. */
const CHARACTER = { width: 6.6, height: 13 } as const;

/** Where a label is tried: each of these directions, at each of these distances. */
const DIRECTIONS = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]] as const;
const GAPS = [8, 20, 36, 54] as const;

/** The channels of a mark whose places are in pixels already. */
const PIXELS = { x: { value: "x", scale: null }, y: { value: "y", scale: null } };

/** A rectangle, by its centre, in pixels. */
type Box = Record<"x" | "y" | "width" | "height", number>;

type Edges = Record<"left" | "right" | "top" | "bottom", number>;

/** A kernel, with the place that it would take on the chart. */
type Dot = Entry & Box;

/** For each operation and dtype, our fastest kernel on the largest case. */
function kernelsOf({ entries }: Platform): Entry[] {
  const ours = entries.filter((it) => !it.isPeer && it.gbPerSecond && it.gflopPerSecond);
  return Array.from(Map.groupBy(ours, (it) => `${operationOf(it)}/${it.dtype}`).values(), (all) => {
    const most = all.reduce((bytes, { result }) => Math.max(bytes, result.bytes!), 0);
    return fastest(all.filter(({ result }) => result.bytes === most))!;
  });
}

function flopsPerByte({ gflopPerSecond, gbPerSecond }: Entry): number {
  return gflopPerSecond! / gbPerSecond!;
}

/** Groups the dots that would cover each other, with the slowest of each group first. */
function clustersOf(dots: readonly Dot[]): Dot[][] {
  const clusters: Dot[][] = [];
  for (const dot of dots) {
    const near = clusters.find(([{ x, y }]) => Math.hypot(x - dot.x, y - dot.y) < NEAREST);
    if (near) near.push(dot);
    else clusters.push([dot]);
  }
  const speedOf = (dot: Dot): number => dot.roofShare ?? dot.gflopPerSecond!;
  return clusters.map((members) => members.sort((left, right) => speedOf(left) - speedOf(right)));
}

function labelOf([{ operation, family, dtype }, ...others]: readonly Dot[]): string {
  const name = (operation || family).slice(0, 24);
  return others.length > 0 ? `${name} +${others.length}` : `${name} ${dtype.slice(0, 8)}`;
}

function detailsOf(cluster: readonly Dot[]): string {
  const listed = cluster.slice(0, MOST_LISTED).map(describe).join("\n");
  const others = cluster.slice(MOST_LISTED).map((dot) => labelOf([dot])).join(", ");
  return others ? `${listed}\nAlso ${others}` : listed;
}

function overlap(first: Box, second: Box): boolean {
  return 2 * Math.abs(first.x - second.x) < first.width + second.width &&
    2 * Math.abs(first.y - second.y) < first.height + second.height;
}

/**
 * Each cluster's label, at a place that covers no dot and no other label, with a line to it. One
 * that fits nowhere is left out. Plot's own `dodge` knows nothing of text's width.
 */
function labelMarks(clusters: readonly Dot[][], frame: Edges): Plot.Markish {
  const taken: Box[] = clusters.map(([dot]) => dot);
  const isFree = (box: Box): boolean =>
    box.x - box.width / 2 >= frame.left && box.x + box.width / 2 <= frame.right &&
    box.y - box.height / 2 >= frame.top && box.y + box.height / 2 <= frame.bottom &&
    !taken.some((other) => overlap(box, other));
  const labels = clusters.flatMap((cluster) => {
    const [[dot], text] = [cluster, labelOf(cluster)];
    const [width, height] = [text.length * CHARACTER.width, CHARACTER.height];
    const label = GAPS.flatMap((gap) =>
      DIRECTIONS.map(([across, down]) => {
        const edge = { x: dot.x + across * gap, y: dot.y + down * gap };
        const [x, y] = [edge.x + across * width / 2, edge.y + down * height / 2];
        return { x, y, width, height, text, line: [dot, edge] };
      })
    ).find(isFree);
    if (label) taken.push(label);
    return label ?? [];
  });
  return [
    labels.map(({ line }) => Plot.line(line, { ...PIXELS, strokeWidth: 0.75, strokeOpacity: 0.6 })),
    Plot.text(labels, { ...PIXELS, text: "text", className: "labels" }),
  ];
}

function optionsOf(platform: Platform, families: string[], width: number): Plot.PlotOptions {
  const [kernels, roofs] = [kernelsOf(platform), platform.roofRun?.saved.roofs];
  const copy = (roofs?.copyBytesPerSecond ?? 0) / 1e9;
  const arithmetic = (roofs?.flopsPerSecond ?? Infinity) / 1e9;
  const matrices = (roofs?.matrixFlopsPerSecond ?? Infinity) / 1e9;
  const ridgeOf = (level: number): number[] => level < Infinity ? [level / copy] : [];
  const ridges = [arithmetic, matrices].flatMap(ridgeOf);
  const across = paddedExtent([...kernels.map(flopsPerByte), ...ridges], PADDING);
  const roofAt = (level: number): number[][] =>
    [across[0], ...ridgeOf(level), across[1]].map((x) => [x, Math.min(x * copy, level)]);
  const roof = roofs ? roofAt(arithmetic) : [];
  const matrixRoof = matrices < Infinity ? roofAt(matrices) : [];
  const tops = [...roof.slice(1), ...matrixRoof.slice(1)].map(([, y]) => y);
  const up = paddedExtent([...kernels.map((it) => it.gflopPerSecond!), ...tops], PADDING);

  const [left, right] = [MARGINS.marginLeft, width - MARGINS.marginRight];
  const [top, bottom] = [MARGINS.marginTop, HEIGHT - MARGINS.marginBottom];
  const x = Plot.scale({ x: { type: "log", domain: across, range: [left, right] } });
  const y = Plot.scale({ y: { type: "log", domain: up, range: [bottom, top] } });
  const clusters = clustersOf(kernels.map((it) => {
    const centre = { x: x.apply(flopsPerByte(it)), y: y.apply(it.gflopPerSecond) };
    return { ...it, ...centre, width: NEAREST, height: NEAREST };
  }));
  const colour = ({ family }: Entry): string => colourOf(family, families);
  const spoke = { ...PIXELS, strokeWidth: 4, strokeOpacity: 0.5 };
  return {
    height: HEIGHT,
    x: { ...logAxis(across, 10, 6), label: "FLOP per byte" },
    y: { ...logAxis(up, 10, 7), label: "GFLOP/s" },
    marks: [
      Plot.areaY(roof, { x: "0", y1: up[0], y2: "1", fillOpacity: 0.05, clip: "frame" }),
      Object.entries({ "f32": roof, "subgroup matrices": matrixRoof }).map(([name, line]) => [
        Plot.line(line, { ...ROOF, clip: "frame" }),
        Plot.text(line.slice(2), { text: [name], textAnchor: "end", dy: -8 }),
      ]),
      labelMarks(clusters, { left, right, top, bottom }),
      // A cluster is drawn as its slowest kernel, with a line to each of the others.
      clusters.map(([slowest, ...others]) =>
        others.map((other) => Plot.line([slowest, other], { ...spoke, stroke: colour(slowest) }))
      ),
      Plot.dot(clusters.map(([slowest]) => slowest), {
        ...PIXELS,
        r: 5,
        fill: colour,
        title: clusters.map(detailsOf),
        className: "focusable",
      }),
    ],
  };
}

/** A roofline for each platform that has results with both bytes and arithmetic. */
export function rooflines(dom: Document, { platforms }: Report): Markup[] {
  const families = [...new Set(platforms.flatMap(kernelsOf).map(({ family }) => family))];
  return platforms.flatMap((platform) => {
    const { label, roofRun } = platform;
    const kernels = kernelsOf(platform);
    if (kernels.length === 0) return [];
    const key = seriesKey(kernels.map(({ family }) => family), families);
    if (roofRun) key.push({ class: "dash", label: `roofs of ${roofRun.name}` });
    return card(
      { title: label, note: runNames(kernels).join(", ") },
      legend(key),
      wideChart(dom, `Roofline of ${label}`, (width) => optionsOf(platform, families, width)),
    );
  });
}
