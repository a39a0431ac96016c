import { DOMParser } from "linkedom";
import { joined } from "../../output/table.ts";
import type { Report } from "../model.ts";
import enhance from "./enhance.js" with { type: "text" };
import { htmlFile } from "./html_file.ts";
import { tag } from "./markup.ts";
import { reportView } from "./view.ts";

/** The report as one page. It reads whole without its script, which adds searching and sorting. */
export function reportFile(report: Report): string {
  const dom = new DOMParser().parseFromString("<html></html>", "text/html") as unknown as Document;
  const names = [...new Map(report.platforms.map((it) => [it.card, it.device.name])).values()];
  const title = names.length > 2 ? `${names.length} devices` : joined(...names) || "deno bench";
  const dates = report.runs.flatMap(({ saved }) => saved.created?.slice(0, 10) ?? []).sort();
  return htmlFile({
    title: `kgauge: ${title}`,
    body: [
      tag("header", tag("p.brand", joined("kgauge report", dates.at(-1))), tag("h1", title)),
      tag("main", tag("div.view", reportView(dom, report))),
    ],
    script: `${enhance}\nenhance(document.querySelector(".view"));`,
  });
}
