/**
 * Manifold-constrained hyper-connections: the residual layer of DeepSeek-V4 and V4.1.
 *
 * Each kernel is one file in `wgsl/`, and `signatures.ts` lists the operations. A function in
 * `functions.ts` calls the planner in `plans.ts`, and `programs.ts` chooses the kernels.
 *
 * @module
 */

export * from "./functions.ts";
export {
  type MhcDescriptor,
  planMhcGemm,
  planMhcHead,
  planMhcPost,
  planMhcPostPre,
  planMhcPostPreDelayed,
  planMhcPre,
  planMhcPreDelayed,
} from "./plans.ts";
export type { GateSettings, GemmEpilogue, MhcOptions } from "./settings.ts";
