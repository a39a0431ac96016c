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
export { copyProgram, withDenseOperands } from "./elementwise/copies.ts";
export { assertOptions, callPlanner } from "./plan/call.ts";
export { forOperand, halfFloatSnippet } from "./program/compose.ts";
export { EMPTY_PROGRAM, scratchOperand } from "./program/program.ts";
export { BINDING_ALIGNMENT } from "./program/window.ts";
export * from "./tensor/dtype.ts";
export { gather } from "./tensor/gather.ts";
export * from "./tensor/layout.ts";
export * from "./tensor/views.ts";
