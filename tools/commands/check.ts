import { Command } from "commander";
import { OPERATIONS } from "../../bench/families.ts";
import type { Kernel } from "../../bench/cases/case.ts";
import { hardCasesOf } from "../../bench/cases/hard_inputs.ts";
import { jobOf } from "../../bench/harness/job.ts";
import { isQuick } from "../../bench/harness/selection.ts";
import { addSanitizeFlags } from "../flags.ts";
import { addMeasureFlags, measure, type MeasureFlags } from "../measure.ts";
import { printError } from "../output/terminal.ts";
import {
  addSelectionFlags,
  assertShapeRan,
  matchingKernels,
  type SelectionFlags,
  wantsDefaults,
} from "../select_kernels.ts";

const EXAMPLES = `
Examples:
  kgauge check                       every small case
  kgauge check gelu/f16              every case of one operation and dtype
  kgauge check silu --shape 1000003  a size of your own
  kgauge check --sanitize full       also run each shader on the CPU, for races and overruns
  kgauge check --strict              also try hard inputs, and fail on warnings`;

/** Elementwise operations have extreme values among their own cases. */
function withHardRows(kernel: Kernel): Kernel {
  const { declared } = kernel;
  const operation = OPERATIONS.find(({ name }) => name === declared.operation);
  if (!operation?.hardRows) return kernel;
  return { ...kernel, declared: { ...declared, hardCases: hardCasesOf(operation, declared) } };
}

async function check(filters: string[], flags: SelectionFlags & MeasureFlags): Promise<void> {
  const matching = matchingKernels(filters, flags);
  const jobs = wantsDefaults(filters, flags)
    ? matching.filter(({ declared }) => isQuick(declared))
    : matching;
  if (jobs.length < matching.length) {
    printError(`Checking the ${jobs.length} small cases of ${matching.length}; --all checks all.`);
  }
  await measure({
    command: "check",
    flags,
    jobs: () => jobs.map((kernel) => jobOf(flags.strict ? withHardRows(kernel) : kernel, "check")),
    review: ({ results }) => assertShapeRan(flags, results),
  });
}

/** `kgauge check`. */
export function createCommand(): Command {
  const command = new Command("check").description("verify kernels against their CPU references");
  return addMeasureFlags(addSanitizeFlags(addSelectionFlags(command)))
    .addHelpText("after", EXAMPLES).action(check);
}
