import * as Plot from "@observablehq/plot";
import type { Roofs } from "../../../bench/results/results.ts";
import { formatNumber, formatPercent } from "../../../bench/results/units.ts";
import {
  currentEntries,
  fastest,
  operationOf,
  type Platform,
  type Report,
  roofRun,
  timed,
  type TimedEntry,
} from "../model.ts";
import { joined, timeFigure } from "../tables/block.ts";
import { card } from "./blocks.ts";
import {
  formatTick,
  logAxis,
  MARGINS,
  paddedExtent,
  Palette,
  ROOF,
  type Size,
  wideChart,
} from "./chart.ts";
import { clusters, type Coordinates, placeLabels } from "./labels.ts";
import type { Markup } from "./markup.ts";

/** Just over √10, so that even a single point has a power of ten on each axis. */
const MARGIN = 3.2;

/** The most kernels that one dot's details list. */
const MOST_LISTED = 6;

/** A kernel on the chart: its FLOP per byte, and its GFLOP/s. */
interface RooflinePoint extends Coordinates {
  entry: TimedEntry;
}

/** What a dot shows when it is pointed at or tapped. */
export function describe({ result, run, ...rates }: TimedEntry): string {
  const { gbPerSecond, gflopPerSecond, roofShare, bound } = rates;
  const figures = joined(
    timeFigure(result).text,
    gbPerSecond !== undefined && `${formatNumber(gbPerSecond)} GB/s`,
    gflopPerSecond !== undefined && `${formatNumber(gflopPerSecond)} GFLOP/s`,
    roofShare !== undefined && `${formatPercent(roofShare)} of the ${bound} roof`,
    run.name,
  );
  return `${result.id}\n${figures}`;
}

/** For each operation and dtype, our fastest kernel on the largest case. */
function pointsOf(report: Report, platform: Platform): RooflinePoint[] {
  const ours = timed(currentEntries(report, platform))
    .filter((it) => !it.isPeer && it.gbPerSecond && it.gflopPerSecond);
  return Array.from(Map.groupBy(ours, (it) => `${operationOf(it)}/${it.dtype}`).values(), (all) => {
    const most = all.reduce((bytes, { result }) => Math.max(bytes, result.bytes!), 0);
    const entry = fastest(all.filter(({ result }) => result.bytes === most))!;
    return { entry, x: entry.gflopPerSecond! / entry.gbPerSecond!, y: entry.gflopPerSecond! };
  });
}

function labelOf(points: readonly RooflinePoint[]): string {
  const [{ operation, family, dtype }] = points.map(({ entry }) => entry);
  const name = (operation || family).slice(0, 24);
  return points.length > 1 ? `${name} +${points.length - 1}` : `${name} ${dtype.slice(0, 8)}`;
}

function detailsOf(points: readonly RooflinePoint[]): string {
  const listed = points.slice(0, MOST_LISTED).map(({ entry }) => describe(entry));
  const others = points.slice(MOST_LISTED).map((point) => labelOf([point]));
  return [...listed, ...others.length > 0 ? [`Also ${others.join(", ")}`] : []].join("\n");
}

function options(
  points: readonly RooflinePoint[],
  roofs: Roofs | undefined,
  palette: Palette,
  { width, height }: Size,
): Plot.PlotOptions {
  const copy = roofs && roofs.copyBytesPerSecond / 1e9;
  const arithmetic = (roofs?.flopsPerSecond ?? Infinity) / 1e9;
  const matrices = (roofs?.matrixFlopsPerSecond ?? Infinity) / 1e9;
  const ridgeOf = (level: number): number[] => copy && level < Infinity ? [level / copy] : [];
  const ridges = [arithmetic, matrices].flatMap(ridgeOf);
  const across = paddedExtent([...points.map(({ x }) => x), ...ridges], MARGIN);
  const roofAt = (level: number): Coordinates[] =>
    (copy ? [across[0], ...ridgeOf(level), across[1]] : [])
      .map((x) => ({ x, y: Math.min(x * copy!, level) }));
  const roof = roofAt(arithmetic);
  const matrixRoof = matrices < Infinity ? roofAt(matrices) : [];
  const heights = [...points, ...roof.slice(1), ...matrixRoof.slice(1)].map(({ y }) => y);
  const up = paddedExtent(heights, MARGIN);
  const frame = {
    left: MARGINS.marginLeft,
    right: width - MARGINS.marginRight,
    top: MARGINS.marginTop,
    bottom: height - MARGINS.marginBottom,
  };
  const x = Plot.scale({ x: { type: "log", domain: across, range: [frame.left, frame.right] } });
  const y = Plot.scale({ y: { type: "log", domain: up, range: [frame.bottom, frame.top] } });
  const pixelOf = (point: Coordinates): Coordinates => ({
    x: x.apply(point.x),
    y: y.apply(point.y),
  });
  // A merged dot stands for its slowest kernel, with a line to each of the others.
  const speedOf = ({ entry, y }: RooflinePoint): number => entry.roofShare ?? y;
  const dots = clusters(points, pixelOf)
    .map((members) => members.toSorted((left, right) => speedOf(left) - speedOf(right)));
  const spokes = dots.flatMap(([slowest, ...others]) => others.map((it) => [slowest, it]));
  const labels = placeLabels(dots.map((it) => ({ ...pixelOf(it[0]), text: labelOf(it) })), frame);
  const inData = (pixel: Coordinates): Coordinates => ({
    x: x.invert!(pixel.x),
    y: y.invert!(pixel.y),
  });
  const at = { x: "x", y: "y" };
  return {
    x: { ...logAxis(across, 10, 6), tickFormat: formatTick, label: "FLOP per byte" },
    y: { ...logAxis(up, 10, 7), label: "GFLOP/s" },
    marks: [
      Plot.areaY(roof, { x: "x", y1: up[0], y2: "y", fillOpacity: 0.05, clip: "frame" }),
      [roof, matrixRoof].map((line) => Plot.line(line, { ...at, ...ROOF, clip: "frame" })),
      Object.entries({ "f32": roof, "subgroup matrices": matrixRoof })
        .filter(([, line]) => line.length > 2)
        .map(([name, line]) =>
          Plot.text(line.slice(-1), { ...at, text: () => name, textAnchor: "end", dy: -8 })
        ),
      Plot.line(
        labels.flatMap(({ dot, edge }, z) => [dot, edge].map((end) => ({ ...inData(end), z }))),
        { ...at, z: "z", strokeWidth: 0.75, strokeOpacity: 0.6 },
      ),
      Plot.text(labels.map(({ centre, text }) => ({ ...inData(centre), text })), {
        ...at,
        text: "text",
        className: "labels",
      }),
      Plot.line(spokes.flatMap((ends, z) => ends.map((end) => ({ ...end, z }))), {
        ...at,
        z: "z",
        stroke: ({ entry }) => palette.colour(entry.family),
        strokeWidth: 4,
        strokeOpacity: 0.5,
      }),
      Plot.dot(dots.map((members) => ({ ...members[0], members })), {
        ...at,
        r: 5,
        fill: ({ entry }) => palette.colour(entry.family),
        title: ({ members }) => detailsOf(members),
        className: "focusable",
      }),
    ],
  };
}

/** A roofline for each platform that has results with both bytes and arithmetic. */
export function rooflines(dom: Document, report: Report): Markup[] {
  const charts = report.platforms.map((it) => ({ platform: it, points: pointsOf(report, it) }))
    .filter(({ points }) => points.length > 0);
  const familiesOf = (points: readonly RooflinePoint[]): string[] =>
    points.map((it) => it.entry.family);
  const palette = new Palette([...new Set(charts.flatMap(({ points }) => familiesOf(points)))]);
  return charts.map(({ platform, points }) => {
    const run = roofRun(report, platform);
    const runs = new Set(points.map(({ entry }) => entry.run.name));
    return card(
      { title: platform.label, note: [...runs].join(", ") },
      palette.legend(familiesOf(points), ...run ? [["dash", `roofs of ${run.name}`] as const] : []),
      wideChart(
        dom,
        `Roofline of ${platform.label}`,
        360,
        (size) => options(points, run?.saved.roofs, palette, size),
      ),
    );
  });
}
