// What `sanitize` takes and returns.

import type { CpuFinding, TraceEntry } from "./findings.ts";
import type { ByteRange } from "./memory.ts";
import type { LaneOrder } from "./subgroups.ts";

/** A buffer that dispatches may bind. */
export interface SanitizedBuffer {
  /** Scratch starts unwritten, and what is left in it is no output. The other roles act alike. */
  role: "input" | "output" | "scratch" | "uniform";
  /** Its first contents, which are neither changed nor copied. Past their end it holds zeros. */
  bytes?: Uint8Array;
  /** By default, that of `bytes`. */
  size?: number;
}

/** The bytes that a variable is bound to: by default, all that follow `offset`. */
export interface BufferRange {
  buffer: string;
  offset?: number;
  size?: number;
}

/** One launch of one shader. */
export interface SanitizedDispatch {
  code: string;
  entryPoint?: string;
  /** By name, or by `@id`. */
  overrides?: Readonly<Record<string, number>>;
  /** The workgroups along each axis. A missing axis has 1. */
  grid: readonly number[];
  /** By the variable's name, or by `GROUP:BINDING`. An immediate is bound like a uniform. */
  bindings: Readonly<Record<string, BufferRange>>;
}

/** Dispatches that run one after another, and their buffers by name. */
export interface Launches {
  dispatches: readonly SanitizedDispatch[];
  buffers: Readonly<Record<string, SanitizedBuffer>>;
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

export interface SanitizeOptions {
  /**
   * About how long all the dispatches may take. The first, the last and seeded workgroups run until
   * then, and one that is too slow alone is cut short. With no budget, every workgroup runs.
   */
  budgetMs?: number;
  seed?: number;
  /** A power of two from 4 to 128: by default 32. A shader's `@subgroup_size` comes first. */
  subgroupSize?: number;
  /** By default `linear`. */
  laneOrder?: LaneOrder;
  /** Its workgroup runs whatever the time. */
  trace?: TraceRequest;
  /** The iterations and calls that one invocation may make: by default `STEP_BUDGET`. */
  stepBudget?: number;
}

/** A buffer after the last dispatch. */
export interface BufferState {
  size: number;
  /** A copy of its bytes: by default, of all of them. */
  read(offset?: number, size?: number): Uint8Array;
  /** The ranges that were written, in order. */
  written(): ByteRange[];
  /** Those of them that owe nothing to a skipped workgroup, or to a read out of bounds. */
  trusted(): ByteRange[];
}

/** How many workgroups ran to their end. */
export interface RunCoverage {
  run: number;
  total: number;
}

export interface Sanitized {
  ran: true;
  /** Errors first, and at most 50. */
  findings: CpuFinding[];
  coverage: RunCoverage & { whole: boolean; dispatches: RunCoverage[] };
  buffers: Record<string, BufferState>;
  usesSubgroups: boolean;
  trace: TraceEntry[];
  traceIsCut: boolean;
}

/** Why a dispatch cannot be run. */
export interface Unsanitized {
  ran: false;
  reason: string;
  dispatch: number;
  line?: number;
  column?: number;
}
