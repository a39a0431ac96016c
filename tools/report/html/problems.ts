import type { Finding } from "../../../bench/results/results.ts";
import { callerText, placeText } from "../../output/findings.ts";
import { byCause, type ReportedProblem } from "../problems.ts";
import { breakable } from "./blocks.ts";
import { box, type Content, element, type Markup } from "./markup.ts";

const CHIPS = { error: "fail", warning: "unchecked", note: "bypassed" } as const;

/** A finding, over its line of source. */
export function findingMarkup(finding: Finding): Content {
  const { kind, severity, message, line, source } = finding;
  const place = placeText(finding);
  return [
    box(
      "p",
      "finding",
      [box("span", `chip ${CHIPS[severity]}`, kind), " "],
      severity !== "error" && [box("span", "note", severity), " "],
      place && [box("code", "", place), " "],
      message,
    ),
    source && box("pre", "source", line && box("span", "note", `${line}  `), source.trim()),
    finding.caller && box("p", "note", callerText(finding)),
  ];
}

function problemMarkup(
  { cause, ids: [id, ...others], origin, reason, findings }: ReportedProblem,
): Markup {
  const listed = others.map((other) => box("li", "", breakable(other)));
  return box(
    "li",
    `item problem${cause === "warning" || cause === "note" ? " passed" : ""}`,
    box("p", "id", breakable(id)),
    origin && box("p", "note", origin),
    reason && box("p", "reason", reason),
    findings.map(findingMarkup),
    others.length > 0 &&
      box(
        "details",
        "note",
        box("summary", "", `and ${others.length} alike`),
        box("ul", "", listed),
      ),
  );
}

/** A card for each cause of failure, and for warnings and notes, with findings over their source lines. */
export function problemCards(problems: readonly ReportedProblem[]): Markup[] {
  return byCause(problems).map(({ title, about, cause, problems }) => {
    const count = problems.flatMap(({ ids }) => ids).length;
    const isGrave = cause === "wrong result" || cause === "unsafe";
    return box(
      "article",
      `card ${isGrave ? "grave" : cause === "note" ? "" : "doubtful"}`,
      box("header", "", box("h3", "", `${title}: ${count}`), box("p", "note", about)),
      element("ul", { class: "problems", "data-clip": 4 }, problems.map(problemMarkup)),
    );
  });
}
