/**
 * Devices, tensors and plans: what every kernel family is built on.
 *
 * @module
 */

export { compose, type Constants, uniformWords } from "./compose.ts";
export { fromNumbers, toNumbers } from "./convert.ts";
export { copy, type CopyDescriptor, planCopy } from "./copy.ts";
export {
  type DType,
  type DTypeOf,
  DTYPES,
  type HostArray,
  type HostArrays,
  sizeOf,
} from "./dtype.ts";
export * from "./errors.ts";
export { type DeviceInfo, Gpu, type GpuOptions, type Limits } from "./gpu.ts";
export type { Launch, LaunchSpace, Tunable, Tuning } from "./launch.ts";
export { type Layout, type LayoutInit, MAX_RANK, numel } from "./layout.ts";
export { type Feature, FEATURES } from "./open_device.ts";
export { type BoundPlan, type LaunchShape, Plan, type PlanSpec, type Tensors } from "./plan.ts";
export type { Dispatch, Grid, Operand, Program, Shader, Variable, Window } from "./program.ts";
export type { MemoryUse } from "./storage.ts";
export { Tensor } from "./tensor.ts";
export { parseTuningFile, type TuningFile } from "./tuning_file.ts";
export { foldGrid, splitToFit, windowOnto } from "./window.ts";
