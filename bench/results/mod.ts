/**
 * Saved results: reading them, their rates, and comparing two runs.
 *
 * @module
 */

export {
  type CompareOptions,
  compareRuns,
  type Row,
  type RunComparison,
  type Verdict,
} from "./compare/compare_runs.ts";
export { type Rates, ratesOf, type Statistic } from "./rates.ts";
export type * from "./results.ts";
export { parseRun } from "./schema.ts";
