import * as Plot from "@observablehq/plot";
import { joined } from "../../output/table.ts";
import { type Entry, operationOf, type Report, runNames } from "../model.ts";
import { card, legend } from "./cards.ts";
import { bytesAxis, chart, colourOf, describe, ROOF, seriesKey } from "./chart.ts";
import type { Markup } from "./markup.ts";

function bytesOf({ result }: Entry): number {
  return result.bytes!;
}

/** Each variant's best in each doubling of size. A line through every layout would zigzag. */
function envelope(entries: readonly Entry[]): Entry[] {
  const bins = Map.groupBy(entries, (it) => `${Math.round(Math.log2(bytesOf(it)))} ${it.variant}`);
  return Array.from(
    bins.values(),
    (bin) => bin.reduce((best, it) => it.gbPerSecond! > best.gbPerSecond! ? it : best),
  ).sort((left, right) => bytesOf(left) - bytesOf(right));
}

/** A chart for each platform, operation and dtype that was timed at two or more sizes. */
export function throughputCharts(dom: Document, { platforms }: Report): Markup[] {
  const charts = platforms.flatMap((platform) => {
    const points = platform.entries.filter((it) => it.gbPerSecond);
    return [...Map.groupBy(points, (it) => `${operationOf(it)}/${it.dtype}`)]
      .filter(([, members]) => new Set(members.map(bytesOf)).size > 1)
      .map(([title, members]) => ({ platform, title, members }));
  });
  const variantsOf = (members: Entry[]): string[] => members.map(({ variant }) => variant);
  const all = charts.flatMap(({ members }) => variantsOf(members));
  const variants = [...new Set(["tuned", "torch", ...all])];
  const colour = ({ variant }: Entry): string => colourOf(variant, variants);
  const point = { x: bytesOf, y: "gbPerSecond" };
  return charts.map(({ platform, title, members }) => {
    const copy = (platform.roofRun?.saved.roofs?.copyBytesPerSecond ?? 0) / 1e9;
    const top = members.reduce((most, it) => Math.max(most, it.gbPerSecond!), copy);
    return card(
      { title, note: joined(platform.label, runNames(members).join(", ")) },
      legend(seriesKey(variantsOf(members), variants)),
      chart(dom, `Throughput of ${title} against size`, {
        x: bytesAxis(members.map(bytesOf), "bytes moved"),
        y: { domain: [0, 1.05 * top], ticks: 4, grid: true, label: "GB/s" },
        marks: [
          Plot.ruleY(copy ? [copy] : [], ROOF),
          Plot.line(envelope(members), { ...point, z: "variant", stroke: colour }),
          Plot.dot(members, { ...point, fill: colour, fillOpacity: 0.8, title: describe }),
        ],
      }),
    );
  });
}
