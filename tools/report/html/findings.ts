// Findings, and the counts that stand beside a shader's lines. The workbench shows both too.

import type { Finding, Result } from "../../../bench/results/results.ts";
import { isWasteful, type LineTraffic, trafficByLine } from "../../../bench/results/traffic.ts";
import { formatPercent } from "../../../bench/results/units.ts";
import { callerText, placeText } from "../../output/findings.ts";
import { byCause, type ReportedProblem } from "../problems.ts";
import { breakable, card } from "./cards.ts";
import { type Content, type Markup, tag } from "./markup.ts";

const CHIPS = { error: "fail", warning: "unchecked", note: "bypassed" } as const;

const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** What the counts beside a shader's lines mean. */
export const COUNTS_KEY = "Each count is a line's memory transactions: 32-byte sectors " +
  "of storage, or passes through the banks of workgroup memory. A ratio such as 8× compares " +
  "them with the fewest that could move the same bytes. Tap a count for details.";

/** A finding, over its line of source. */
export function findingMarkup(finding: Finding): Content {
  const { kind, severity, message, line, source, caller } = finding;
  const place = placeText(finding);
  const labels = [
    [tag(`span.chip.${CHIPS[severity]}`, kind), " "],
    severity !== "error" && [tag("span.note", severity), " "],
    place && [tag("code", place), " "],
  ];
  return [
    tag("p.finding", labels, message),
    source && tag("pre.source", line && tag("span.note", `${line}  `), source.trim()),
    caller && tag("p.note", callerText(finding)),
  ];
}

function problemMarkup({ cause, ids, origin, reason, findings }: ReportedProblem): Markup {
  const others = ids.slice(1).map((id) => tag("li", breakable(id)));
  return tag(
    cause === "warning" || cause === "note" ? "li.item.problem.passed" : "li.item.problem",
    tag("p.id", breakable(ids[0])),
    origin && tag("p.note", origin),
    reason && tag("p.reason", reason),
    findings.map(findingMarkup),
    others.length > 0 &&
      tag("details.note", tag("summary", `and ${others.length} alike`), tag("ul", others)),
  );
}

/** A card for each cause of failure, and for warnings and notes. */
export function problemCards(all: readonly ReportedProblem[]): Markup[] {
  return byCause(all).map(({ title, about, cause, problems }) => {
    const isGrave = cause === "wrong result" || cause === "unsafe";
    const tone = isGrave ? "grave" : cause === "note" ? "" : "doubtful";
    return card(
      { title: `${title}: ${problems.flatMap(({ ids }) => ids).length}`, note: about, tone },
      tag("ul", { "data-clip": 4 }, problems.map(problemMarkup)),
    );
  });
}

function countMarkup(traffic: LineTraffic): Markup {
  const { space, requests, transactions, ideal, share } = traffic;
  const cost = space === "storage" ? "sectors of storage" : "passes through the banks";
  const title = `${WHOLE.format(requests)} requests cost ${WHOLE.format(transactions)} ${cost}; ` +
    `the ideal is ${WHOLE.format(ideal)}. That is ${formatPercent(share)} of the kernel's traffic.`;
  const count = SHORT.format(transactions);
  if (!isWasteful(traffic)) return tag("span.count", { title }, count);
  return tag("span.count.warned", { title }, `${count} ${SHORT.format(transactions / ideal)}×`);
}

/** What stands in the margin of each line that touches memory, by the line's number. */
export function lineCounts(result: Pick<Result, "accesses">): Map<number, Markup[]> {
  const lines = Map.groupBy(trafficByLine(result), ({ line }) => line);
  return new Map(Array.from(lines, ([line, spaces]) => [line, spaces.map(countMarkup)]));
}
