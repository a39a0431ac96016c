// The runs of this tab, which survive a reload, and the files that were opened beside them.

import type { Results } from "../../../bench/results/results.ts";
import { parseRuns } from "../../../bench/results/schema.ts";
import { jsonOf } from "../../output/json.ts";
import { enhance } from "../../report/html/enhance.js";
import { sourceOf, tag } from "../../report/html/markup.ts";
import { reportView } from "../../report/html/view.ts";
import { buildReport, parseSource, type ResultsFile } from "../../report/model.ts";
import { countsByCause } from "../../report/tables/cells.ts";
import { byId, fill, saveFile, storage } from "./dom.ts";
import { PAGE } from "./page_data.ts";

/** What stands for a file's name on the runs made here. */
const THIS_TAB = "this tab";

const MOST_FILE_MIB = 256;

/** Drawing takes the processor from what is being timed, so during a run it rests in between. */
const REST = { leastMs: 1000, timesDrawing: 10 } as const;

const session = storage("sessionStorage");
const ownRuns = new Map(session.get("runs") as [string, Results][] | undefined);
const opened = new Map<string, ResultsFile>();
const replaceView = enhance(byId("view"));
let restsUntil = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

function download(runs: readonly Results[]): void {
  const parts = ["kgauge", runs.length === 1 && runs[0].command, runs[0].device.name];
  const name = parts.filter(Boolean).join(" ").toLowerCase().match(/[a-z\d]+/g)!.join("-");
  saveFile(`${name}.json`, jsonOf(runs.length === 1 ? runs[0] : runs));
}

/** `FileReader` honours a byte-order mark, as the command does. */
async function read(file: File): Promise<ResultsFile> {
  if (file.size > MOST_FILE_MIB * 2 ** 20) {
    throw new Error(`${file.name} is over the ${MOST_FILE_MIB} MiB that results may take`);
  }
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsText(file);
  });
  if (reader.error) throw new Error(`cannot read ${file.name}: ${reader.error.message}`);
  try {
    return parseSource(JSON.parse(reader.result as string), file.name);
  } catch (error) {
    throw error instanceof SyntaxError ? new Error(`${file.name} is not JSON`) : error;
  }
}

/** An item in the list of sources, with a button for each action. */
function sourceItem(label: string, actions: Readonly<Record<string, () => void>>): HTMLElement {
  const item = document.createElement("li");
  fill(item, tag("span", label), Object.keys(actions).map((name) => tag("button", name)));
  for (const button of item.querySelectorAll("button")) {
    button.ariaLabel = `${button.textContent} ${label}`;
    button.onclick = actions[button.textContent];
  }
  return item;
}

function remove(from: Map<string, unknown>, key: string): void {
  from.delete(key);
  session.set("runs", [...ownRuns]);
  draw();
  byId("open").focus();
}

function draw(): void {
  const start = performance.now();
  const sources = [{ file: THIS_TAB, runs: [...ownRuns.values()] }, ...opened.values()];
  const isEmpty = ownRuns.size + opened.size === 0;
  replaceView(isEmpty ? "" : sourceOf(reportView(document, buildReport(sources))));
  const now = performance.now();
  restsUntil = now + Math.max(REST.leastMs, REST.timesDrawing * (now - start));
  byId("download").hidden = ownRuns.size === 0;
  byId("sources").replaceChildren(
    ...Array.from(ownRuns, ([key, run]) =>
      sourceItem(`${run.command}: ${countsByCause(run)}`, {
        Download: () => download([run]),
        Remove: () => remove(ownRuns, key),
      })),
    ...Array.from(opened.keys(), (key) => sourceItem(key, { Remove: () => remove(opened, key) })),
  );
}

/** Shows one of this tab's runs, in place of any with the same key. */
export function keepRun(key: string, run: Results, isOver: boolean): void {
  session.set("runs", [...ownRuns.set(key, run)]);
  clearTimeout(timer);
  const wait = isOver ? 0 : restsUntil - performance.now();
  if (wait > 0) timer = setTimeout(draw, wait);
  else draw();
}

/** Shows saved results beside this tab's. */
export async function openResults(files: readonly File[]): Promise<void> {
  const refusals: string[] = [];
  for (const given of files) {
    const source = await read(given).catch(({ message }: Error) => void refusals.push(message));
    // Two people's downloads can have one name, and must not pass for one device's.
    const taken = [THIS_TAB, "sample", ...opened.keys()];
    let file = given.name;
    for (let copy = 2; taken.includes(file); copy++) file = `${given.name} #${copy}`;
    if (source) opened.set(file, { ...source, file });
  }
  byId("refusal").textContent = refusals.join("\n");
  draw();
}

export function startResults(): void {
  const picker = byId<HTMLInputElement>("picker");
  const runs = parseRuns(PAGE.sample, "the sample");
  byId("download").onclick = (): void => download([...ownRuns.values()]);
  byId("open").onclick = (): void => picker.click();
  picker.onchange = (): void => void openResults([...picker.files!]).then(() => picker.value = "");
  byId("sample").textContent = `Show a sample: ${runs[0].device.name}`;
  byId("sample").onclick = (): void => {
    opened.set("sample", { file: "sample", runs });
    draw();
  };
  draw();
}
