import { bind } from "./run/bindings.ts";
import { Stop } from "./run/dispatch.ts";
import type { Launches, Sanitized, SanitizeOptions, Unsanitized } from "./run/launches.ts";
import { Run, type Step } from "./run/run.ts";
import type { Progress } from "./run/scheduler.ts";
import { shaderFor } from "./run/shader_cache.ts";
import { asWgslError, fail } from "./read/syntax/error.ts";

const SUBGROUP_SIZES = [4, 8, 16, 32, 64, 128];
const PAUSE_EVERY_MS = 50;

/**
 * Runs dispatches on the CPU, and reports accesses out of bounds, races, barriers that not all
 * invocations reach, reads of unwritten scratch and endless loops. A shader that cannot be run is
 * returned with the reason. Options that make no sense throw a `RangeError`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const code = `@group(0) @binding(0) var<storage, read_write> y: array<u32>;
 *   @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { y[i] = i; }`;
 * const result = sanitize({
 *   dispatches: [{ code, grid: [1], bindings: { y: { buffer: "y" } } }],
 *   buffers: { y: { role: "output", size: 12 } },
 * });
 * assert.ok(result.ran);
 * assert.equal(
 *   result.findings[0].message,
 *   "invocation 3 of workgroup 0 writes y[3], but y has 3 elements",
 * );
 * ```
 */
export function sanitize(
  launches: Launches,
  options: SanitizeOptions = {},
): Sanitized | Unsanitized {
  const work = sanitizing(launches, options);
  while (true) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

/** `sanitize`, with pauses for the event loop. Once `signal` aborts, it rejects with its reason. */
export async function sanitizeAsync(
  launches: Launches,
  options: SanitizeOptions & { signal?: AbortSignal } = {},
): Promise<Sanitized | Unsanitized> {
  const work = sanitizing(launches, options);
  for (let paused = performance.now();;) {
    options.signal?.throwIfAborted();
    const { done, value } = work.next();
    if (done) return value;
    if (performance.now() - paused < PAUSE_EVERY_MS) continue;
    await new Promise((resolve) => setTimeout(resolve));
    paused = performance.now();
  }
}

function* sanitizing(
  launches: Launches,
  options: SanitizeOptions,
): Progress<Sanitized | Unsanitized> {
  const { budgetMs = Infinity, subgroupSize = 32, stepBudget = 1, trace } = options;
  if (!SUBGROUP_SIZES.includes(subgroupSize)) {
    throw new RangeError(
      `a subgroup's size is one of ${SUBGROUP_SIZES.join(", ")}, not ${subgroupSize}`,
    );
  }
  if (!(budgetMs >= 0 && stepBudget >= 1)) {
    throw new RangeError("a budget must be a positive number");
  }
  const steps: Step[] = [];
  let run: Run | undefined;
  try {
    for (const index of launches.dispatches.keys()) {
      steps.push(stepOf(launches, index, options));
      yield;
    }
    if (trace && !steps.some(({ traced }) => traced)) {
      throw new RangeError(`no workgroup ${trace.workgroup} has an invocation ${trace.invocation}`);
    }
    const deadline = performance.now() + budgetMs;
    try {
      return yield* (run = new Run(launches, steps, options, false)).run(deadline);
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      const later = Math.max(deadline, performance.now() + budgetMs / 2);
      return yield* (run = new Run(launches, steps, options, true)).run(later);
    }
  } catch (error) {
    const { message: reason, line, column } = asWgslError(error);
    return { ran: false, reason, dispatch: run?.reached ?? steps.length, line, column };
  }
}

function stepOf(launches: Launches, index: number, { trace }: SanitizeOptions): Step {
  const dispatch = launches.dispatches[index];
  const shader = shaderFor(dispatch);
  const { variables, workgroupSize } = shader.program({ taints: false, traces: false });
  const [x = 1, y = 1, z = 1] = dispatch.grid;
  const grid = [x, y, z];
  if (![...grid, x * y * z].every((it) => Number.isSafeInteger(it) && it >= 0)) {
    fail(`${grid.join("×")} is no count of workgroups`);
  }
  const bindings = variables.map((it) => bind(it, dispatch, launches));
  const step = { index, code: dispatch.code, shader, grid, bindings };
  if (!trace || (trace.dispatch ?? index) !== index) return step;
  const workgroup = flatIndex(trace.workgroup, grid);
  const invocation = flatIndex(trace.invocation, workgroupSize);
  return workgroup < 0 || invocation < 0 ? step : { ...step, traced: { workgroup, invocation } };
}

/** Gives -1 for an index that is outside `sizes`. */
function flatIndex(
  index: number | readonly number[],
  [width, height, depth]: readonly number[],
): number {
  const isWithin = (it: number, size: number): boolean =>
    Number.isInteger(it) && it >= 0 && it < size;
  if (typeof index === "number") return isWithin(index, width * height * depth) ? index : -1;
  const [x, y = 0, z = 0] = index;
  const fits = isWithin(x, width) && isWithin(y, height) && isWithin(z, depth);
  return fits ? x + width * (y + height * z) : -1;
}
