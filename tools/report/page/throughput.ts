import * as Plot from "@observablehq/plot";
import { byOperation, type Report, seriesOf, timed, type TimedEntry } from "../model.ts";
import { card } from "./blocks.ts";
import { bytesAxis, chart, Palette, ROOF } from "./chart.ts";
import type { Markup } from "./html.ts";
import { describe } from "./roofline.ts";

function bytesOf({ result }: TimedEntry): number {
  return result.bytes!;
}

/** Each series' best in each doubling of size. A line through every dtype and layout zigzags. */
function envelope(entries: readonly TimedEntry[]): TimedEntry[] {
  const bins = Map.groupBy(entries, (it) => `${Math.round(Math.log2(bytesOf(it)))} ${it.series}`);
  return Array.from(
    bins.values(),
    (bin) => bin.reduce((best, it) => it.gbPerSecond > best.gbPerSecond ? it : best),
  ).sort((left, right) => bytesOf(left) - bytesOf(right));
}

function deviceCharts(entries: TimedEntry[], palette: Palette, note?: string): Markup[] {
  const roof = entries[0].device.gbPerSecond;
  const top = entries.reduce((most, { gbPerSecond }) => Math.max(most, gbPerSecond), roof ?? 0);
  const colour = ({ series }: TimedEntry): string => palette.colour(series);
  const point = { x: bytesOf, y: "gbPerSecond" };
  return [...byOperation(entries)]
    .filter(([, members]) => new Set(members.map(bytesOf)).size > 1)
    .map(([title, members]) =>
      card(
        { title, note },
        palette.legend(seriesOf(members)),
        chart(`Throughput of ${title} against size`, {
          x: bytesAxis(members.map(bytesOf), "bytes moved"),
          y: { domain: [0, 1.05 * top], ticks: 4, grid: true, label: "GB/s" },
          color: { type: "identity" },
          marks: [
            Plot.ruleY(roof ? [roof] : [], ROOF),
            Plot.line(envelope(members), { ...point, z: "series", stroke: colour }),
            Plot.dot(members, { ...point, fill: colour, fillOpacity: 0.7, title: describe }),
          ],
        }),
      )
    );
}

/** A chart for each operation that was timed at two or more sizes. */
export function throughputCharts({ entries, devices }: Report): Markup[] {
  const points = timed(entries).filter(({ gbPerSecond }) => gbPerSecond > 0);
  const palette = new Palette([...new Set(["tuned", "torch", ...seriesOf(points)])]);
  return [...Map.groupBy(points, ({ device }) => device)].flatMap(([{ name }, members]) =>
    deviceCharts(members, palette, devices.length > 1 ? name : undefined)
  );
}
