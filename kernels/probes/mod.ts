/**
 * Hardware probes: kernels that reach one of the device's ceilings. They give raw results, which
 * `kgauge peaks` judges.
 *
 * @module
 */

export { planDispatchProbe } from "./peaks/dispatch.ts";
export {
  type Instruction,
  type InstructionDescriptor,
  planInstructionProbe,
} from "./peaks/instructions.ts";
export { planReadProbe, planWorkingSetProbe, planWriteProbe } from "./peaks/memory.ts";
export type { Effort } from "./peaks/sizes.ts";
export * from "./peaks/walks.ts";
