// What the workbench says of a run.

import { partsOf } from "../../../bench/results/ids.ts";
import { isTimed, ratesOf } from "../../../bench/results/rates.ts";
import type { Result, Results } from "../../../bench/results/results.ts";
import { counted } from "../../../bench/results/units.ts";
import { describeRatios } from "../../../bench/try/ratios.ts";
import { YOURS } from "../../../bench/try/variants.ts";
import { explainedResults, kernelTable, modelNote } from "../../output/explanation.ts";
import { hasWarning } from "../../output/findings.ts";
import { coverageNote, roofPhrases } from "../../output/results_table.ts";
import { joined, type Table, tableOf } from "../../output/table.ts";
import { tableMarkup } from "../../report/html/cards.ts";
import { COUNTS_KEY, problemCards } from "../../report/html/findings.ts";
import { type Content, type Markup, tag } from "../../report/html/markup.ts";
import { problemsIn } from "../../report/problems.ts";
import { shareFigure, timeFigure } from "../../report/tables/cells.ts";
import type { DeviceDescription, Failure } from "../messages.ts";
import { readShader } from "./own_shader.ts";

/** Whether a result is of the author's shader, and not of kgauge's beside it. */
export function isYours({ id }: Result): boolean {
  return partsOf(id).variant === YOURS;
}

function isPartlySanitized({ status, sanitized }: Result): boolean {
  const { workgroups = 0, of = 1, reason } = sanitized ?? {};
  return status !== "bypassed" && (workgroups < of || reason !== undefined);
}

/** Whether the sanitizer could have run more of a launch than it did. */
export function isSampled({ status, sanitized }: Result): boolean {
  return status !== "fail" && !!sanitized && !sanitized.reason &&
    sanitized.workgroups < sanitized.of;
}

function rivalsOf({ id }: Result, { results }: Results): Result[] {
  return results.filter((it) => partsOf(it.id).caseId === partsOf(id).caseId);
}

function timesTable(run: Results): Table {
  const rows = run.results.filter(isYours).map((yours) => {
    const ours = rivalsOf(yours, run).find((it) => !isYours(it));
    const { roofShare, copyShare } = isTimed(yours) ? ratesOf(yours, run) : {};
    return {
      "shape": partsOf(yours.id).name,
      "yours": timeFigure(yours),
      "kgauge's tuned": ours && timeFigure(ours),
      "of roof": shareFigure(roofShare ?? copyShare),
    };
  });
  return { title: "Times", ...tableOf(rows, ["shape"]) };
}

/** What the margin's counts mean, and the totals of the author's kernel beside ours. */
function countsFold(yours: Result, run: Results): Markup {
  return tag(
    "details",
    tag("summary.note", `The margin counts memory traffic at ${partsOf(yours.id).name}`),
    tag("p.note", `${COUNTS_KEY} ${modelNote(yours.counts!)}`),
    tableMarkup({ ...kernelTable(rivalsOf(yours, run), run), title: "Totals" }, { plain: true }),
  );
}

/** It is green only if there is nothing to add. */
export function headline(run: Results): Markup {
  const yours = run.results.filter(isYours);
  const count = (status: string): number => yours.filter((it) => it.status === status).length;
  const of = `of ${counted(yours.length, "shape")}`;
  if (count("fail") > 0) return tag("p.headline.fail", `✗ Failed on ${count("fail")} ${of}`);
  if (run.interrupted) return tag("p.headline", `${count("pass")} right so far`);
  const doubts = [
    yours.some(hasWarning) && "with warnings",
    yours.some(isPartlySanitized) && "only partly sanitized",
    count("bypassed") > 0 && `${count("bypassed")} not run`,
  ].filter(Boolean);
  if (count("pass") === yours.length && doubts.length === 0) {
    return tag("p.headline.pass", `✓ Verified on ${count("pass")} ${of}`);
  }
  let claim = "Nothing was checked";
  if (count("unchecked") > 0) claim = "Answers not checked, for lack of a reference";
  if (count("pass") > 0) claim = `Right answers on ${count("pass")} ${of}`;
  return tag("p.headline.unchecked", `⚠ ${[claim, ...doubts].join(", ")}`);
}

/** The verdict, what is wrong, and then the times. */
export function verdictView(run: Results): Content {
  const yours = run.results.filter(isYours);
  const [largest] = explainedResults(yours);
  const notes = [
    run.roofs && run.results.some(isTimed) && `Roofs: ${joined(...roofPhrases(run))}`,
    ...new Set(yours.map(({ status, reason }) => status === "bypassed" && reason)),
    ...yours.filter(isPartlySanitized)
      .map(({ id, sanitized }) => sanitized && `${partsOf(id).name}: ${coverageNote(sanitized)}`),
  ];
  return [
    headline(run),
    problemCards(problemsIn(yours, "")),
    tableMarkup(timesTable(run), { plain: true }),
    // The last shape is the largest.
    [describeRatios(run.results).at(-1), largest?.diagnosis].map((it) => it && tag("p", it)),
    largest?.counts && countsFold(largest, run),
    notes.map((note) => note && tag("p.note", note)),
  ];
}

/** Why a device cannot run a shader, where that shows without compiling it. */
export function obstacleTo(code: string, device?: DeviceDescription): string | undefined {
  if (!device) return undefined;
  const { features, limits } = device;
  const shader = readShader(code);
  const lacking = (["f16", "subgroups"] as const)
    .find((feature) => shader?.enables.includes(feature) && !features.includes(feature));
  if (lacking) {
    return `This shader needs ${lacking}, which this browser does not offer on this device.`;
  }
  const counts = shader?.entryPoints
    .map(({ variables }) => variables.filter(({ space }) => space === "storage").length);
  if (!counts?.length || Math.min(...counts) <= limits.storageBuffers) return undefined;
  return `This shader binds ${Math.min(...counts)} storage buffers. This browser allows ` +
    `${limits.storageBuffers + 1} on this device, and kgauge needs one of those for timing.`;
}

/** What the workbench says of a shader that never ran. */
export function failureView({ line, message }: Failure, obstacle?: string): Content {
  if (obstacle) {
    return [tag("p.headline.unchecked", "⚠ Cannot run on this device"), tag("p", obstacle)];
  }
  const verdict = line ? "✗ Does not compile" : "✗ Cannot run";
  return [tag("p.headline.fail", verdict), tag("pre.source", message)];
}
