import type { Finding, Result } from "../../bench/results/results.ts";
import { cellText } from "./printable.ts";
import { toCodeBlock } from "./table.ts";

/** A longer line, as in a minified shader, is cut to this much around the caret. */
const MOST_SOURCE_CHARACTERS = 120;

/** A finding in one line, as compilers write them: `file:line:column: error: kind: message`. */
export function findingLine({ file, line, column, severity, kind, message }: Finding): string {
  const place = [file, line, line && column].filter((part) => part !== undefined).join(":");
  return [place, severity, kind, message].filter(Boolean).join(": ");
}

function excerpt({ source, line = 1, column }: Finding): string[] {
  if (source === undefined) return [];
  const at = (column ?? 1) - 1;
  const isLong = source.length > MOST_SOURCE_CHARACTERS;
  const start = isLong ? Math.max(0, at - MOST_SOURCE_CHARACTERS / 2) : 0;
  const shown = (end: number): string =>
    cellText(source.slice(start, end).replace(/\r$/, "").replaceAll("\t", "  "));
  const gutter = " ".repeat(String(line).length);
  return [
    `  ${line} | ${shown(start + MOST_SOURCE_CHARACTERS)}`,
    ...column === undefined ? [] : [`  ${gutter} | ${" ".repeat(shown(at).length)}^`],
  ];
}

/** One fault shows at every size, with other indices in its message. */
function identityOf(finding: Finding): string {
  return findingLine({ ...finding, message: finding.message.replace(/\d+/g, "") });
}

/** Printable lines for each distinct finding, errors first: its place, a caret, and who has it. */
export function describeFindings(results: readonly Result[], { withIds = true } = {}): string[] {
  const all = results.flatMap(({ id, findings = [] }) => findings.map((it) => ({ id, ...it })));
  return [...Map.groupBy(all, identityOf).values()]
    .sort(([left], [right]) => left.severity.localeCompare(right.severity))
    .map((sightings) => {
      const [first] = sightings;
      const others = new Set(sightings.map(({ id }) => id)).size - 1;
      return [
        findingLine(first),
        ...excerpt(first),
        ...withIds ? [`  in ${first.id}${others > 0 ? ` and ${others} more` : ""}`] : [],
      ].join("\n");
    });
}

/** The findings, for a terminal or as Markdown. */
export function renderFindings(results: readonly Result[], markdown = false): string[] {
  return describeFindings(results).map((text) => markdown ? toCodeBlock(text) : text);
}
