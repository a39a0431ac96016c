import {
  DeviceLostError,
  type Gpu,
  GpuError,
  InputError,
  numel,
  sameDeviceName,
  UnsupportedError,
} from "../../kernels/runtime/mod.ts";
import type { AnyCase } from "../cases/case.ts";
import { Runner } from "../harness/runner.ts";
import { type Finding, type Result, type Results, SCHEMA } from "../results/results.ts";
import { type AcceptedFinding, isAccepted } from "./accepted.ts";
import { type CallCheckOptions, checkCall } from "./check_call.ts";
import { type InspectedKernel, nameOf, type RecordingIndex } from "./kernels.ts";
import { nanFindings } from "./nan_origin.ts";
import type { CallEntry, Recording } from "./recording.ts";
import { replayOf } from "./replay.ts";

/** The CPU's steps for one kernel, which its recorded calls share: about two seconds. */
const KERNEL_STEPS = 400e6;

/** How a recording is judged. */
export interface InspectionOptions {
  /** Times the kernels. It must be the program's card, opened with `{ serial: true }`. */
  gpu?: Gpu;
  /** `full` runs every workgroup of each recorded call, however long that takes. */
  sanitize?: "sample" | "full";
  /** Turns warnings into errors. */
  strict?: boolean;
  /** Findings to report as notes. */
  accepted?: readonly AcceptedFinding[];
  /** Ends it early, with the results so far. */
  signal?: AbortSignal;
  /** Hears of each kernel before it is judged. */
  onKernel?(id: string, done: number, total: number): void;
}

/** A recorded call that is ready to be timed. */
interface Replay {
  declared: AnyCase;
  /** The workgroups of the kernel's mean call, over this one's. */
  scale: number;
}

/** Joins the findings of several calls: each place once, at its gravest, with a count. */
function merged(findings: readonly Finding[]): Finding[] {
  const places = Map.groupBy(findings, ({ kind, line, column }) => `${kind} ${line} ${column}`);
  return Array.from(places.values(), (all) => ({
    ...all.find(({ severity }) => severity === "error") ?? all[0],
    count: all.length,
  }));
}

function weighed(finding: Finding, { strict, accepted = [] }: InspectionOptions): Finding {
  if (finding.severity === "note") return finding;
  if (!isAccepted(finding, accepted)) return strict ? { ...finding, severity: "error" } : finding;
  return { ...finding, severity: "note", message: `(accepted) ${finding.message}` };
}

/** Checks a kernel's recorded calls, and picks the one that is nearest its mean for timing. */
async function checkKernel(
  kernel: InspectedKernel,
  recording: Recording,
  others: readonly Finding[],
  options: InspectionOptions,
): Promise<{ result: Result; replay?: Replay }> {
  const { id, calls, callKeys, shader } = kernel;
  const stepBudget = options.sanitize === "full" ? undefined : KERNEL_STEPS / callKeys.length;
  const checking: CallCheckOptions = { stepBudget, signal: options.signal };
  const found: Finding[] = [];
  const sanitized = { workgroups: 0, of: 0 };
  let [reason, replay] = [kernel.unrecorded, undefined as Replay | undefined];
  let checked = 0;
  for (const key of callKeys) {
    const call = recording.get(key) as CallEntry | undefined;
    if (!call) continue;
    const report = await checkCall(kernel, call, checking);
    sanitized.of += numel(call.grid);
    if (typeof report === "string") {
      reason ??= report;
      continue;
    }
    checked++;
    sanitized.workgroups += report.workgroups;
    found.push(...report.findings.map((it) => ({ ...it, caller: call.caller })));
    const scale = kernel.workgroups / calls / numel(call.grid) || 1;
    if (!replay || Math.abs(Math.log(scale)) < Math.abs(Math.log(replay.scale))) {
      replay = { declared: replayOf(nameOf(kernel), shader, call, report), scale };
    }
  }
  if (checked === 0) reason ??= "the program ended before its call could be read back";
  const findings = [...merged(found), ...others].map((it) => weighed(it, options));
  const errors = new Set(findings.filter((it) => it.severity === "error").map(({ kind }) => kind));
  const status = errors.size > 0 ? "fail" : reason ? "unchecked" : "pass";
  const result: Result = {
    ...{ id, status, calls, reason: [...errors].join(" and ") || reason },
    sanitized: { ...sanitized, reason },
    ...findings.length > 0 && { findings },
  };
  // A kernel that may never end is not given to the GPU again, even if that was accepted.
  const mayHang = findings.some(({ kind }) => kind === "endless-loop" || kind === "non-uniform");
  return { result, replay: status === "pass" && !mayHang ? replay : undefined };
}

/** The fields that a time adds to a result, or why there is none. */
async function timeOf(
  runner: Runner,
  { declared, scale }: Replay,
  calls: number,
): Promise<Partial<Result>> {
  try {
    const effort = { brief: runner.gpu.info.software };
    const { id: _, status, kernel: __, ...timed } = await runner.bench(
      declared,
      "yours",
      undefined,
      effort,
    );
    if (status !== "unchecked") return { reason: `not timed: ${timed.reason}` };
    return { ...timed, totalNs: timed.medianNs && timed.medianNs * scale * calls };
  } catch (error) {
    const isRefusal = [InputError, UnsupportedError, GpuError].some((it) => error instanceof it);
    if (!isRefusal || error instanceof DeviceLostError) throw error;
    return { reason: `not timed: ${(error as Error).message.split("\n")[0]}` };
  }
}

/** Sanitizes and times the kernels of a recording, of which there must be one at least. */
export async function judgeRecording(
  recording: Recording,
  { kernels }: RecordingIndex,
  options: InspectionOptions = {},
): Promise<Results> {
  const { gpu, signal } = options;
  using runner = gpu && new Runner(gpu, { skipVerify: true, endToEnd: false, signal });
  const results: Result[] = [];
  try {
    const nans = await nanFindings(kernels, recording, { stepBudget: KERNEL_STEPS, signal });
    for (const kernel of kernels) {
      options.onKernel?.(kernel.id, results.length, kernels.length);
      const { result, replay } = await checkKernel(
        kernel,
        recording,
        nans.get(kernel) ?? [],
        options,
      );
      results.push(result);
      if (!runner || !replay) continue;
      const { name } = kernel.device;
      if (sameDeviceName(name, gpu!.info.name)) {
        Object.assign(result, await timeOf(runner, replay, kernel.calls));
      } else result.reason = `not timed: it ran on ${name}, and this runtime has ${gpu!.info.name}`;
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  const isTimed = results.some(({ medianNs }) => medianNs);
  return {
    schema: SCHEMA,
    command: "inspect",
    created: new Date().toISOString(),
    device: isTimed ? gpu!.info : kernels[0].device,
    roofs: runner?.document("inspect", []).roofs,
    ...signal?.aborted && { interrupted: true },
    results,
  };
}

/** A sentence for each thing in a recording that was not checked, beyond its kernels' reasons. */
export function gapsOf(
  { kernels, inFlight, unknownCalls, renderPasses }: RecordingIndex,
): string[] {
  const some = (count: number, noun: string, plural = `${noun}s`): string =>
    count === 1 ? `1 ${noun} was` : `${count} ${plural} were`;
  const unwatched = Map.groupBy(kernels.filter((it) => it.unwatched), (it) => it.unwatched);
  return [
    inFlight && `${some(inFlight, "call")} still in flight when the program ended, and not checked`,
    unknownCalls &&
    `${some(unknownCalls, "call")} of pipelines made before the recording began, and not checked`,
    renderPasses &&
    `${some(renderPasses, "render pass", "render passes")} run untouched, and not checked`,
    ...Array.from(
      unwatched,
      ([reason, [first, ...rest]]) =>
        `${nameOf(first)}${
          rest.length > 0 ? ` and ${rest.length} more` : ""
        }: not wholly watched for NaNs, as ${reason}`,
    ),
  ].filter((it) => typeof it === "string");
}
