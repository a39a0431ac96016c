import { OPERATIONS } from "../../bench/families.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { htmlFile } from "../report/html/html_file.ts";
import { Markup, tag } from "../report/html/markup.ts";
import type { PackedSuite, PageData, WorkbenchOperation } from "./messages.ts";
import sample from "./sample.json" with { type: "json" };
import shell from "./shell.html" with { type: "text" };
import moreStyle from "./style.css" with { type: "text" };

/** The page's own script, and its worker's. */
export interface Scripts {
  app: string;
  worker: string;
}

/**
 * The sanitizer compiles shaders to functions, the worker starts from a blob, and a suite's
 * references are imported from data.
 */
const SCRIPT_SOURCES = "'unsafe-eval' blob: data:";

function operations(): WorkbenchOperation[] {
  return OPERATIONS.map((operation) => {
    const { family, name, axes, dtypes } = operation;
    const starters = dtypes.flatMap((dtype) => {
      try {
        // Its comments name the command and its flags, which the page does not have.
        const code = operation.starter(dtype).replace(/^.*kgauge try.*\n+/, "");
        return [[dtype, code.replace(/--per-thread (\d+)/, "$1 elements a thread")]];
      } catch (error) {
        // The library has dtypes that WGSL has no plain shader for.
        if (error instanceof InputError) return [];
        throw error;
      }
    });
    return { family, name, axes, starters: Object.fromEntries(starters) };
  });
}

/** kgauge as one HTML file. */
export function pageFile({ app, worker }: Scripts, suite?: PackedSuite): string {
  const data: PageData = { worker, operations: operations(), sample, suite };
  // Within a script, HTML heeds nothing but these two.
  const json = new Markup(JSON.stringify(data).replace(/<(?=[/!])/g, "\\u003c"));
  return htmlFile({
    title: "kgauge",
    body: [new Markup(shell), tag("script", { id: "data", type: "application/json" }, json)],
    script: app,
    moreStyle,
    scriptSources: SCRIPT_SOURCES,
  });
}
