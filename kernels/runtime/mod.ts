/**
 * Devices, tensors and plans: what every kernel family is built on.
 *
 * @module
 */

export { compose, type Constants, uniformWords } from "./plan/compose.ts";
export { fromNumbers, toNumbers } from "./tensor/convert.ts";
export { copy, type CopyDescriptor, planCopy } from "./elementwise/copy.ts";
export {
  type DType,
  type DTypeOf,
  DTYPES,
  type HostArray,
  type HostArrays,
  sizeOf,
} from "./tensor/dtype.ts";
export * from "./device/errors.ts";
export { type DeviceInfo, sameDeviceName } from "./device/device_info.ts";
export type { GpuOptions, Limits } from "./device/device.ts";
export { Gpu, Tensor } from "./tensor/gpu.ts";
export type { Launch, LaunchSpace, Tunable } from "./device/launch.ts";
export { type Layout, type LayoutInit, MAX_RANK, numel } from "./tensor/layout.ts";
export {
  type Feature,
  FEATURES,
  type MatrixTypes,
  type SubgroupMatrixConfig,
} from "./device/open_device.ts";
export {
  type BoundPlan,
  type LaunchShape,
  Plan,
  type PlanSpec,
  type Tensors,
} from "./plan/plan.ts";
export type { ExportedDispatch, ExportedUniform } from "./plan/export_dispatch.ts";
export type { Dispatch, Grid, Shader, Variable, Window } from "../../wgsl/read/dispatch.ts";
export type { Operand, Program } from "./plan/program.ts";
export type { MemoryUse } from "./device/storage.ts";
export { parseTuningFile, type Tuning, type TuningFile } from "./device/tuning_file.ts";
export { foldGrid, splitToFit, windowOnto } from "./plan/window.ts";

// For writing a family of kernels.
export { assertFinite, assertOneOf } from "./device/assertions.ts";
export { assertInSpace, chooseLaunch } from "./device/launch.ts";
export { scratchOperand, withDenseOperands } from "./elementwise/dense_operands.ts";
export type { ElementFunction } from "./elementwise/element_function.ts";
export { elementwiseProgram, EMPTY_PROGRAM } from "./elementwise/elementwise_program.ts";
export type { ElementwiseOptions } from "./elementwise/strided.ts";
export { type Call, call } from "./plan/call.ts";
export { halfFloatSnippet } from "./plan/half_floats.ts";
export { assertDType } from "./tensor/dtype.ts";
export { expectLayout } from "./tensor/expect_layout.ts";
export { byteSpan, isContiguous, toLayout } from "./tensor/layout.ts";
export { broadcastShapes } from "./tensor/views.ts";
