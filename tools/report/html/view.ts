import { formatPercent } from "../../../bench/results/units.ts";
import { currentEntries, originOf, type Report, runsOf } from "../model.ts";
import { problemsOf } from "../problems.ts";
import { speedUps } from "../speed_ups.ts";
import { DOUBT_KEY } from "../tables/block.ts";
import { denoBenchBlocks } from "../tables/deno_bench.ts";
import { kernelsBlocks } from "../tables/kernels.ts";
import { matrixBlocks } from "../tables/matrix.ts";
import { PEAKS_AND_ROOFS } from "../tables/probes.ts";
import { runsBlock } from "../tables/runs.ts";
import { sweepBlocks } from "../tables/sweeps.ts";
import { trafficBlocks } from "../tables/traffic.ts";
import { variantBlocks } from "../tables/variants.ts";
import { folds, HEAT_STEPS, legend, table, tableCards } from "./blocks.ts";
import { box, type Content, element, type Markup } from "./markup.ts";
import { COUNTS_KEY } from "./line_counts.ts";
import { programCards } from "./program.ts";
import { peaks, selfTest } from "./probes.ts";
import { problemCards } from "./problems.ts";
import { rooflines } from "./roofline.ts";
import { summary } from "./summary.ts";
import { throughputCharts } from "./throughput.ts";

interface Section {
  id: string;
  title: string;
  about?: string;
  key?: Markup;
  layout?: "grid";
  cards: Markup[];
}

function heatKey(): Markup {
  return legend(HEAT_STEPS.map((step, index) => [
    `heat${index}`,
    step > 0 ? `≥ ${formatPercent(step)}` : "less",
  ]));
}

function sectionsOf(dom: Document, report: Report): Section[] {
  const programs = report.runs.filter(({ saved }) => saved.command === "inspect");
  const hasCounts = programs.some(({ saved }) => saved.results.some((it) => it.accesses));
  return [{
    id: "summary",
    title: "Summary",
    about: report.platforms.some((it) => speedUps(currentEntries(report, it)).length > 0)
      ? "A ratio is a geometric mean over the cases that both sides ran, so two ratios may cover " +
        "different cases."
      : undefined,
    cards: summary(report),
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
    cards: tableCards(matrixBlocks(report)),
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
    cards: tableCards(kernelsBlocks(report)),
  }, {
    id: "variants",
    title: "Variants",
    about: "The latest time of each variant and peer on one card. A longer bar is faster, and " +
      "bold marks a lead beyond the noise. A ratio is a geometric mean of speeds.",
    cards: folds(variantBlocks(report)),
  }, {
    id: "traffic",
    title: "Memory traffic",
    about: "The counts are for each kernel's largest case. A request is one access by one " +
      "subgroup. It costs 32-byte sectors of storage, or passes through the banks of workgroup " +
      "memory, and the ideal is the fewest that could move the same bytes.",
    cards: folds(trafficBlocks({ runs: report.runs.filter((run) => !programs.includes(run)) })),
  }, {
    id: "throughput",
    title: "Throughput",
    about: "A line follows a variant's best layout at each size. The dashes are the copy roof.",
    layout: "grid",
    cards: throughputCharts(dom, report),
  }, {
    id: "sweeps",
    title: "Sweeps",
    about: "Shades give speed as a share of the fastest point, which is outlined if it leads " +
      "beyond the noise. ? marks a noisy time.",
    key: heatKey(),
    cards: tableCards(sweepBlocks(report)),
  }, {
    id: "peaks",
    title: "Peaks",
    about: PEAKS_AND_ROOFS,
    cards: runsOf(report, "peaks").flatMap((run) => peaks(dom, run.saved, originOf(run))),
  }, {
    id: "selftest",
    title: "Self-test",
    about: "An emulated check builds its operation from others, so it tests no dedicated hardware.",
    cards: runsOf(report, "selftest").flatMap((run) => selfTest(run.saved, originOf(run))),
  }, {
    id: "deno-bench",
    title: "deno bench",
    about:
      "One launch, by the host's clock. Each bears a share of its submit, so it stays out of the charts.",
    cards: folds(report.denoBenches.flatMap((it) => denoBenchBlocks(it.denoBench, it.file))),
  }, {
    id: "runs",
    title: "Runs",
    cards: [box("div", "card", table(runsBlock(report)))],
  }];
}

function section({ id, title, about, key, layout, cards }: Section): Markup {
  const heading = [box("h2", "", title), about && box("p", "about", about), key];
  const clip = layout === "grid" && 6;
  return element(
    "section",
    { id },
    heading,
    element("div", { class: layout ?? "stack", "data-clip": clip }, cards),
  );
}

/** The sections of a report, under links to them. `dom` makes the charts' elements. */
export function reportView(dom: Document, report: Report): Content {
  const sections = sectionsOf(dom, report).filter(({ cards }) => cards.length > 0);
  const links = sections.map(({ id, title }) => element("a", { href: `#${id}` }, title));
  // A search leaves these names out, or `gelu` would match every row of gelu.json.
  const files = JSON.stringify([
    ...report.runs.map(({ name }) => name),
    ...report.denoBenches.map(({ file }) => file),
  ]);
  const nav = element("nav", { "aria-label": "Sections", "data-files": files }, links);
  return [nav, sections.map(section)];
}
