/**
 * Devices, tensors and plans: what every kernel family is built on.
 *
 * @module
 */

export type { Dispatch, Grid, Shader, Variable, Window } from "../../wgsl/read/dispatch.ts";
export type { GpuOptions, Limits } from "./device/device.ts";
export type { DeviceInfo } from "./device/device_info.ts";
export * from "./device/errors.ts";
export { chooseLaunch, type Launch, type LaunchSpace, type Tunable } from "./device/launch.ts";
export type { Feature, MatrixTypes, SubgroupMatrixConfig } from "./device/open_device.ts";
export type { MemoryUse } from "./device/storage.ts";
export { parseTuningFile, type Tuning, type TuningFile } from "./device/tuning_file.ts";
export { copy, type CopyDescriptor, planCopy } from "./plan/copy.ts";
export type { ElementFunction } from "./elementwise/element_function.ts";
export { type ElementwiseOptions, elementwiseProgram } from "./elementwise/elementwise_program.ts";
export { call, type LibraryCall } from "./plan/call.ts";
export { compose, type Constants, uniformWords } from "./program/compose.ts";
export type { ExportedDispatch, ExportedUniform } from "./plan/export_dispatch.ts";
export * from "./plan/plan.ts";
export type { Operand, Program } from "./program/program.ts";
export { foldGrid, splitToFit, windowOnto } from "./program/window.ts";
export { fromNumbers, toNumbers } from "./tensor/convert.ts";
export type { DType, DTypeOf, HostArray, HostArrays } from "./tensor/dtype.ts";
export { Gpu, Tensor } from "./tensor/gpu.ts";
export { type Layout, type LayoutInit, numel } from "./tensor/layout.ts";
