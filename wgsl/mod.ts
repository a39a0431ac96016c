/**
 * WGSL, read and run on the CPU: the reference for any compute shader.
 *
 * @module
 */

export { type Place, placeOf, type Span, WgslError } from "./read/syntax/error.ts";
export { type Token, tokenize, withoutComments } from "./read/syntax/tokens.ts";
export type { Overrides } from "./read/values/module_scope.ts";
export type { ScalarName, TypeLayout } from "./read/values/types.ts";
export {
  type Constant,
  type ConstantValue,
  type EntryPoint,
  type ModuleVariable,
  type Override,
  reflect,
  type Reflection,
} from "./read/reflect.ts";
export { sanitize, sanitizeAsync } from "./sanitize.ts";
export { STEP_BUDGET } from "./run/run.ts";
export type { CpuFinding, TraceEntry } from "./run/findings.ts";
export type * from "./run/launches.ts";
export type { ByteRange } from "./run/memory.ts";
export type { LaneOrder } from "./run/subgroups.ts";
