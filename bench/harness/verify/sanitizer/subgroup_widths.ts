import type { Gpu } from "../../../../kernels/runtime/mod.ts";
import { multipliedMatrices } from "../../../../wgsl/read/matrix_types.ts";
import {
  sanitizeAsync,
  type SanitizerInput,
  type SanitizerResult,
  SUBGROUP_SIZES,
} from "../../../../wgsl/sanitize.ts";
import type { AnyCase } from "../../../cases/case.ts";
import type { Expectation } from "../expectation.ts";
import { answersOf, firstMiss } from "./cpu_answers.ts";
import { type CpuOptions, SAMPLE_STEPS } from "./cpu_run.ts";

/** What goes wrong at other widths than that of a kernel's `own` run, or with lanes reordered. */
export async function subgroupFaults(
  { limits }: Gpu,
  declared: AnyCase,
  input: SanitizerInput,
  own: SanitizerResult & { options: CpuOptions },
  expectation: Expectation,
): Promise<string[]> {
  const { options } = own;
  const known = expectation.answers ? expectation : { answers: answersOf(declared, own) };
  const faultOf = (run: SanitizerResult): string | undefined => {
    const error = run.findings.find(({ severity }) => severity === "error");
    if (error) return `${error.kind} at line ${error.line}: ${error.message}`;
    return firstMiss(declared, run, known);
  };
  const brief = {
    ...options,
    trace: undefined,
    stepBudget: options.stepBudget && SAMPLE_STEPS / 2,
  };
  const faultWith = async (changes: CpuOptions): Promise<string | undefined> =>
    faultOf(await sanitizeAsync(input, { ...brief, ...changes }));
  // Subgroup matrices tie a shader to one device, and so to that device's widths and order of lanes.
  const isPortable = !input.dispatches.some(({ shader }) => multipliedMatrices(shader.code));
  // The library's planners choose their kernels for the device's widths too.
  const widths = SUBGROUP_SIZES.filter((width) =>
    isPortable && !declared.adapts ||
    width >= limits.minSubgroupSize && width <= limits.maxSubgroupSize
  );
  const faults = new Map<number, string>();
  for (const width of widths) {
    const fault = width === options.subgroupSize
      ? faultOf(own)
      : await faultWith({ subgroupSize: width });
    if (fault) faults.set(width, fault);
  }
  const right = widths.filter((width) => !faults.has(width));
  // A kernel that is wrong at every width has some other fault.
  if (right.length === 0) return [];
  const subgroupSize = right.find((it) => it === options.subgroupSize) ?? right[0];
  const shuffled = isPortable && await faultWith({ subgroupSize, laneOrder: "shuffled" });
  const [[width, fault] = []] = faults;
  return [
    fault && `it is wrong with subgroups of ${[...faults.keys()].join(", ")}, and right with ` +
      `${right.join(", ")}. With ${width}, ${fault}`,
    shuffled && "it is wrong unless a lane is the local index modulo the width, which WGSL does " +
      `not promise. With lanes in another order, ${shuffled}`,
  ].flatMap((message) => message || []);
}
