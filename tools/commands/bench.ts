import { Command, Option } from "commander";
import { FAMILIES } from "../../bench/families.ts";
import { caseId, type Kernel } from "../../bench/cases/case.ts";
import { jobOf } from "../../bench/harness/job.ts";
import { PROFILE } from "../../bench/harness/time/sampler.ts";
import { featuredVariants, isQuick, kernelsOf } from "../../bench/harness/selection.ts";
import { type DeviceInfo, InputError } from "../../kernels/runtime/mod.ts";
import { addExplainFlags, repeatsOption } from "../flags.ts";
import { addMeasureFlags, measure, type MeasureFlags } from "../measure.ts";
import { listJobs } from "../output/lists.ts";
import { print, printError } from "../output/terminal.ts";
import {
  addSelectionFlags,
  assertShapeRan,
  matchingKernels,
  type SelectionFlags,
  SHOWCASE,
  wantsDefaults,
} from "../select_kernels.ts";

interface BenchFlags extends SelectionFlags, MeasureFlags {
  list?: boolean;
  listKernels?: boolean;
  skipCpu?: boolean;
  endToEnd: boolean;
  profile?: boolean;
}

const EXAMPLES = `
Examples:
  kgauge bench                              a representative selection, within a minute
  kgauge bench gelu/f16/6144x4096/          every kernel on one case
  kgauge bench silu --shape 5000x3000       a size of your own
  kgauge bench --group tensara -o run.json  one suite, saved
  kgauge bench --profile --kernel=float4    labelled passes for an outside profiler`;

function listKernels(flags: BenchFlags): void {
  const kernels = Object.fromEntries(FAMILIES.map(({ name, cases }) => [
    name,
    [...new Set(kernelsOf(cases).map(({ variant }) => variant))],
  ]));
  const lines = Object.entries(kernels).map(([family, names]) => `${family}: ${names.join(", ")}`);
  print(flags.json ? JSON.stringify(kernels) : lines.join("\n"));
}

function profiledKernel(matching: readonly Kernel[], filters: string[], flags: BenchFlags): Kernel {
  const narrowed = filters.length > 0
    ? matching
    : matching.filter(({ declared }) =>
      declared.dtype === (flags.dtype ?? "f32") &&
      (flags.shape ? declared.operation === SHOWCASE.operation : declared.showcase)
    );
  if (narrowed.length === 1) return narrowed[0];
  const some = (narrowed.length > 0 ? narrowed : matching).slice(0, 5);
  throw new InputError(
    `--profile takes one case; add a filter that picks one, such as:` +
      some.map(({ declared }) => `\n  ${caseId(declared)}/`).join(""),
  );
}

function representative(
  matching: readonly Kernel[],
  flags: BenchFlags,
  device: DeviceInfo,
): Kernel[] {
  const featured = matching.filter(({ declared, variant }) => {
    const variants = featuredVariants(declared, device);
    return flags.kernel ? variants.length > 0 : variants.includes(variant);
  });
  return featured.length > 0 ? featured : matching.filter(({ declared }) => isQuick(declared));
}

async function bench(filters: string[], flags: BenchFlags): Promise<void> {
  if (flags.listKernels) return listKernels(flags);
  if (flags.profile && !flags.kernel) {
    throw new InputError("--profile needs --kernel; --list-kernels shows the names");
  }
  let kernels = matchingKernels(filters, flags);
  if (flags.profile) kernels = [profiledKernel(kernels, filters, flags)];
  if (flags.list) return print(listJobs(kernels, flags.json));

  await measure({
    command: "bench",
    flags,
    runner: { skipVerify: flags.skipCpu, endToEnd: flags.endToEnd, topNote: !flags.profile },
    jobs({ info }) {
      const isDefault = !flags.profile && wantsDefaults(filters, flags);
      if (isDefault && info.software) {
        printError(
          "This is a software renderer: using smaller shapes. Times say nothing of a GPU.",
        );
      }
      return (isDefault ? representative(kernels, flags, info) : kernels)
        .map((kernel) => jobOf(kernel, flags.profile ? "profile" : "bench"));
    },
    review: ({ results }) => assertShapeRan(flags, results),
  });
}

/** `kgauge bench`. */
export function createCommand(): Command {
  const command = addSelectionFlags(new Command("bench"))
    .description("verify kernels, then time them")
    .option("--list", "print the ids of all matching cases, and run nothing")
    .option("--list-kernels", "print each family's kernel variants, and run nothing")
    .option("--skip-cpu", "time without verifying; results are marked unchecked")
    .addOption(
      new Option("--sanitize <mode>", "run every workgroup on the CPU, which makes --explain exact")
        .choices(["full"]),
    )
    .option("--warm", "reuse one set of tensors, which may stay in the cache")
    .addOption(
      new Option("--timing <statistic>", "the time that rates use; best is min")
        .choices(["median", "best", "min"]).default("median"),
    )
    .addOption(repeatsOption())
    .option("--no-end-to-end", "leave out the allocate-upload-run-download time")
    .addOption(
      new Option(
        "--profile",
        `run one case in labelled passes: ${PROFILE.warmUps} warm-ups, ${PROFILE.launches} launches`,
      ).conflicts(["all", "timingRepeats"]),
    );
  return addMeasureFlags(addExplainFlags(command)).addHelpText("after", EXAMPLES)
    .action(bench);
}
