import assert from "node:assert/strict";
import * as fc from "fast-check";
import { type Case, caseId } from "../../bench/cases/case.ts";
import { Runner } from "../../bench/harness/mod.ts";
import { type Gpu, InputError, type Launch } from "../../kernels/mod.ts";

/** Asserts that a kernel is right. With `repeats`, it must spare its inputs and repeat its bits. */
export async function assertPasses(
  gpu: Gpu,
  declared: Case,
  { variant = "tuned", launch = undefined as Launch | undefined, repeats = false } = {},
) {
  using runner = new Runner(gpu, { thorough: repeats });
  const result = await runner.check(declared, variant, launch);
  const subject = `${caseId(declared)}/${variant} ${JSON.stringify(result.launch)}`;
  assert.equal(result.status, "pass", `${subject}: ${result.reason}`);
  return result;
}

/** A seeded sample of the launches that a tuned kernel offers to `tune`, and accepts. */
export function sampleLaunches(gpu: Gpu, declared: Case, count: number) {
  using plan = declared.variants.tuned(gpu);
  const choices = Object.entries(plan.tunable!.space)
    .map(([name, values]) => [name, fc.constantFrom(...values)] as const);
  const accepted = fc.record(Object.fromEntries(choices)).filter((launch) => {
    try {
      declared.variants.tuned(gpu, launch).dispose();
      return true;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  });
  return fc.sample(fc.noBias(accepted), { seed: 20260, numRuns: count });
}
