import { Command, Option } from "commander";
import { replaceFile } from "../files.ts";
import { print, printError } from "../output/terminal.ts";
import { assertWebPageOutput } from "../report/html/web_page_output.ts";
import { buildReport } from "../report/model.ts";
import { reportText } from "../report/render_text.ts";
import { readSources } from "../report/sources.ts";

interface ReportFlags {
  output?: string;
  markdown?: boolean;
}

const EXAMPLES = `
Examples:
  kgauge report run.json                                    tables in the terminal
  kgauge report run.json torch.json peaks.json -o out.html  one page, with charts`;

async function report(paths: string[], { output, markdown }: ReportFlags): Promise<void> {
  const gathered = buildReport(await readSources(paths));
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
