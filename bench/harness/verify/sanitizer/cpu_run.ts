import { type HostArray, type Plan, sizeOf } from "../../../../kernels/runtime/mod.ts";
import { bytesOf, hostArray } from "../../../../kernels/runtime/tensor/dtype.ts";
import { gather } from "../../../../kernels/runtime/tensor/gather.ts";
import { byteSpan, roundUp, toLayout } from "../../../../kernels/runtime/tensor/layout.ts";
import {
  type InitialBuffer,
  sanitizeAsync,
  SanitizerError,
  type SanitizerInput,
  type SanitizerOptions,
  type SanitizerResult,
} from "../../../../wgsl/mod.ts";
import type { AnyCase } from "../../../cases/case.ts";
import type { HostBuffers } from "../../../cases/host_inputs.ts";
import { POISON } from "../judge.ts";

/** The steps of a sample: a launch's first, last and some seeded workgroups. */
export const SAMPLE_STEPS = 64e6;

/** A launch that needs no more steps than this is run whole. */
const WHOLE_STEPS = 800e6;

/** How one run on the CPU is made. */
export type CpuOptions = SanitizerOptions & { signal?: AbortSignal };

/** A plan's dispatches, over the bytes that the GPU's first launch finds. */
export function launchesOf(declared: AnyCase, plan: Plan, host: HostBuffers): SanitizerInput {
  const { dispatches, scratch = {} } = plan.program;
  const buffers: Record<string, InitialBuffer> = {};
  // The library's kernels may load whole vectors from the padding that its tensors have.
  const padded = (bytes: Uint8Array): InitialBuffer => ({ bytes, size: roundUp(bytes.length, 32) });
  for (const name of Object.keys(plan.inputs)) buffers[name] = padded(bytesOf(host[name]));
  for (const [name, layout] of Object.entries(plan.outputs)) {
    const under = declared.overwrites?.[name];
    buffers[name] = padded(
      under ? bytesOf(host[under]) : new Uint8Array(roundUp(byteSpan(layout).end, 4)).fill(POISON),
    );
  }
  for (const [name, size] of Object.entries(scratch)) {
    buffers[name] = { size: roundUp(size, 32), isScratch: true };
  }
  return { dispatches, buffers };
}

/** A run, with the options that give it again; or why there is none. */
export type CpuRun = SanitizerResult & { ran: true; options: CpuOptions } | {
  ran: false;
  reason: string;
};

/** Runs dispatches on the CPU, if they can be. */
export async function attemptRun(input: SanitizerInput, options: CpuOptions): Promise<CpuRun> {
  try {
    const run = await sanitizeAsync(input, options);
    return { ...run, ran: true, options: { ...options, explain: false } };
  } catch (error) {
    if (!(error instanceof SanitizerError)) throw error;
    return { ran: false, reason: error.message };
  }
}

/** Runs a launch whole if `extent` is `full`, or by default if it is small. Otherwise, a sample. */
export async function runAsAsked(
  input: SanitizerInput,
  options: CpuOptions,
  extent?: "full" | AnyCase["sanitize"],
): Promise<CpuRun> {
  if (extent === "full") return await attemptRun(input, options);
  if (extent === "sample") {
    const run = await attemptRun(input, { ...options, stepBudget: SAMPLE_STEPS });
    if (!run.ran || run.coverage.dispatches.every((it) => it.run >= Math.min(it.total, 2))) {
      return run;
    }
  }
  return await attemptRun(input, {
    ...options,
    stepBudget: WHOLE_STEPS,
    sampleSteps: SAMPLE_STEPS,
  });
}

/** Each output as a run left it, in row-major order. */
export function outputsOf({ outputs }: AnyCase, { buffers }: SanitizerResult): HostArray[] {
  return Object.entries(outputs).map(([name, output]) => {
    const layout = toLayout(output);
    const bytes = buffers[name].read(0, roundUp(byteSpan(layout).end, sizeOf(layout.dtype)));
    return gather(hostArray(layout.dtype, bytes.buffer), layout);
  });
}
