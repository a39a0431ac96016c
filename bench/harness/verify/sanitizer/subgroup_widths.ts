import { type Launches, sanitizeAsync, type Sanitized } from "../../../../wgsl/mod.ts";
import type { Finding } from "../../../results/results.ts";
import type { AnyCase } from "../../../cases/case.ts";
import { firstMiss, type Known } from "./cpu_answers.ts";
import type { CpuOptions } from "./cpu_run.ts";

/** Every width that WGSL allows. */
const WIDTHS = [4, 8, 16, 32, 64, 128];

/** For each further width and order of lanes, unless every workgroup is to run. */
const BUDGET_MS = 100;

function faultOf(declared: AnyCase, run: Sanitized, known?: Known): string | undefined {
  const error = run.findings.find(({ severity }) => severity === "error");
  if (error) return `${error.kind} at line ${error.line}: ${error.message}`;
  return known && firstMiss(declared, run, known);
}

/**
 * Runs a kernel at the other widths, and with its lanes in another order. `own` is the run at the
 * device's width, which `options` gives.
 */
export async function subgroupFindings(
  declared: AnyCase,
  launches: Launches,
  own: Sanitized,
  known: Known | undefined,
  options: CpuOptions & { subgroupSize: number; isFull: boolean },
): Promise<Omit<Finding, "file">[]> {
  const faultWith = async (changes: CpuOptions): Promise<string | undefined> => {
    const budgetMs = options.isFull ? undefined : BUDGET_MS;
    const run = await sanitizeAsync(launches, {
      ...options,
      trace: undefined,
      budgetMs,
      ...changes,
    });
    return run.ran ? faultOf(declared, run, known) : undefined;
  };
  const faults = new Map<number, string>();
  for (const width of WIDTHS) {
    const fault = width === options.subgroupSize
      ? faultOf(declared, own, known)
      : await faultWith({ subgroupSize: width });
    if (fault) faults.set(width, fault);
  }
  const right = WIDTHS.filter((width) => !faults.has(width));
  // A kernel that is wrong at every width has some other fault.
  if (right.length === 0) return [];
  const subgroupSize = right.includes(options.subgroupSize) ? options.subgroupSize : right[0];
  const shuffled = await faultWith({ subgroupSize, laneOrder: "shuffled" });
  const [[width, fault] = []] = faults;
  return [
    fault && `it is wrong with subgroups of ${[...faults.keys()].join(", ")}, and right with ` +
      `${right.join(", ")}. With ${width}, ${fault}`,
    shuffled && "it is wrong unless a lane is the local index modulo the width, which WGSL does " +
      `not promise. With lanes in another order, ${shuffled}`,
  ].flatMap((message) => message ? { kind: "subgroup-width", severity: "warning", message } : []);
}
