// Gives one kernel its verdict, from its recorded calls and from what the watch saw.

import { numel } from "../../kernels/runtime/mod.ts";
import { DEFAULT_MODEL } from "../../wgsl/check/traffic/counts.ts";
import type { Finding, MemoryModel, Result } from "../results/results.ts";
import { isSpeedNote } from "../results/traffic.ts";
import { type AcceptedFinding, isAccepted } from "./accepted.ts";
import { type CallReport, checkCall, KERNEL_STEPS } from "./check_call.ts";
import type { InspectedKernel } from "./kernels.ts";
import { nanFindings } from "./nan_origin.ts";
import type { CallEntry } from "./recording.ts";
import type { TypicalCall } from "./replay.ts";

/** The steps for one more try at a call whose first and last workgroups did not both end. */
const LONG_WORKGROUP_STEPS = 4 * KERNEL_STEPS;

/** How a kernel is checked. */
export interface KernelCheckOptions {
  /** `full` runs every workgroup of each recorded call, however long that takes. */
  sanitize?: "sample" | "full";
  /** Turns warnings into errors. */
  strict?: boolean;
  /** Findings to report as notes. */
  accepted?: readonly AcceptedFinding[];
  /** Counts memory traffic and arithmetic, for this model of a GPU. `{}` is the default model. */
  explain?: Partial<MemoryModel>;
  /** Ends it early, with the results so far. */
  signal?: AbortSignal;
}

/** Joins the findings of several calls: each place once, at its gravest, with a count. */
function merged(findings: readonly Finding[]): Finding[] {
  const placeOf = ({ kind, line, column }: Finding): string => `${kind} ${line} ${column}`;
  return Array.from(Map.groupBy(findings, placeOf).values(), (all) => ({
    ...all.find((it) => it.severity === "error") ?? all.find((it) => it.severity === "warning") ??
      all[0],
    count: all.length,
  }));
}

function withFinalSeverity(
  finding: Finding,
  { strict, accepted = [] }: KernelCheckOptions,
): Finding {
  if (finding.severity === "note") return finding;
  if (!isAccepted(finding, accepted)) return strict ? { ...finding, severity: "error" } : finding;
  return { ...finding, severity: "note", message: `(accepted) ${finding.message}` };
}

/** Sanitizes the recorded calls. `reason` tells why one of them could not be. */
async function checkCalls(
  kernel: InspectedKernel,
  { sanitize, signal }: KernelCheckOptions,
): Promise<{ findings: Finding[]; sanitized: Result["sanitized"]; typical?: TypicalCall }> {
  const findings: Finding[] = [];
  const sanitized = { workgroups: 0, of: 0, reason: kernel.unrecorded };
  let [steps, left] = [sanitize === "full" ? Infinity : KERNEL_STEPS, kernel.recorded];
  let typical: TypicalCall | undefined;
  let hasRetried = false;
  for (const call of kernel.recordedCalls()) {
    const workgroups = numel(call.grid);
    const ranFewer = (least: number, it: CallReport): boolean =>
      !it.refusal && it.workgroups < Math.min(least, workgroups) &&
      !it.findings.some(({ severity }) => severity === "error");
    const share = { stepBudget: Math.max(steps / left--, 0), signal };
    let report = await checkCall(kernel, call, share);
    if (ranFewer(hasRetried ? 1 : 2, report) && !sanitized.reason) {
      hasRetried = true;
      const longer = { stepBudget: LONG_WORKGROUP_STEPS, sampleSteps: 0, signal };
      report = await checkCall(kernel, call, longer);
    }
    sanitized.of += workgroups;
    if (report.refusal || ranFewer(1, report)) {
      const reason = report.refusal ?? "no workgroup ended within the budget; try --sanitize full";
      sanitized.reason ??= reason;
      continue;
    }
    steps -= report.steps;
    sanitized.workgroups += report.workgroups;
    findings.push(...report.findings.map((it) => ({ ...it, caller: call.caller })));
    // Only the GPU knows the grids of indirect calls, so the first is taken for the mean.
    const scale = (kernel.workgroups / kernel.calls || workgroups) / workgroups;
    if (workgroups > 0 && !(typical && distance(typical.scale) <= distance(scale))) {
      typical = { call, report, scale };
    }
  }
  if (kernel.unread > 0 || kernel.recorded === 0) {
    sanitized.reason ??= "the program ended before a call of it was submitted and read back";
  } else if (!typical) sanitized.reason ??= "its recorded calls have no workgroups";
  return { findings, sanitized, typical };
}

function distance(scale: number): number {
  return Math.abs(Math.log(scale));
}

/** Counts a call in a run of its own, since the model's subgroups may not be the device's. */
async function explained(
  kernel: InspectedKernel,
  { after: _, ...call }: CallEntry,
  { explain, sanitize, signal }: KernelCheckOptions,
): Promise<Pick<Result, "accesses" | "counts" | "findings">> {
  const { lanes: subgroupSize = DEFAULT_MODEL.lanes, banks } = explain!;
  const stepBudget = sanitize === "full" ? undefined : KERNEL_STEPS;
  const options = { explain: true, skipsChecks: true, subgroupSize, banks, stepBudget, signal };
  const report = await checkCall(kernel, call, options);
  return { ...report.explanation, findings: report.findings.filter(isSpeedNote) };
}

/** Checks a kernel. If it passes, this also gives the call to time. */
export async function checkKernel(
  kernel: InspectedKernel,
  options: KernelCheckOptions,
): Promise<{ result: Result; typical?: TypicalCall }> {
  const { id, calls, caller, shader } = kernel;
  const { findings: found, sanitized, typical } = await checkCalls(kernel, options);
  const nans = await nanFindings(kernel, options.signal);
  const { findings: notes = [], ...explanation } = options.explain && typical
    ? await explained(kernel, typical.call, options)
    : {};
  const findings = [...merged([...found, ...nans]), ...notes].map((it) =>
    withFinalSeverity(it, options)
  );
  const errors = new Set(findings.filter((it) => it.severity === "error").map(({ kind }) => kind));
  const status = errors.size > 0 ? "fail" : sanitized!.reason ? "unchecked" : "pass";
  const result: Result = {
    ...{ id, status, reason: [...errors].join(" and ") || sanitized!.reason, calls, caller },
    ...{ sanitized, code: shader.code, ...explanation },
    ...findings.length > 0 && { findings },
  };
  // A kernel that may never end is not given to the GPU again, even if that was accepted.
  const mayHang = findings.some(({ kind }) => kind === "endless-loop" || kind === "non-uniform");
  return status === "pass" && !mayHang ? { result, typical } : { result };
}
