/**
 * The harness: declare a case once, and have it verified, timed and given to `deno bench`.
 *
 * @module
 */

export * from "./case.ts";
export { registerBenches } from "./deno_bench.ts";
export type { Result, Results, Roofs, Status, Timing } from "./results.ts";
export { type Outcome, Runner, type RunnerOptions } from "./runner.ts";
