/**
 * The runtime as the rest of kgauge imports it: what the package exports, and helpers that it
 * does not.
 *
 * @module
 */

export * from "./public.ts";
export { assertFinite, assertKnownFields, assertOneOf } from "./device/assertions.ts";
export { sameDeviceName } from "./device/device_info.ts";
export { assertInSpace } from "./device/launch.ts";
export { FEATURES } from "./device/open_device.ts";
export { copyProgram } from "./elementwise/copy_program.ts";
export { scratchOperand, withDenseOperands } from "./elementwise/dense_operands.ts";
export { EMPTY_PROGRAM } from "./elementwise/elementwise_program.ts";
export { callPlanner } from "./plan/call.ts";
export { forOperand } from "./plan/compose.ts";
export { halfFloatSnippet } from "./plan/half_floats.ts";
export * from "./tensor/dtype.ts";
export { expectLayout } from "./tensor/expect_layout.ts";
export { gather } from "./tensor/gather.ts";
export * from "./tensor/layout.ts";
export * from "./tensor/views.ts";
