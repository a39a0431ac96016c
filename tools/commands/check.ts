import { Command } from "commander";
import { Runner } from "../../bench/harness/runner.ts";
import { isQuick } from "../../bench/harness/selection.ts";
import { assertWritable } from "../files.ts";
import { addDeviceFlags, type DeviceFlags, openGpu } from "../open_gpu.ts";
import { addOutputFlags, emitResults, type OutputFlags } from "../output/emit_results.ts";
import { printError } from "../output/terminal.ts";
import { runJobs } from "../run_jobs.ts";
import {
  addSelectionFlags,
  assertShapeRan,
  matchingJobs,
  type SelectionFlags,
  wantsDefaults,
} from "../select_jobs.ts";

async function check(
  filters: string[],
  flags: SelectionFlags & DeviceFlags & OutputFlags,
): Promise<void> {
  const matching = matchingJobs(filters, flags);
  const jobs = wantsDefaults(filters, flags)
    ? matching.filter(({ declared }) => isQuick(declared))
    : matching;
  if (flags.output) await assertWritable(flags.output);
  using gpu = await openGpu(flags);
  using runner = new Runner(gpu, { seed: flags.seed });
  if (jobs.length < matching.length) {
    printError(`Checking the ${jobs.length} small cases of ${matching.length}; --all checks all.`);
  }
  const { results, interrupted } = await runJobs(
    jobs,
    (job) => runner.check(job.declared, job.variant),
  );
  assertShapeRan(flags, results);
  await emitResults({ ...runner.document("check", results), interrupted }, flags);
}

/** `kgauge check`. */
export function createCommand(): Command {
  const command = new Command("check").description("verify kernels against their CPU references");
  return addOutputFlags(addDeviceFlags(addSelectionFlags(command)))
    .addHelpText(
      "after",
      `
Examples:
  kgauge check                       every small case
  kgauge check gelu/f16              every case of one operation and dtype
  kgauge check silu --shape 1000003  a size of your own`,
    )
    .action(check);
}
