import { Command, Option } from "commander";
import { replaceFile } from "../files.ts";
import { print, printError } from "../output/terminal.ts";
import { readJson } from "../read_results.ts";
import { assertWebPageOutput } from "../report/html/html_file.ts";
import { buildReport, parseSource } from "../report/model.ts";
import { reportText } from "../report/render_text.ts";

interface ReportFlags {
  output?: string;
  markdown?: boolean;
}

const EXAMPLES = `
Examples:
  kgauge report run.json                                    tables in the terminal
  kgauge report run.json torch.json peaks.json -o out.html  one page, with charts`;

/** A report may be published, so it names only as many folders as tell a file from the others. */
function shortName(path: string, paths: readonly string[]): string {
  const tail = (it: string, length: number): string => it.split(/[\\/]/).slice(-length).join("/");
  const names = path.split(/[\\/]/).map((_, index) => tail(path, index + 1));
  return names.find((name, index) =>
    paths.every((it) => it === path || tail(it, index + 1) !== name)
  ) ?? path;
}

async function report(paths: string[], { output, markdown }: ReportFlags): Promise<void> {
  const sources = await Array.fromAsync(new Set(paths), async (path) => {
    return { ...parseSource(await readJson(path), path), file: shortName(path, paths) };
  });
  const gathered = buildReport(sources);
  if (output === undefined) return print(reportText(gathered, markdown));
  await assertWebPageOutput(output, paths);
  // The chart libraries are slow to load, and only a page needs them.
  const { reportFile } = await import("../report/html/report_file.ts");
  await replaceFile(output, reportFile(gathered));
  printError(`Wrote ${output}`);
}

/** `kgauge report`. */
export function createCommand(): Command {
  return new Command("report")
    .description("gather saved results into tables, or one web page")
    .argument("<file...>", "results of any command, of the page, of peers or of deno bench")
    .option("-o, --output <file>", "write a self-contained HTML page there")
    .addOption(new Option("--markdown", "print the tables as Markdown").conflicts("output"))
    .addHelpText("after", EXAMPLES)
    .action(report);
}
