/**
 * Hardware probes: shaders that exercise one operation, and kernels that reach one of the device's
 * ceilings. They give raw results, which `kgauge selftest` and `kgauge peaks` judge.
 *
 * @module
 */

export { CHECK_SHADERS, checkShader } from "./checks/check_shader.ts";
export { type CheckOutput, compileCheck, type RunCheck } from "./checks/compile_check.ts";
export type { FieldValue, LaneFields } from "./checks/records.ts";
export { planDispatchProbe } from "./peaks/dispatch.ts";
export {
  type Instruction,
  type InstructionDescriptor,
  planInstructionProbe,
} from "./peaks/instructions.ts";
export { planMatrixProbe } from "./peaks/matrix.ts";
export { planReadProbe, planWorkingSetProbe, planWriteProbe } from "./peaks/memory.ts";
export type { ProbeSize } from "./sizes.ts";
export * from "./peaks/walks.ts";
