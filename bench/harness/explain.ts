// Explains a kernel once it has been verified and timed.

import { DEFAULT_MODEL } from "../../wgsl/check/traffic/counts.ts";
import type { SanitizerInput } from "../../wgsl/mod.ts";
import { diagnose, type MeasuredDevice } from "../explain/diagnosis.ts";
import { explanationOf, placedFindings } from "../explain/explanation.ts";
import { splitPoint } from "../results/ids.ts";
import { isTimed, ratesOf } from "../results/rates.ts";
import type { Result } from "../results/results.ts";
import { isSpeedNote } from "../results/traffic.ts";
import {
  attemptRun,
  type CpuRun,
  launchesOf,
  runAsAsked,
  SAMPLE_STEPS,
} from "./verify/sanitizer/cpu_run.ts";
import type { PlannedKernel, VerifyOptions } from "./verify/verify.ts";

/** A kernel is slow below the first share of its roof, and fast from the second. */
const [SLOW_BELOW, FAST_FROM] = [0.25, 0.85];
/** A case fills a device if it has this many bytes or flops, and takes this long. */
const LARGE = { bytes: 2 ** 22, flops: 2 ** 28, ns: 20e3 };

/** For workgroups that outlast the sanitizer's budget, as a large product's do: the first and the last. */
const LONG_WORKGROUPS = { stepBudget: 6e9, sampleSteps: 0 };

/** The kernel has been verified, and looking for races again would take most of the time. */
const ONLY_COUNT = { explain: true, skipsChecks: true };

const POINTER = "--explain shows each line's cost";

function roofShareOf(result: Result, run: MeasuredDevice): number {
  const { copyShare = NaN, roofShare = copyShare } = ratesOf(result, run);
  return roofShare;
}

function isSlow(result: Result, run: MeasuredDevice): boolean {
  const { bytes = 0, flops = 0 } = result;
  return isTimed(result) && roofShareOf(result, run) < SLOW_BELOW && result.medianNs >= LARGE.ns &&
    (bytes >= LARGE.bytes || flops >= LARGE.flops);
}

/** Counts a kernel in a run of its own. */
async function count(
  { declared, plan, fixture }: PlannedKernel,
  run: (input: SanitizerInput) => Promise<CpuRun>,
): Promise<Pick<Result, "accesses" | "counts" | "findings" | "diagnosis">> {
  const input = launchesOf(declared, plan, fixture.buffers);
  const done = await run(input);
  if (!done.ran) return { diagnosis: `It could not be counted: ${done.reason}.` };
  if (!done.counts) {
    return {
      diagnosis: "It could not be counted, as no workgroup of some dispatch ran to its end on " +
        "the CPU; try a smaller case, or --sanitize full.",
    };
  }
  const findings = placedFindings(done, input.dispatches);
  return { ...explanationOf(done, input.dispatches), findings };
}

/** Completes a result's explanation. Its counts are there already if the sanitizer could take them. */
export async function addExplanation(
  result: Result,
  kernel: PlannedKernel,
  run: MeasuredDevice,
  { explain, sanitize, seed, signal }: VerifyOptions,
): Promise<void> {
  if (kernel.plan.launches.length === 0) return;
  if (!result.counts) {
    const { lanes: subgroupSize = DEFAULT_MODEL.lanes, banks } = explain ?? {};
    const options = { ...ONLY_COUNT, subgroupSize, banks, seed, signal };
    const { findings = [], ...counted } = await count(kernel, async (input) => {
      if (sanitize === "full") return await attemptRun(input, options);
      // Where the sanitizer saw no workgroup end, its budget is not worth spending again.
      const done = result.sanitized?.workgroups === 0
        ? undefined
        : await runAsAsked(input, options, kernel.declared.sanitize);
      if (done && (!done.ran || done.counts)) return done;
      return await attemptRun(input, { ...options, ...LONG_WORKGROUPS });
    });
    Object.assign(result, counted);
    if (findings.length > 0) result.findings = [...result.findings ?? [], ...findings];
  }
  if (result.counts && kernel.declared.flops === undefined) result.flops = result.counts.flops;
  result.diagnosis ??= diagnose(result, run);
  // Whatever such a kernel wastes, the GPU hides.
  if (!run.device.software && roofShareOf(result, run) >= FAST_FROM) {
    result.findings &&= result.findings.filter((finding) => !isSpeedNote(finding));
  }
}

/** Gives a kernel that is far below its roof its top note, from a small sample. */
export async function addTopNote(
  result: Result,
  kernel: PlannedKernel,
  run: MeasuredDevice,
  { seed, signal }: VerifyOptions,
): Promise<void> {
  // Most points of a sweep are meant to lose.
  if (!isSlow(result, run) || splitPoint(result.id).kernel !== result.id) return;
  const { findings: [note] = [], ...counted } = await count(
    kernel,
    (input) => attemptRun(input, { ...ONLY_COUNT, stepBudget: SAMPLE_STEPS, seed, signal }),
  );
  const flops = kernel.declared.flops ?? counted.counts?.flops;
  if (!counted.counts || !isSlow({ ...result, flops }, run)) return;
  if (!note) result.diagnosis = `${diagnose({ ...result, ...counted }, run)} ${POINTER}.`;
  else (result.findings ??= []).push({ ...note, message: `${note.message}; ${POINTER}` });
}
