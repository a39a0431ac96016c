import type { Result } from "../../../bench/results/results.ts";
import { type LineTraffic, trafficByLine } from "../../../bench/results/traffic.ts";
import { formatPercent } from "../../../bench/results/units.ts";
import { element, type Markup } from "./markup.ts";

const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** A line that costs this many times its ideal is marked. */
const WASTEFUL = 1.5;

/** What the counts beside a shader's lines mean. */
export const COUNTS_KEY = "Each count is a line's memory transactions: 32-byte sectors " +
  "of storage, or passes through the banks of workgroup memory. A ratio such as 8× compares " +
  "them with the fewest that could move the same bytes. Tap a count for details.";

function countMarkup({ space, requests, transactions, ideal, share }: LineTraffic): Markup {
  const isWasteful = transactions >= WASTEFUL * ideal;
  const cost = space === "storage" ? "sectors of storage" : "passes through the banks";
  const title = `${WHOLE.format(requests)} requests cost ${WHOLE.format(transactions)} ${cost}; ` +
    `the ideal is ${WHOLE.format(ideal)}. That is ${formatPercent(share)} of the kernel's traffic.`;
  return element(
    "span",
    { class: isWasteful ? "count warned" : "count", title },
    SHORT.format(transactions),
    isWasteful && ` ${SHORT.format(transactions / ideal)}×`,
  );
}

/** What stands in the margin of each line that touches memory, by the line's number. */
export function lineCounts(result: Pick<Result, "accesses">): Map<number, Markup[]> {
  const lines = Map.groupBy(trafficByLine(result), ({ line }) => line);
  return new Map(Array.from(lines, ([line, spaces]) => [line, spaces.map(countMarkup)]));
}
