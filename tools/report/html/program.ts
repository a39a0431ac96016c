// The kernels of a program that `inspect` recorded.

import { isTimed } from "../../../bench/results/rates.ts";
import type { Finding, Result } from "../../../bench/results/results.ts";
import { counted, formatShare, formatTime } from "../../../bench/results/units.ts";
import { distinctFindings } from "../../output/findings.ts";
import { coverageNote } from "../../output/results_table.ts";
import { joined } from "../../output/table.ts";
import { type Entry, originOf, type Run } from "../model.ts";
import { countsByCause, measuredText, statusFigure } from "../tables/cells.ts";
import { programTimeOf, rankedEntries, totalOf } from "../tables/kernels.ts";
import { barStyle, breakable, card } from "./cards.ts";
import { findingMarkup, lineCounts } from "./findings.ts";
import { type Content, type Markup, tag } from "./markup.ts";

/** A shader with each finding under its line, and each line's counts beside it. */
function listing(result: Result, findings: readonly Finding[]): Content {
  const [counts, byLine] = [lineCounts(result), Map.groupBy(findings, ({ line }) => line)];
  const texts = result.code?.trimEnd().split(/\r\n?|\n/) ?? [];
  const withoutPlace = ({ kind, severity, message, caller, count }: Finding): Finding => (
    { kind, severity, message, count, caller: caller === result.caller ? undefined : caller }
  );
  const lines = texts.map((text, index) => {
    const [found = [], margin] = [byLine.get(index + 1), counts.get(index + 1)];
    return tag(
      found.length > 0 ? `li.has-${found[0].severity}` : "li",
      tag("code", { "data-line": index + 1 }, text),
      margin && tag("span.margin", margin),
      found.map(withoutPlace).map(findingMarkup),
    );
  });
  const unplaced = findings.filter(({ line }) => !line || line > texts.length);
  return [unplaced.map(findingMarkup), lines.length > 0 && tag("ol.listing", lines)];
}

/** A kernel's figures, which open to its source. */
function kernelFold(entry: Entry, programNs: number): Markup {
  const { result, result: { id, calls, caller, reason, sanitized, diagnosis } } = entry;
  const findings = distinctFindings([result]);
  const share = totalOf(entry) / programNs;
  const status = statusFigure(result);
  const figures = joined(
    calls !== undefined && counted(calls, "call"),
    isTimed(result) && `${measuredText(formatTime(result.medianNs), result)} each`,
    share > 0 && `${formatTime(totalOf(entry))} in all`,
    findings.length > 0 && counted(findings.length, "finding"),
  );
  const summary = [
    tag("h3", breakable(id.replace(/^inspect\/(.*)\/yours$/s, "$1"))),
    tag("span.note", figures),
    tag(`span.chip.${status.isWarned ? "unchecked" : result.status}`, status.text),
    share > 0 && tag("span.share", { style: barStyle(share) }, formatShare(share)),
  ];
  const note = joined(
    !findings.some(({ kind }) => reason?.startsWith(kind)) && reason,
    sanitized && coverageNote(sanitized),
    caller && `first dispatched at ${caller}`,
  );
  const details = [diagnosis && tag("p.reason", diagnosis), tag("p.note", note)];
  return tag("details.card.kernel", tag("summary", summary), details, listing(result, findings));
}

/** What a run covers, and then its kernels, the costliest first. */
export function programCards(run: Run): Markup[] {
  const entries = rankedEntries(run);
  const programNs = programTimeOf(entries);
  const time = programNs > 0 && `the timed kernels take ${formatTime(programNs)} in all`;
  const gaps = run.saved.gaps?.map((gap) => tag("p.warning", gap));
  return [
    card({ title: originOf(run), note: joined(countsByCause(run.saved), time) }, gaps),
    tag("div.stack.kernels", { "data-clip": 12 }, entries.map((it) => kernelFold(it, programNs))),
  ];
}
