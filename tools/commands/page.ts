import { Command } from "commander";
import { formatBytes } from "../../bench/results/units.ts";
import { replaceFile } from "../files.ts";
import { repeatable } from "../flags.ts";
import { printError } from "../output/terminal.ts";
import { buildScripts } from "../page/build_scripts.ts";
import { contentsOf, packSuite } from "../page/pack_suite.ts";
import { pageFile, type Scripts } from "../page/page_file.ts";
import { assertWebPageOutput } from "../report/html/html_file.ts";

const EXAMPLES = `
Examples:
  kgauge page -o kgauge.html             the self-test, peaks, kernels and workbench
  kgauge page matmul.toml -o index.html  with a suite from try --save, and the files it uses`;

async function page(
  path: string | undefined,
  { output, embed = [] }: { output: string; embed?: string[] },
): Promise<void> {
  const reads: string[] = [];
  const suite = path === undefined ? undefined : await packSuite(path, embed, reads);
  await assertWebPageOutput(output, reads);
  // A bundle of the command carries the scripts; a clone builds them.
  const embedded = (globalThis as { kgaugePageScripts?: Scripts }).kgaugePageScripts;
  const html = new TextEncoder().encode(pageFile(embedded ?? await buildScripts(), suite));
  await replaceFile(output, html);
  printError(`Wrote ${output} (${formatBytes(html.length)})`);
  if (suite) printError(["Whoever has it can read:", ...contentsOf(suite)].join("\n  "));
}

/** `kgauge page`. */
export function createCommand(): Command {
  return new Command("page")
    .description("write kgauge as one web page, to check and time kernels on any device")
    .argument("[suite]", "a suite for the page to run, as try --save writes")
    .option("-o, --output <file>", "where to write it", "kgauge.html")
    .option(
      "--embed <path>",
      "let the page hold this file or folder from outside the suite's folder; repeatable",
      repeatable(String),
    )
    .addHelpText("after", EXAMPLES)
    .action(page);
}
