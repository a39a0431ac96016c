// What a recorder inside a program hands to the checks outside it.

import type { Dispatch, Shader } from "../../wgsl/read/dispatch.ts";
import type { Results } from "../results/results.ts";

/** A kernel: a shader's text with its entry point and constants. It is stored at its first call. */
export interface KernelEntry {
  kind: "kernel";
  shader: Shader & { entryPoint: string };
  device: Results["device"];
  /** The size that its subgroups most likely had. */
  subgroupSize: number;
  /** Milliseconds since 1970, which orders the kernels of several devices and threads. */
  firstUse: number;
  /** The place in the JavaScript that first dispatched it. */
  caller?: string;
}

/** One call of a kernel, with what it found in each buffer that its bindings name. */
export interface CallData extends Omit<Dispatch, "shader"> {
  before: Record<string, Uint8Array>;
}

/** A call that was chosen for checking. */
export interface CallEntry extends CallData {
  kind: "call";
  /** Counted from 1, among the kernel's calls. */
  call: number;
  caller?: string;
  /** What the GPU left in each buffer that it may write. */
  after: Record<string, Uint8Array>;
}

/** A kernel's first call that wrote a NaN where there was none. */
export interface NanEntry {
  kind: "nan";
  call: number;
  /** Counted from 0, among the kernels of its device that did so. */
  order: number;
  /** Whether its outputs were not saved first, so that something else may have put the NaN there. */
  mayBeOld: boolean;
  /** Absent if they could not be kept. */
  inputs?: CallData;
}

/** The counts of one kernel. */
export interface CallCounts {
  calls: number;
  /** The workgroups of all its calls. An indirect call adds none. */
  workgroups: number;
  /** The chosen calls that have not been read back, whether or not they were submitted. */
  unread: number;
  /** Why a chosen call could not be recorded. */
  unrecorded?: string;
  /** Why some of its outputs are not watched for NaNs. */
  unwatched?: string;
}

/** The counts of one device so far. */
export interface CountsEntry {
  kind: "counts";
  /** By the key of the kernel's entry. */
  kernels: Record<string, CallCounts>;
  /** Calls that were submitted, and that the GPU had not been seen to finish. */
  inFlight: number;
  /** Calls whose pipelines were made before the recording began. */
  unknownCalls: number;
  renderPasses: number;
}

export type RecordingEntry = KernelEntry | CallEntry | NanEntry | CountsEntry;

/**
 * Where a recorder puts its entries. The keys are `DEVICE` for the counts, `DEVICE.N` for a kernel,
 * and `DEVICE.N.NAME` for its calls. Each replaces any earlier one of its key, which bounds the size.
 */
export interface RecordingSink {
  set(key: string, entry: RecordingEntry): unknown;
}

/** Entries, which are fetched one by one since calls can be large. A `Map` will do. */
export interface Recording {
  keys(): Iterable<string>;
  get(key: string): RecordingEntry | undefined;
}
