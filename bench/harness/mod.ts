/**
 * The harness: declare a case once, and have it verified, timed and given to `deno bench`.
 *
 * @module
 */

export type {
  Answers,
  AnyCase,
  Case,
  HostTensor,
  HostTensors,
  Input,
  Kernel,
  Miss,
  Output,
  RandomFill,
  Tolerance,
  Variant,
} from "../cases/case.ts";
export type { Result, Results } from "../results/results.ts";
export { registerBenches } from "./deno_bench.ts";
export { Runner, type RunnerOptions } from "./runner.ts";
