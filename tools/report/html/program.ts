import { isTimed } from "../../../bench/results/rates.ts";
import type { Finding, Result } from "../../../bench/results/results.ts";
import { formatPercent, formatTime } from "../../../bench/results/units.ts";
import { distinctFindings } from "../../output/findings.ts";
import { coverageNote } from "../../output/results_table.ts";
import { originOf, type Run } from "../model.ts";
import { counted, countsByCause, joined, statusFigure, timeFigure } from "../tables/block.ts";
import { programTimeOf, rankedResults, totalOf } from "../tables/kernels.ts";
import { breakable, card } from "./blocks.ts";
import { lineCounts } from "./line_counts.ts";
import { box, type Content, element, type Markup } from "./markup.ts";
import { findingMarkup } from "./problems.ts";

/** A shader with each finding under its line, and each line's counts beside it. */
function listing(result: Result, code: string, findings: readonly Finding[]): Content {
  const [counts, byLine] = [lineCounts(result), Map.groupBy(findings, ({ line }) => line)];
  const texts = code.trimEnd().split(/\r\n?|\n/);
  const withoutPlace = ({ kind, severity, message, caller, count }: Finding): Finding => (
    { kind, severity, message, count, caller: caller === result.caller ? undefined : caller }
  );
  const lines = texts.map((text, index) => {
    const [found = [], margin] = [byLine.get(index + 1), counts.get(index + 1)];
    return box(
      "li",
      found.length > 0 ? `has-${found[0].severity}` : "",
      element("code", { "data-line": index + 1 }, text),
      margin && box("span", "margin", margin),
      found.map(withoutPlace).map(findingMarkup),
    );
  });
  const unplaced = findings.filter(({ line }) => !line || line > texts.length);
  return [unplaced.map(findingMarkup), box("ol", "listing", lines)];
}

/** A kernel's figures, which open to its source. */
function kernelFold(result: Result, programNs: number): Markup {
  const { id, calls, caller, code, reason, sanitized, diagnosis } = result;
  const findings = distinctFindings(result);
  const share = totalOf(result) / programNs;
  const status = statusFigure(result);
  const figures = joined(
    calls !== undefined && counted(calls, "call"),
    isTimed(result) && `${timeFigure(result).text.replace(" ⚠", "")} each`,
    share > 0 && `${formatTime(totalOf(result))} in all`,
    findings.length > 0 && counted(findings.length, "finding"),
  );
  const summary = box(
    "summary",
    "",
    box("h3", "", breakable(id.replace(/^inspect\/(.*)\/yours$/s, "$1"))),
    box("span", "note", figures),
    box("span", `chip ${status.isWarned ? "unchecked" : result.status}`, status.text),
    share > 0 && element(
      "span",
      { class: "share", style: `--bar:${Math.round(100 * share)}%` },
      formatPercent(share, share < 0.0995 ? 1 : 0),
    ),
  );
  const isTold = findings.some(({ kind }) => reason?.startsWith(kind));
  return box(
    "details",
    "card kernel",
    summary,
    diagnosis && box("p", "reason", diagnosis),
    box(
      "p",
      "note",
      joined(
        !isTold && reason,
        sanitized && coverageNote(sanitized),
        caller && `first dispatched at ${caller}`,
      ),
    ),
    code === undefined ? findings.map(findingMarkup) : listing(result, code, findings),
  );
}

/** A run of `inspect`: what it covers, and then its kernels, the costliest first. */
export function programCards(run: Run): Markup[] {
  const { saved } = run;
  const programNs = programTimeOf(saved);
  const note = joined(
    countsByCause(saved),
    programNs > 0 && `the timed kernels take ${formatTime(programNs)} in all`,
  );
  const kernels = rankedResults(saved).map((result) => kernelFold(result, programNs));
  return [
    card({ title: originOf(run), note }, saved.gaps?.map((gap) => box("p", "warning", gap))),
    element("div", { class: "stack kernels", "data-clip": 12 }, kernels),
  ];
}
