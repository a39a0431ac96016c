import { Command, InvalidArgumentError, Option } from "commander";
import { InputError } from "../../kernels/runtime/mod.ts";
import { compareRuns, DEFAULT_THRESHOLD } from "../../bench/results/compare/compare_runs.ts";
import {
  comparisonJson,
  comparisonMarkdown,
  comparisonText,
} from "../compare/render_comparison.ts";
import { EXIT } from "../exit_status.ts";
import { print, printError } from "../output/terminal.ts";
import { formatPercent } from "../../bench/results/units.ts";
import { readRuns } from "../read_results.ts";

interface CompareFlags {
  threshold: number;
  variants?: [string, string];
  strict?: boolean;
  ignoreSoftwareTimes?: boolean;
  counts?: boolean;
  json?: boolean;
  markdown?: boolean;
}

const EXAMPLES = `
Exits with status 1 if a case is significantly slower, or newly fails; with --counts, if its
storage sectors or its excess bank passes have grown, or it newly fails.

Examples:
  kgauge compare main.json branch.json --strict              two runs, as a gate
  kgauge compare main.json branch.json gelu/f16 --markdown   some cases, for a pull request
  kgauge compare main.json branch.json --counts              a gate that needs no GPU
  kgauge compare torch.json run.json --variants torch,tuned  a peer against our kernels
  kgauge compare run.json --variants basic,tuned             two variants in one run`;

function parsePercent(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)%?$/.test(text)) return parseFloat(text) / 100;
  throw new InvalidArgumentError("It must be a percentage, such as 5 or 2.5%.");
}

function parseVariants(text: string): [string, string] {
  // The comma in a sweep's `basic@workgroupSize=64,workgroups=8` separates nothing.
  const names = text.split(/,(?!\w+=)/).map((name) => name.trim());
  if (names.length === 2 && names.every(Boolean)) return [names[0], names[1]];
  throw new InvalidArgumentError("It must be two names, such as torch,tuned.");
}

async function compare(
  oldPath: string,
  newPath: string | undefined,
  filters: string[],
  { json, markdown, ...options }: CompareFlags,
): Promise<void> {
  if (newPath === undefined && !options.variants) {
    throw new InputError("give a second file, or --variants OLD,NEW to compare within this one");
  }
  const before = await readRuns(oldPath);
  const after = newPath === undefined ? before : await readRuns(newPath);
  const comparison = compareRuns(before, after, { ...options, filters });
  if (comparison.regressed) Deno.exitCode = EXIT.wrong;
  for (const warning of comparison.warnings) printError(`warning: ${warning}`);
  if (json) return print(comparisonJson(comparison));
  print(markdown ? comparisonMarkdown(comparison) : comparisonText(comparison));
}

/** `kgauge compare`. */
export function createCommand(): Command {
  return new Command("compare")
    .description("compare two saved runs, or two variants")
    .argument("<old>", "the results to compare against")
    .argument("[new]", "the results to judge; with --variants, by default the same file")
    .argument("[filter...]", "keep ids that contain any one")
    .addOption(
      new Option("--threshold <percent>", "the smallest change that matters")
        .argParser(parsePercent).default(DEFAULT_THRESHOLD, formatPercent(DEFAULT_THRESHOLD)),
    )
    .option(
      "--variants <old,new>",
      "pair one variant from the old file with another from the new, such as torch,tuned",
      parseVariants,
    )
    .option("--strict", "also fail if cases were removed, bypassed or unchecked, or a run stopped")
    .option("--ignore-software-times", "on a software renderer, judge correctness alone")
    .option("--counts", "ignore times, and judge the memory traffic that --explain counted")
    .addOption(new Option("--json", "print one JSON document").conflicts("markdown"))
    .option("--markdown", "print Markdown, for a pull request or for docs")
    .addHelpText("after", EXAMPLES)
    .action(compare);
}
