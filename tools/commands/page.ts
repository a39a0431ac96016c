import { Command } from "commander";
import { formatBytes } from "../../bench/results/units.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { replaceFile } from "../files.ts";
import { printError } from "../output/terminal.ts";
import type { Scripts } from "../page/page_file.ts";
import { assertWebPageOutput } from "../report/html/web_page_output.ts";

const EXAMPLES = `
Examples:
  kgauge page -o kgauge.html             the self-test, peaks, kernels and workbench
  kgauge page matmul.toml -o index.html  with a suite from try --save, and the files it uses`;

/** A bundle of the command carries the scripts; a clone builds them. */
async function scripts(): Promise<Scripts> {
  const embedded = (globalThis as { kgaugePageScripts?: Scripts }).kgaugePageScripts;
  if (embedded) return embedded;
  if ("bundle" in Deno && import.meta.url.endsWith(".ts")) {
    return await (await import("../page/build_scripts.ts")).buildScripts();
  }
  throw new InputError(
    "this copy of kgauge lacks the page's scripts. Build it with tools/task bundle or compile, " +
      "or run it from a clone with that clone's deno.json",
  );
}

async function page(
  path: string | undefined,
  { output, embed = [] }: { output: string; embed?: string[] },
): Promise<void> {
  // The families are slow to load, and --help must not wait for them.
  const { contentsOf, packSuite } = await import("../page/pack_suite.ts");
  const { pageFile } = await import("../page/page_file.ts");
  const reads: string[] = [];
  const suite = path === undefined ? undefined : await packSuite(path, embed, reads);
  await assertWebPageOutput(output, reads);
  const html = new TextEncoder().encode(pageFile(await scripts(), suite));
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
      (path: string, earlier: string[] = []) => [...earlier, path],
    )
    .addHelpText("after", EXAMPLES)
    .action(page);
}
