import { differencesIn, type GpuContents } from "./check/mismatch.ts";
import {
  sanitizeAsync,
  type SanitizerInput,
  type SanitizerOptions,
  type SanitizerResult,
} from "./sanitize.ts";

/** A difference between a GPU's outputs and the CPU's. It has no one place in a shader. */
export interface MismatchFinding {
  kind: "mismatch";
  severity: "warning" | "note";
  message: string;
}

/**
 * Compares the buffers that a GPU left with those of `run`, which `input` and `options` gave. If they
 * differ by more than rounding, the CPU runs again to see whether WGSL allows that.
 */
export async function mismatchWith(
  gpu: Readonly<Record<string, GpuContents>>,
  run: SanitizerResult,
  input: SanitizerInput,
  options: SanitizerOptions & { signal?: AbortSignal } = {},
): Promise<MismatchFinding | undefined> {
  const differences = Object.entries(gpu).flatMap(([buffer, contents]) =>
    differencesIn(input.dispatches, buffer, run.buffers[buffer], contents).map((it) => ({
      ...it,
      buffer,
    }))
  );
  if (differences.length === 0) return undefined;
  const checks = [{ needs: { taints: true }, watch: () => ({}) }];
  const { buffers } = await sanitizeAsync(input, { ...options, trace: undefined, checks });
  const excuses = differences.map(({ buffer, offset }) => buffers[buffer].loosenessAt(offset));
  const unexcused = differences[excuses.indexOf(undefined)];
  const message = unexcused
    ? `${unexcused.text}. Either the compiler or the driver is at fault, or the shader relies on ` +
      "what WGSL leaves open, such as the handling of an overflow"
    : `${differences[0].text}. It depends on ${excuses[0]}, so both may be right`;
  return { kind: "mismatch", severity: unexcused ? "warning" : "note", message };
}
