/**
 * The harness: declare a case once, and have it verified, timed and given to `deno bench`.
 *
 * @module
 */

export type {
  Coverage,
  Finding,
  FindingKind,
  Result,
  Results,
  Roofs,
  Runtime,
  Severity,
  Status,
  Timing,
} from "../results/results.ts";
export * from "../cases/case.ts";
export { registerBenches } from "./deno_bench.ts";
export { type Job, runJob } from "./job.ts";
export * from "../cases/operation.ts";
export { type Outcome, type RaceEntry, Runner, type RunnerOptions } from "./runner.ts";
export { type ResolvedTolerance, resolveTolerance } from "../cases/tolerance.ts";
