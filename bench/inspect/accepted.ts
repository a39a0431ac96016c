// Findings that a user has accepted, so that only new ones fail.

import * as v from "valibot";
import { InputError } from "../../kernels/runtime/mod.ts";
import type { Finding, Result } from "../results/results.ts";

const FORMAT = 1;

const FILE = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    format: v.literal(FORMAT),
    accepted: v.array(v.looseObject({ kernel: v.string(), kind: v.string(), source: v.string() })),
  }),
);

/** A finding by what edits elsewhere leave alone: its kernel's name, its kind and its line's text. */
export interface AcceptedFinding {
  kernel: string;
  kind: string;
  source: string;
}

/** The number that tells kernels of one name apart shifts when another is added, so it is left out. */
function acceptanceOf({ file = "", kind, source = "" }: Finding): AcceptedFinding {
  return { kernel: file.replace(/#\d+$/, ""), kind, source: source.trim().replace(/\s+/g, " ") };
}

/** Whether a finding is among those accepted. */
export function isAccepted(finding: Finding, accepted: readonly AcceptedFinding[]): boolean {
  const { kernel, kind, source } = acceptanceOf(finding);
  return accepted.some((it) => it.kernel === kernel && it.kind === kind && it.source === source);
}

/** Reads a file of accepted findings. */
export function parseAccepted(text: string, path: string): AcceptedFinding[] {
  if (!text.trim()) return [];
  const parsed = v.safeParse(FILE, text);
  if (parsed.success) return parsed.output.accepted;
  throw new InputError(`${path} is no file of accepted findings in format ${FORMAT}`);
}

/** The text of a file that keeps `accepted`, and adds the errors and warnings of `results`. */
export function acceptedText(
  accepted: readonly AcceptedFinding[],
  results: readonly Result[],
): string {
  const all = [...accepted];
  for (const finding of results.flatMap(({ findings = [] }) => findings)) {
    if (finding.severity !== "note" && !isAccepted(finding, all)) all.push(acceptanceOf(finding));
  }
  return `${JSON.stringify({ format: FORMAT, accepted: all }, null, 2)}\n`;
}
