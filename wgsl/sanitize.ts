import { ATOMICS } from "./check/atomics.ts";
import { BOUNDS } from "./check/bounds.ts";
import type { Check } from "./check/check.ts";
import { executeChecked } from "./check/execute.ts";
import type { SanitizerFinding } from "./check/findings.ts";
import { LOOPS } from "./check/loops.ts";
import { NON_FINITE } from "./check/non_finite.ts";
import { RACES } from "./check/races.ts";
import { Traffic, type TrafficReport } from "./check/traffic/traffic.ts";
import { UNDEFINED_VALUES } from "./check/undefined_values.ts";
import { UNIFORMITY } from "./check/uniformity/check.ts";
import { UNWRITTEN } from "./check/unwritten.ts";
import type { Dispatch } from "./read/dispatch.ts";
import { asWgslError, WgslError } from "./read/syntax/error.ts";
import { BufferTable, type InitialBuffer, type PreparedDispatch } from "./run/bindings.ts";
import {
  ATOMIC_ORDER,
  FILTERING,
  FLOAT_BITS,
  type Instrumentation,
} from "./run/compile/program.ts";
import type { ExecutionSettings, WorkgroupCount } from "./run/execution.ts";
import type { ByteRange, Memory } from "./run/memory.ts";
import type { Pausing } from "./run/scheduler.ts";
import type { LaneOrder } from "./run/subgroups.ts";
import type { TraceEntry } from "./run/tracer.ts";

const CHECKS = [BOUNDS, RACES, ATOMICS, UNIFORMITY, UNDEFINED_VALUES, UNWRITTEN, LOOPS];

/** Every size of a subgroup that WGSL allows. */
export const SUBGROUP_SIZES: readonly number[] = [4, 8, 16, 32, 64, 128];

const PAUSE_EVERY_MS = 50;

/** Dispatches that run one after another. */
export interface SanitizerInput {
  dispatches: readonly Dispatch[];
  /** The buffers that their windows and textures name. */
  buffers?: Readonly<Record<string, InitialBuffer>>;
}

/** The invocation whose values are wanted. An index is flat, with x fastest, or `[x, y, z]`. */
export interface TraceRequest {
  /** By default, every dispatch that has such an invocation. */
  dispatch?: number;
  workgroup: number | readonly number[];
  invocation: number | readonly number[];
  /** The most entries to keep: by default 1000. */
  limit?: number;
}

/** How dispatches are sanitized. */
export interface SanitizerOptions {
  /**
   * About how many steps all the dispatches may take, a step being one operation on a scalar. If they
   * need more, the first, the last and seeded workgroups run. With no budget, every workgroup runs.
   */
  stepBudget?: number;
  /** The steps to spend on such a sample, if fewer than `stepBudget`. */
  sampleSteps?: number;
  /** Chooses the sample, and shuffles lanes. Default 1. */
  seed?: number;
  /** A power of two from 4 to 128: by default 32. A shader's `@subgroup_size` comes first. */
  subgroupSize?: number;
  /** By default `linear`. */
  laneOrder?: LaneOrder;
  /** The iterations and calls that one invocation may make: by default 2²⁴. */
  loopLimit?: number;
  /** Also reports where each NaN in an output was made, which takes about twice as long. */
  nonFinite?: boolean;
  /** Also counts memory traffic and arithmetic, and adds notes on what is slow to the findings. */
  explain?: boolean;
  /** The banks of workgroup memory that `explain` assumes: 4 to 128, and by default 32. */
  banks?: number;
  /** Its workgroup runs whatever the budget. */
  trace?: TraceRequest;
  /** @internal Leaves out the usual checks, so that it finds no fault. It is for counting alone. */
  skipsChecks?: boolean;
  /** @internal Checks to run besides the usual ones. */
  checks?: readonly Check[];
}

/** What lets a GPU rightly give another value than the CPU, by more than a rounding error. */
export type Looseness =
  | "the order of atomics"
  | "filtering"
  | "a float that became bits or a branch";

/** A buffer after the last dispatch. */
export interface FinalBuffer {
  size: number;
  /** A copy of its bytes: by default, of all of them. */
  read(offset?: number, size?: number): Uint8Array<ArrayBuffer>;
  /** The ranges that were written, in order. */
  written(): ByteRange[];
  /** Those of them that owe nothing to a skipped workgroup, or to a value that has a finding. */
  trusted(): ByteRange[];
  /** @internal What a byte was seen to depend on. It is known only where values were followed. */
  loosenessAt(offset: number): Looseness | undefined;
}

/** What the sanitizer saw. It has `accesses` and `counts` only with `explain`. */
export interface SanitizerResult extends Omit<TrafficReport, "notes"> {
  /** The gravest first, and at most 50. */
  findings: SanitizerFinding[];
  /** How many workgroups ran to their end, in all and for each dispatch. */
  coverage: WorkgroupCount & { whole: boolean; dispatches: WorkgroupCount[] };
  /** By name. Bytes that were bound directly have the name of their first variable. */
  buffers: Record<string, FinalBuffer>;
  /** The steps that one run of those workgroups took. */
  steps: number;
  usesSubgroups: boolean;
  trace: TraceEntry[];
  traceIsCut: boolean;
}

/** A dispatch cannot be run: its shader is invalid or past a limit, or its bindings do not fit. */
export class SanitizerError extends WgslError {
  override name = "SanitizerError";
  /** The index of that dispatch. */
  readonly dispatch: number;

  constructor({ message, line, column }: WgslError, dispatch: number) {
    super(message);
    Object.assign(this, { line, column });
    this.dispatch = dispatch;
  }
}

/**
 * Runs dispatches on the CPU, and gives their faults and their outputs. It throws a `SanitizerError`
 * if one cannot be run, and a `RangeError` for options that make no sense.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { sanitize } from "@kgauge/kgauge/sanitizer";
 *
 * const code = `@group(0) @binding(0) var<storage, read_write> y: array<u32>;
 *   @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { y[i] = i; }`;
 * const shader = { label: "count", code };
 * const { findings } = sanitize({
 *   dispatches: [{ shader, grid: [1, 1, 1], bindings: { y: new Uint32Array(3) } }],
 * });
 * assert.equal(findings[0].message, "invocation 3 of workgroup 0 writes y[3], but y has 3 elements");
 * ```
 */
export function sanitize(input: SanitizerInput, options: SanitizerOptions = {}): SanitizerResult {
  const work = sanitizing(input, options);
  while (true) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

/** `sanitize`, with pauses for the event loop. Once `signal` aborts, it rejects with its reason. */
export async function sanitizeAsync(
  input: SanitizerInput,
  options: SanitizerOptions & { signal?: AbortSignal } = {},
): Promise<SanitizerResult> {
  const work = sanitizing(input, options);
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
  { dispatches, buffers = {} }: SanitizerInput,
  options: SanitizerOptions,
): Pausing<SanitizerResult> {
  const usual = options.skipsChecks ? [] : CHECKS;
  const checks = [...usual, ...options.nonFinite ? [NON_FINITE] : [], ...options.checks ?? []];
  const traffic = options.explain ? new Traffic(options) : undefined;
  if (traffic) checks.push(traffic);
  const instruments: Instrumentation = Object.assign({}, ...checks.map(({ needs }) => needs));
  const prepared: PreparedDispatch[] = [];
  let reached = 0;
  try {
    const table = new BufferTable(buffers);
    for (; reached < dispatches.length; reached++) {
      prepared.push(table.prepare(dispatches[reached], reached, instruments));
      yield;
    }
    const settings = settingsOf(options, prepared, instruments);
    const { execution, findings } = yield* executeChecked(prepared, table, settings, [
      ...checks,
      { watch: ({ index }) => (reached = index, {}) },
    ]);
    const { counts, memories, steps, tracer } = execution;
    const [run, total] = (["run", "total"] as const)
      .map((key) => counts.reduce((sum, it) => sum + it[key], 0));
    const { notes = [], ...counted } = traffic?.report() ?? {};
    return {
      findings: [...findings, ...notes],
      ...counted,
      coverage: { run, total, whole: run === total, dispatches: counts },
      buffers: Object.fromEntries(Array.from(memories, ([name, it]) => [name, finalBufferOf(it)])),
      steps,
      usesSubgroups: prepared.some(({ shader }) => shader.usesSubgroups),
      trace: tracer.entries,
      traceIsCut: tracer.isCut,
    };
  } catch (error) {
    throw new SanitizerError(asWgslError(error), reached);
  }
}

function settingsOf(
  options: SanitizerOptions,
  dispatches: readonly PreparedDispatch[],
  instruments: Instrumentation,
): ExecutionSettings {
  const { stepBudget = Infinity, sampleSteps = stepBudget, loopLimit = 2 ** 24, trace } = options;
  const { seed = 1, subgroupSize = 32, laneOrder = "linear" } = options;
  if (!SUBGROUP_SIZES.includes(subgroupSize)) {
    throw new RangeError(
      `a subgroup's size is one of ${SUBGROUP_SIZES.join(", ")}, not ${subgroupSize}`,
    );
  }
  if (!(stepBudget >= 0 && sampleSteps >= 0 && loopLimit >= 1)) {
    throw new RangeError("a budget or a limit must be a positive number");
  }
  const traced = dispatches.map(({ index, grid, shader }) => {
    if (!trace || (trace.dispatch ?? index) !== index) return undefined;
    const workgroup = flatIndex(trace.workgroup, grid);
    const invocation = flatIndex(trace.invocation, shader.program(instruments).workgroupSize);
    return workgroup < 0 || invocation < 0 ? undefined : { workgroup, invocation };
  });
  if (trace && !traced.some(Boolean)) {
    throw new RangeError(`no workgroup ${trace.workgroup} has an invocation ${trace.invocation}`);
  }
  return {
    ...{ stepBudget, sampleSteps, loopLimit, seed, subgroupSize, laneOrder, instruments, traced },
    traceLimit: trace?.limit,
  };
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

function finalBufferOf(memory: Memory): FinalBuffer {
  return {
    size: memory.size,
    read: (offset, size) => memory.read(offset, size),
    written: () => memory.written(false),
    trusted: () => memory.written(true),
    loosenessAt(offset): Looseness | undefined {
      const taint = memory.taintAt(offset);
      if (taint & ATOMIC_ORDER) return "the order of atomics";
      if (taint & FILTERING) return "filtering";
      return taint & FLOAT_BITS ? "a float that became bits or a branch" : undefined;
    },
  };
}
