/**
 * The sanitizer: runs WGSL compute shaders on the CPU, and gives their faults and their outputs. It
 * needs no GPU, so a unit test can call it on any machine.
 *
 * @module
 */

export type { SanitizerFinding } from "./check/check.ts";
export type { AccessCounts, KernelCounts, MemoryModel } from "./check/traffic/counts.ts";
export type { Binding, Dispatch, Grid, Sampler, Shader, Texture, Window } from "./read/dispatch.ts";
export type { InitialBuffer } from "./run/bindings.ts";
export type { TraceEntry } from "./run/describe.ts";
export type { TraceRequest, WorkgroupCount } from "./run/execution.ts";
export type { ByteRange } from "./run/memory.ts";
export type { LaneOrder } from "./run/subgroups.ts";
export {
  type FinalBuffer,
  sanitize,
  sanitizeAsync,
  SanitizerError,
  type SanitizerInput,
  type SanitizerOptions,
  type SanitizerResult,
} from "./sanitize.ts";
