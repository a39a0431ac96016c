/**
 * Hardware probes: shaders that exercise one operation, and kernels that reach one of the device's
 * ceilings. They give raw results, which `kgauge selftest` and `kgauge peaks` judge.
 *
 * @module
 */

export { CHECK_SHADERS, checkShader } from "./checks/check_shader.ts";
export { type CheckOutput, compileCheck, type RunCheck } from "./checks/compile_check.ts";
export type { FieldValue, LaneFields } from "./checks/records.ts";
export {
  type Instruction,
  type InstructionDescriptor,
  planDispatchProbe,
  planInstructionProbe,
  planMatrixProbe,
} from "./peaks/instructions.ts";
export {
  planReadProbe,
  planStorageAtomicsProbe,
  planWorkgroupAtomicsProbe,
  planWorkgroupReadProbe,
  planWorkingSetProbe,
  planWriteProbe,
  type WalkSize,
} from "./peaks/memory.ts";
export type { ProbeSize } from "./sizes.ts";
