import { mismatchWith } from "../../wgsl/compare.ts";
import {
  sanitizeAsync,
  SanitizerError,
  type SanitizerInput,
  type SanitizerOptions,
} from "../../wgsl/sanitize.ts";
import { explanationOf, placedFindings } from "../explain/explanation.ts";
import type { Finding, Result } from "../results/results.ts";
import type { InspectedKernel } from "./kernels.ts";
import type { CallData, CallEntry } from "./recording.ts";
import { TouchedBytes } from "./touched_bytes.ts";

/** The CPU's steps for one kernel, which its recorded calls share: about two seconds. */
export const KERNEL_STEPS = 400e6;

/** What the CPU saw of one call. */
export interface CallReport {
  findings: Finding[];
  /** Those that it ran. */
  workgroups: number;
  steps: number;
  /** The distinct bytes of storage that it reads, and that it writes. */
  bytes: number;
  /** Why it could not run the call. The fields below are then missing. */
  refusal?: string;
  /** The buffers that the shader can read. */
  read?: string[];
  /** What it left in each buffer that it wrote. Nothing, if it ran only a sample. */
  outputs?(): Record<string, Uint8Array> | undefined;
  /** Empty without the option `explain`. */
  explanation?: Pick<Result, "accesses" | "counts">;
}

function inputOf({ shader, name: label }: InspectedKernel, call: CallData): SanitizerInput {
  const { grid, bindings, before } = call;
  // Engines round their buffers up, and compute on the padding too.
  const buffers = Object.entries(before)
    .map(([name, bytes]) => [name, { size: bytes.length, bytes, mayBePadded: true }]);
  const dispatches = [{ shader: { ...shader, label }, grid, bindings }];
  return { dispatches, buffers: Object.fromEntries(buffers) };
}

/** Sanitizes a call, and compares its outputs with the GPU's if those are known. */
export async function checkCall(
  kernel: InspectedKernel,
  call: CallData & Partial<Pick<CallEntry, "after">>,
  options: SanitizerOptions & { signal?: AbortSignal },
): Promise<CallReport> {
  const input = inputOf(kernel, call);
  const settings = { subgroupSize: kernel.subgroupSize, ...options };
  const touched = new TouchedBytes();
  try {
    const run = await sanitizeAsync(input, { ...settings, checks: [touched] });
    const findings = placedFindings(run, input.dispatches);
    const outputs = Object.entries(call.after ?? {}).map(([name, bytes]) => [name, { bytes }]);
    // An error is reason enough for the two to differ.
    const mismatch = !findings.some(({ severity }) => severity === "error") &&
      await mismatchWith(Object.fromEntries(outputs), run, input, settings);
    if (mismatch) findings.push({ ...mismatch, file: kernel.name });
    const { run: workgroups, total } = run.coverage;
    return {
      findings,
      workgroups,
      steps: run.steps,
      read: touched.readable.map((name) => (call.bindings[name] as { tensor: string }).tensor),
      bytes: touched.total(workgroups > 0 ? total / workgroups : 1),
      outputs: () =>
        !run.coverage.whole ? undefined : Object.fromEntries(
          Object.entries(run.buffers).filter(([, it]) => it.written().length > 0)
            .map(([name, it]) => [name, it.read()]),
        ),
      explanation: explanationOf(run, input.dispatches),
    };
  } catch (error) {
    if (!(error instanceof SanitizerError)) throw error;
    return { findings: [], workgroups: 0, steps: 0, bytes: 0, refusal: error.message };
  }
}
