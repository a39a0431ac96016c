import { Command, InvalidArgumentError, Option } from "commander";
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
import * as parse from "../flag_parsers.ts";
import { measure } from "../measure.ts";
import { addDeviceFlags, type DeviceFlags } from "../open_gpu.ts";
import { addOutputFlags, type OutputFlags } from "../output/emit_results.ts";
import { listIds } from "../output/list_ids.ts";
import { checksTable, selftestReport } from "../output/selftest_report.ts";
import { print } from "../output/terminal.ts";

interface SelftestFlags extends Omit<SelfTestSettings, "iterations">, DeviceFlags, OutputFlags {
  numIterations: number;
  shader?: string;
  list?: boolean;
  strict?: boolean;
}

const EXAMPLES = `
Examples:
  kgauge selftest                          every check
  kgauge selftest atomic -b 65536 -n 100   the atomics, harder
  kgauge selftest --shader integers/i32    one check's WGSL, for a bug report`;

function parseBlockSize(text: string): number {
  if (BLOCK_SIZES.map(String).includes(text)) return Number(text);
  throw new InvalidArgumentError(`It must be one of ${BLOCK_SIZES.join(", ")}.`);
}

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
    perform: (session) => runSelfTest({ ...settings, checks, ...session }),
    view: (run) => (flags.markdown ? checksTable : selftestReport)(run, flags.verbose),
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
      parse.integerIn(...RANGES.batchSize),
      DEFAULT_SETTINGS.batchSize,
    )
    .option(
      "-t, --block-size <n>",
      "lanes in a workgroup: 64, 128 or 256",
      parseBlockSize,
      DEFAULT_SETTINGS.blockSize,
    )
    .option(
      "-n, --num-iterations <n>",
      "runs of each check, 1 to 10000",
      parse.integerIn(...RANGES.iterations),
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
    .option("--seed <n>", "the seed of the operands", parse.seed, DEFAULT_SETTINGS.seed);
  return addOutputFlags(addDeviceFlags(command), "add each check's lanes, time and id")
    .addHelpText("after", EXAMPLES).action(selftest);
}
