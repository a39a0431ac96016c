import { ATOMICS } from "./check/atomics.ts";
import { BOUNDS } from "./check/bounds.ts";
import type { Check, SanitizerFinding } from "./check/check.ts";
import { executeChecked } from "./check/execute.ts";
import { LOOPS } from "./check/loops.ts";
import { RACES } from "./check/races.ts";
import { Traffic, type TrafficReport } from "./check/traffic/traffic.ts";
import { NON_FINITE, UNDEFINED_VALUES } from "./check/undefined_values.ts";
import { UNIFORMITY } from "./check/uniformity/check.ts";
import { UNWRITTEN } from "./check/unwritten.ts";
import type { Dispatch } from "./read/dispatch.ts";
import { usesSubgroups } from "./read/reflect.ts";
import { asWgslError, WgslError } from "./read/syntax/error.ts";
import { BufferTable, type InitialBuffer, type PreparedDispatch } from "./run/bindings.ts";
import type { Instrumentation } from "./run/compile/program.ts";
import type { TraceEntry } from "./run/describe.ts";
import { MOST_TRACED } from "./run/dispatch_run.ts";
import {
  canTrace,
  Execution,
  type ExecutionOptions,
  type WorkgroupCount,
} from "./run/execution.ts";
import type { ByteRange, Memory } from "./run/memory.ts";
import type { Pausing } from "./run/scheduler.ts";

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

/** How dispatches are sanitized. */
export interface SanitizerOptions extends ExecutionOptions {
  /** Also reports where each NaN in an output was made, which takes about twice as long. */
  nonFinite?: boolean;
  /** Also counts memory traffic and arithmetic, and adds notes on what is slow to the findings. */
  explain?: boolean;
  /** The banks of workgroup memory that `explain` assumes: 4 to 128, and by default 32. */
  banks?: number;
  /** @internal Leaves out the usual checks, so that it finds no fault. It is for counting alone. */
  skipsChecks?: boolean;
  /** @internal Checks to run besides the usual ones. */
  checks?: readonly Check[];
}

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
  taintAt(offset: number): number;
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

  /** `dispatch` is the index of that dispatch. */
  constructor({ message, line, column }: WgslError, readonly dispatch: number) {
    super(message, { line, column });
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
    assertSensible(options, prepared);
    const { execution, findings } = yield* executeChecked(
      prepared,
      [...checks, { watch: ({ index }) => (reached = index, {}) }],
      (taints) => new Execution(table.memories(), { ...options, ...instruments, taints }),
    );
    const { counts, memories, steps, trace } = execution;
    const [run, total] = (["run", "total"] as const)
      .map((key) => counts.reduce((sum, it) => sum + it[key], 0));
    const { notes = [], ...counted } = traffic?.report() ?? {};
    return {
      findings: [...findings, ...notes],
      ...counted,
      coverage: { run, total, whole: run === total, dispatches: counts },
      buffers: Object.fromEntries(Array.from(memories, ([name, it]) => [name, finalBufferOf(it)])),
      steps,
      usesSubgroups: prepared.some(({ shader }) =>
        usesSubgroups(shader.scope.module, shader.entry)
      ),
      trace: trace.slice(0, MOST_TRACED),
      traceIsCut: trace.length > MOST_TRACED,
    };
  } catch (error) {
    throw new SanitizerError(asWgslError(error), reached);
  }
}

function assertSensible(options: SanitizerOptions, dispatches: readonly PreparedDispatch[]): void {
  const { stepBudget = 0, sampleSteps = 0, loopLimit = 1, subgroupSize, trace } = options;
  if (subgroupSize !== undefined && !SUBGROUP_SIZES.includes(subgroupSize)) {
    const sizes = SUBGROUP_SIZES.join(", ");
    throw new RangeError(`a subgroup's size is one of ${sizes}, not ${subgroupSize}`);
  }
  if (!(stepBudget >= 0 && sampleSteps >= 0 && loopLimit >= 1)) {
    throw new RangeError("a budget or a limit must be a positive number");
  }
  if (trace && !dispatches.some((it) => canTrace(it, trace))) {
    throw new RangeError(`no workgroup ${trace.workgroup} has an invocation ${trace.invocation}`);
  }
}

function finalBufferOf(memory: Memory): FinalBuffer {
  return {
    size: memory.plan.size,
    read: (offset, size) => memory.read(offset, size),
    written: () => memory.written(false),
    trusted: () => memory.written(true),
    taintAt: (offset) => memory.taintAt(offset),
  };
}
