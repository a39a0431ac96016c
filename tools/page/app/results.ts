import type { Results } from "../../../bench/results/results.ts";
import { parseRuns } from "../../../bench/results/runs.ts";
import { jsonOf } from "../../output/json.ts";
import { countsByCause } from "../../report/tables/block.ts";
import { enhance } from "../../report/html/enhance.js";
import { box, sourceOf } from "../../report/html/markup.ts";
import { reportView } from "../../report/html/view.ts";
import { buildReport, type ResultsFile } from "../../report/model.ts";
import { parseSource } from "../../report/parse_source.ts";
import { byId, fill, saveFile, storage } from "./dom.ts";

/** What stands for a file's name on the runs made here. */
const OWN = "this tab";

const MOST_FILE_MIB = 256;

/** Drawing takes the processor from what is being timed, so during a run it rests in between. */
const REST = { leastMs: 1000, timesDrawing: 10 } as const;

const session = storage("sessionStorage");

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

/** The runs of this tab, which survive a reload, and the files that were opened beside them. */
export class ResultsPanel {
  readonly #own = new Map(session.get("runs") as [string, Results][] | undefined);
  readonly #opened = new Set<ResultsFile>();
  readonly #replaceView = enhance(byId("results"));
  #restsUntil = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(sample: unknown) {
    const picker = byId<HTMLInputElement>("picker");
    byId("download").onclick = (): void => download([...this.#own.values()]);
    byId("open").onclick = (): void => picker.click();
    picker.onchange = (): void => void this.open([...picker.files!]).then(() => picker.value = "");
    this.#offerSample({ file: "sample", runs: parseRuns(sample, "the sample") });
    this.#draw();
  }

  /** Shows one of this tab's runs, in place of any with the same key. */
  keep(key: string, run: Results, isOver: boolean): void {
    session.set("runs", [...this.#own.set(key, run)]);
    clearTimeout(this.#timer);
    const wait = isOver ? 0 : this.#restsUntil - performance.now();
    if (wait > 0) this.#timer = setTimeout(() => this.#draw(), wait);
    else this.#draw();
  }

  #offerSample(sample: { file: string; runs: Results[] }): void {
    byId("sample").textContent = `Show a sample: ${sample.runs[0].device.name}`;
    byId("sample").onclick = (): void => {
      this.#opened.add(sample);
      this.#draw();
    };
  }

  /** Shows saved results beside this tab's. */
  async open(files: readonly File[]): Promise<void> {
    const refusals: string[] = [];
    for (const file of files) {
      await read(file).then(
        (source) => this.#add(source),
        ({ message }: Error) => refusals.push(message),
      );
    }
    byId("refusal").textContent = refusals.join("\n");
    this.#draw();
  }

  /** Two people's downloads can have one name, and must not pass for one device's. */
  #add(source: ResultsFile): void {
    const names = [OWN, "sample", ...Array.from(this.#opened, ({ file }) => file)];
    let file = source.file;
    for (let copy = 2; names.includes(file); copy++) file = `${source.file} #${copy}`;
    this.#opened.add({ ...source, file });
  }

  #item(label: string, actions: Readonly<Record<string, () => void>>): HTMLElement {
    const item = document.createElement("li");
    fill(item, box("span", "", label), Object.keys(actions).map((name) => box("button", "", name)));
    for (const button of item.querySelectorAll("button")) {
      button.ariaLabel = `${button.textContent} ${label}`;
      button.onclick = actions[button.textContent];
    }
    return item;
  }

  #remove(remove: () => void): void {
    remove();
    session.set("runs", [...this.#own]);
    this.#draw();
    byId("open").focus();
  }

  #draw(): void {
    const start = performance.now();
    const sources = [{ file: OWN, runs: [...this.#own.values()] }, ...this.#opened];
    const isEmpty = this.#own.size + this.#opened.size === 0;
    this.#replaceView(isEmpty ? "" : sourceOf(reportView(document, buildReport(sources))));
    const now = performance.now();
    this.#restsUntil = now + Math.max(REST.leastMs, REST.timesDrawing * (now - start));
    byId("download").hidden = this.#own.size === 0;
    byId("sources").replaceChildren(
      ...Array.from(this.#own, ([key, run]) =>
        this.#item(`${run.command}: ${countsByCause(run)}`, {
          Download: () => download([run]),
          Remove: () => this.#remove(() => this.#own.delete(key)),
        })),
      ...Array.from(
        this.#opened,
        (source) =>
          this.#item(source.file, {
            Remove: () => this.#remove(() => this.#opened.delete(source)),
          }),
      ),
    );
  }
}
