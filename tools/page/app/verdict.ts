import { partsOf } from "../../../bench/results/ids.ts";
import { isTimed } from "../../../bench/results/rates.ts";
import type { Result, Results } from "../../../bench/results/results.ts";
import { formatNumber } from "../../../bench/results/units.ts";
import { YOURS } from "../../../bench/try/variants.ts";
import { describeRatios } from "../../../bench/try/ratios.ts";
import { explainedResults, kernelTable, modelNote } from "../../output/explanation.ts";
import { hasWarning } from "../../output/findings.ts";
import { coverageNote } from "../../output/results_table.ts";
import type { Block } from "../../output/table.ts";
import { table } from "../../report/html/blocks.ts";
import { COUNTS_KEY } from "../../report/html/line_counts.ts";
import { box, type Content, type Markup } from "../../report/html/markup.ts";
import { problemCards } from "../../report/html/problems.ts";
import { problemsIn } from "../../report/problems.ts";
import { columnsOf, counted, joined, shareFigure, timeFigure } from "../../report/tables/block.ts";
import { roofShareOf } from "../../report/tables/kernels.ts";
import type { DeviceDescription, Failure } from "../messages.ts";
import { readShader } from "./read_shader.ts";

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

function timesBlock(run: Results): Block {
  const cases = Map.groupBy(run.results, ({ id }) => partsOf(id).caseId);
  const rows = [...cases.values()].flatMap((results) => {
    const [yours, ours] = [results.find(isYours), results.find((it) => !isYours(it))];
    if (!yours) return [];
    const share = shareFigure(roofShareOf(yours, run));
    return [[partsOf(yours.id).name, timeFigure(yours), ours ? timeFigure(ours) : "", share]];
  });
  const columns = columnsOf(["shape"], ["yours", "kgauge's tuned", "of roof"]);
  return { title: "Times", columns, rows };
}

/** What the margin's counts mean, and the totals of the author's kernel beside ours. */
function countsFold(yours: Result, run: Results): Markup {
  const { caseId, name } = partsOf(yours.id);
  const rivals = run.results.filter(({ id }) => partsOf(id).caseId === caseId);
  return box(
    "details",
    "",
    box("summary", "note", `The margin counts memory traffic at ${name}`),
    box("p", "note", `${COUNTS_KEY} ${modelNote(yours.counts!)}`),
    table({ ...kernelTable(rivals, run), title: "Totals" }, { plain: true }),
  );
}

/** It is green only if there is nothing to add. */
export function headline(run: Results): Markup {
  const yours = run.results.filter(isYours);
  const count = (status: string): number => yours.filter((it) => it.status === status).length;
  const of = `of ${counted(yours.length, "shape")}`;
  if (count("fail") > 0) return box("p", "headline fail", `✗ Failed on ${count("fail")} ${of}`);
  if (run.interrupted) return box("p", "headline", `${count("pass")} right so far`);
  const doubts = [
    yours.some(hasWarning) && "with warnings",
    yours.some(isPartlySanitized) && "only partly sanitized",
    count("bypassed") > 0 && `${count("bypassed")} not run`,
  ].filter(Boolean);
  if (count("pass") === yours.length && doubts.length === 0) {
    return box("p", "headline pass", `✓ Verified on ${count("pass")} ${of}`);
  }
  const claim = count("pass") > 0
    ? `Right answers on ${count("pass")} ${of}`
    : count("unchecked") > 0
    ? "Answers not checked, for lack of a reference"
    : "Nothing was checked";
  return box("p", "headline unchecked", `⚠ ${[claim, ...doubts].join(", ")}`);
}

/** What the workbench says of a run: the verdict, what is wrong, then the times. */
export function verdictView(run: Results): Content {
  const yours = run.results.filter(isYours);
  const { copyBytesPerSecond: copy, flopsPerSecond: flops } = run.roofs ?? {};
  const [largest] = explainedResults(yours);
  const notes = [
    copy && run.results.some(isTimed) && "Roofs: " + joined(
        `copy ${formatNumber(copy / 1e9)} GB/s`,
        flops !== undefined && `f32 ${formatNumber(flops / 1e9)} GFLOP/s`,
      ),
    ...new Set(yours.map(({ status, reason }) => status === "bypassed" && reason)),
    ...yours.filter(isPartlySanitized)
      .map(({ id, sanitized }) => sanitized && `${partsOf(id).name}: ${coverageNote(sanitized)}`),
  ];
  return [
    headline(run),
    problemCards(problemsIn(yours, "")),
    table(timesBlock(run), { plain: true }),
    // The last shape is the largest.
    [describeRatios(run.results).at(-1), largest?.diagnosis].map((it) => it && box("p", "", it)),
    largest?.counts && countsFold(largest, run),
    notes.map((note) => note ? box("p", "note", note) : undefined),
  ];
}

/** Why a device cannot run a shader, where that shows without compiling it. */
export function obstacleTo(
  code: string,
  { features, limits }: DeviceDescription,
): string | undefined {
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
    return [box("p", "headline unchecked", "⚠ Cannot run on this device"), box("p", "", obstacle)];
  }
  return [
    box("p", "headline fail", line ? "✗ Does not compile" : "✗ Cannot run"),
    box("pre", "source", message),
  ];
}
