import type { Report } from "../model.ts";
import { problemsOf } from "../problems.ts";
import { DOUBT_KEY } from "../tables/cells.ts";
import { kernelsTables } from "../tables/kernels.ts";
import { matrixTables } from "../tables/matrix.ts";
import { PEAKS_AND_ROOFS } from "../tables/probes.ts";
import { denoBenchTables, runsTable, sweepTables, trafficTables } from "../tables/runs.ts";
import { speedUps, variantTables } from "../tables/variants.ts";
import { folds, legend, SHADES, tableCards, tableMarkup } from "./cards.ts";
import { COUNTS_KEY, problemCards } from "./findings.ts";
import { type Content, type Markup, tag } from "./markup.ts";
import { peakCards, selfTestCards } from "./probes.ts";
import { programCards } from "./program.ts";
import { rooflines } from "./roofline.ts";
import { summaryCards } from "./summary.ts";
import { throughputCharts } from "./throughput.ts";

interface Section {
  id: string;
  title: string;
  about?: string;
  key?: Markup;
  isGrid?: boolean;
  cards: Markup[];
}

function sectionsOf(dom: Document, report: Report): Section[] {
  const { runs, platforms, denoBenches } = report;
  const { peaks = [], selftest = [] } = Object.groupBy(runs, ({ kind }) => kind);
  const programs = runs.filter(({ saved }) => saved.command === "inspect");
  const hasCounts = programs.some(({ saved }) => saved.results.some((it) => it.accesses));
  return [{
    id: "summary",
    title: "Summary",
    about: platforms.some(({ entries }) => speedUps(entries).length > 0)
      ? "A ratio is a geometric mean over the cases that both sides ran, so two ratios may cover " +
        "different cases."
      : undefined,
    cards: summaryCards(report),
  }, {
    id: "problems",
    title: "Problems",
    cards: problemCards(problemsOf(report)),
  }, {
    id: "programs",
    title: "Inspected programs",
    about: "Failures come first, and then the kernels by their share of the time. Open one to " +
      `see its source, with the findings on their lines. ${hasCounts ? COUNTS_KEY : ""}`,
    cards: programs.flatMap(programCards),
  }, {
    id: "matrix",
    title: "Across runs",
    about: "Disagreements come first. A verdict is that of kgauge compare, and is given only " +
      "between two runs on one card.",
    cards: tableCards(matrixTables(report)),
  }, {
    id: "roofline",
    title: "Roofline",
    about: "Each dot is an operation's fastest kernel on its largest case in one dtype. Dots " +
      "that would overlap are drawn as the slowest of them; tap one for all its kernels.",
    cards: rooflines(dom, report),
  }, {
    id: "kernels",
    title: "Kernels",
    about: "Median times with their spread, furthest from the roof first. The roof is the one " +
      "that bounds the kernel, as measured in the same run. A small case is held far below it by " +
      `the cost of a launch, and one that mostly reads can pass it. ${DOUBT_KEY}`,
    cards: tableCards(kernelsTables(report)),
  }, {
    id: "variants",
    title: "Variants",
    about: "The latest time of each variant and peer on one card. A longer bar is faster, and " +
      "bold marks a lead beyond the noise. A ratio is a geometric mean of speeds.",
    cards: folds(platforms.flatMap(variantTables)),
  }, {
    id: "traffic",
    title: "Memory traffic",
    about: "The counts are for each kernel's largest case. A request is one access by one " +
      "subgroup. It costs 32-byte sectors of storage, or passes through the banks of workgroup " +
      "memory, and the ideal is the fewest that could move the same bytes.",
    cards: folds(runs.filter((run) => !programs.includes(run)).flatMap(trafficTables)),
  }, {
    id: "throughput",
    title: "Throughput",
    about: "A line follows a variant's best layout at each size. The dashes are the copy roof.",
    isGrid: true,
    cards: throughputCharts(dom, report),
  }, {
    id: "sweeps",
    title: "Sweeps",
    about: "Shades give speed as a share of the fastest point, which is outlined if it leads " +
      "beyond the noise. ? marks a noisy time.",
    key: legend(SHADES),
    cards: tableCards(runs.flatMap(sweepTables)),
  }, {
    id: "peaks",
    title: "Peaks",
    about: PEAKS_AND_ROOFS,
    cards: peaks.flatMap((run) => peakCards(dom, run)),
  }, {
    id: "selftest",
    title: "Self-test",
    about: "An emulated check builds its operation from others, so it tests no dedicated hardware.",
    cards: selftest.flatMap(selfTestCards),
  }, {
    id: "deno-bench",
    title: "deno bench",
    about:
      "One launch, by the host's clock. Each bears a share of its submit, so it stays out of the charts.",
    cards: folds(denoBenches.flatMap(denoBenchTables)),
  }, {
    id: "runs",
    title: "Runs",
    cards: [tag("div.card", tableMarkup(runsTable(report)))],
  }];
}

function section({ id, title, about, key, isGrid, cards }: Section): Markup {
  const body = isGrid ? tag("div.grid", { "data-clip": 6 }, cards) : tag("div.stack", cards);
  return tag("section", { id }, tag("h2", title), about && tag("p.about", about), key, body);
}

/** The sections of a report, under links to them. `dom` makes the charts' elements. */
export function reportView(dom: Document, report: Report): Content {
  const sections = sectionsOf(dom, report).filter(({ cards }) => cards.length > 0);
  const links = sections.map(({ id, title }) => tag("a", { href: `#${id}` }, title));
  // A search leaves these names out, or `gelu` would match every row of gelu.json.
  const files = JSON.stringify([
    ...report.runs.map(({ name }) => name),
    ...report.denoBenches.map(({ file }) => file),
  ]);
  const nav = tag("nav.row", { "aria-label": "Sections", "data-files": files }, links);
  return [nav, sections.map(section)];
}
