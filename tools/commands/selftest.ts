import { Command, Option } from "commander";
import {
  BLOCK_SIZES,
  DEFAULT_SETTINGS,
  isKnownFault,
  MFMA_MODES,
  RANGES,
  sourceOf,
} from "../../bench/probes/mod.ts";
import { CHECKS, runSelfTest, type SelfTestSettings } from "../../bench/probes/selftest/mod.ts";
import { applyFilters } from "../../bench/results/filters.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { integerIn, oneOf, seedOption } from "../flags.ts";
import { addMeasureFlags, measure, type MeasureFlags } from "../measure.ts";
import { listIds } from "../output/lists.ts";
import { checksTable, selftestReport } from "../output/selftest_report.ts";
import { print } from "../output/terminal.ts";

interface SelftestFlags extends Omit<SelfTestSettings, "iterations" | "seed">, MeasureFlags {
  numIterations: number;
  shader?: string;
  list?: boolean;
}

const EXAMPLES = `
Examples:
  kgauge selftest                          every check
  kgauge selftest atomic -b 65536 -n 100   the atomics, harder
  kgauge selftest --shader integers/i32    one check's WGSL, for a bug report`;

function shaderOf(filter: string, blockSize: number): string {
  const matches = applyFilters(CHECKS, [filter]);
  if (matches.length > 1) {
    const ids = matches.map(({ id }) => `\n  ${id}`).join("");
    throw new InputError(`--shader takes one check, but "${filter}" matches these:${ids}`);
  }
  return sourceOf(matches[0], blockSize);
}

async function selftest(filters: string[], flags: SelftestFlags): Promise<void> {
  const { batchSize, blockSize, numIterations: iterations, mfmaMode, seed } = flags;
  if (flags.shader !== undefined) return print(shaderOf(flags.shader, blockSize));
  const checks = applyFilters(CHECKS, filters);
  if (flags.list) return print(listIds(checks, flags.json));
  const settings = { batchSize, blockSize, iterations, mfmaMode, seed };
  await measure({
    command: "selftest",
    flags,
    perform: (context) => runSelfTest({ ...settings, checks, ...context }),
    // A run that an error cut short has no settings to show.
    view: (run) =>
      run.settings && (flags.markdown ? checksTable : selftestReport)(run, flags.verbose),
    isWrong: (result) => result.status === "fail" && (flags.strict || !isKnownFault(result)),
  });
}

/** `kgauge selftest`. */
export function createCommand(): Command {
  const command = new Command("selftest")
    .description("check that the GPU, its driver and the shader compiler compute correctly")
    .argument("[filter...]", "keep ids (probes/group/dtype/check/route) that contain any one")
    .option(
      "-b, --batch-size <n>",
      "lanes in an iteration, 64 to 16777216",
      integerIn(...RANGES.batchSize),
      DEFAULT_SETTINGS.batchSize,
    )
    .option(
      "-t, --block-size <n>",
      "lanes in a workgroup: 64, 128 or 256",
      oneOf(BLOCK_SIZES),
      DEFAULT_SETTINGS.blockSize,
    )
    .option(
      "-n, --num-iterations <n>",
      "runs of each check, 1 to 10000",
      integerIn(...RANGES.iterations),
      DEFAULT_SETTINGS.iterations,
    )
    .addOption(
      new Option("-m, --mfma-mode <mode>", "WGSL has no assembly, so asm bypasses the MFMA checks")
        .choices(MFMA_MODES).default(DEFAULT_SETTINGS.mfmaMode),
    )
    .addOption(
      new Option("--shader <id>", "print one check's WGSL, and run nothing")
        .conflicts(["list", "json", "csv", "markdown", "output"]),
    )
    .option("--strict", "give status 1 for known faults of the shader compiler too")
    .option("--list", "print the ids of the matching checks, and run nothing")
    .addOption(seedOption());
  return addMeasureFlags(command, "add each check's lanes, time and id")
    .addHelpText("after", EXAMPLES).action(selftest);
}
