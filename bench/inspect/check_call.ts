import { mismatchWith } from "../../wgsl/compare.ts";
import { sanitizeAsync, SanitizerError, type SanitizerOptions } from "../../wgsl/sanitize.ts";
import type { Finding } from "../results/results.ts";
import { type InspectedKernel, nameOf } from "./kernels.ts";
import type { CallData, CallEntry } from "./recording.ts";
import { TouchedBytes } from "./touched_bytes.ts";

export type CallCheckOptions = Pick<SanitizerOptions, "stepBudget" | "nonFinite"> & {
  signal?: AbortSignal;
};

/** What the CPU saw of one call. */
export interface CallReport {
  findings: Finding[];
  /** Those that it ran. */
  workgroups: number;
  /** The buffers that the shader can read. */
  read: string[];
  /** The distinct bytes of storage that it reads, and that it writes. */
  bytes: number;
}

/** Sanitizes a call, and compares its outputs with the GPU's if those are known; or says why it cannot. */
export async function checkCall(
  kernel: InspectedKernel,
  { grid, bindings, before, after = {} }: CallData & Partial<Pick<CallEntry, "after">>,
  options: CallCheckOptions,
): Promise<CallReport | string> {
  const { shader, subgroupSize } = kernel;
  const input = { dispatches: [{ shader, grid, bindings }], buffers: before };
  const settings = { ...options, subgroupSize };
  const touched = new TouchedBytes();
  const [file, lines] = [nameOf(kernel), shader.code.split("\n")];
  try {
    const run = await sanitizeAsync(input, { ...settings, checks: [touched] });
    const findings: Finding[] = run.findings
      .map(({ dispatch: _, ...it }) => ({ ...it, file, source: lines[it.line - 1] }));
    const outputs = Object.entries(after).map(([name, bytes]) => [name, { bytes }]);
    // An error is reason enough for the two to differ.
    const mismatch = !findings.some(({ severity }) => severity === "error") &&
      await mismatchWith(Object.fromEntries(outputs), run, input, settings);
    if (mismatch) findings.push({ ...mismatch, file });
    const { run: workgroups, total } = run.coverage;
    if (workgroups === 0 && total > 0 && findings.length === 0) {
      return "no workgroup ended within the budget; try --sanitize full";
    }
    const read = touched.readable.map((name) => (bindings[name] as { tensor: string }).tensor);
    return { findings, workgroups, read, bytes: touched.total(total / workgroups || 1) };
  } catch (error) {
    if (error instanceof SanitizerError) return error.message;
    throw error;
  }
}
