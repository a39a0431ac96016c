/**
 * The page's script. All that touches the GPU runs in its worker.
 *
 * @module
 */

import "../polyfills.ts";
import { describeRatios } from "../../../bench/try/ratios.ts";
import { countsByCause } from "../../report/tables/block.ts";
import { box, element } from "../../report/html/markup.ts";
import type { PageData, Task } from "../messages.ts";
import { showDevice } from "./device.ts";
import { byId, fill } from "./dom.ts";
import { workersOf } from "./execute.ts";
import { ResultsPanel } from "./results.ts";
import { Tasks } from "./tasks.ts";
import { Workbench } from "./workbench.ts";

const { worker, operations, sample, suite }: PageData = JSON.parse(byId("data").textContent);
const ask = workersOf(worker);
const tasks = new Tasks(ask);
const results = new ResultsPanel(sample);

async function measure(task: Task): Promise<void> {
  if (!tasks.isReady) return;
  const key = `${task.kind} ${Date.now()}`;
  const link = element("a", { href: "#results" }, "See the results");
  fill(byId("outcome"));
  const { run, failure } = await tasks.run(task, (...given) => results.keep(key, ...given));
  fill(
    byId("outcome"),
    failure && box("span", "fail", `It stopped: ${failure.message}. `),
    run?.results.length ? [`${countsByCause(run)}. `, link] : !failure && "Stopped.",
    run && task.kind === "suite" && describeRatios(run.results).map((verdict) => `\n${verdict}`),
  );
}

const measures: Task[] = [{ kind: "selftest" }, { kind: "peaks" }, { kind: "bench" }];
for (const task of suite ? [...measures, { kind: "suite", suite } as const] : measures) {
  byId(`run-${task.kind}`).onclick = (): void => void measure(task);
}
// Each try replaces the last, which was of an earlier text.
const workbench = new Workbench(
  operations,
  tasks,
  (...given) => results.keep("workbench", ...given),
);
showDevice(ask).then((device) => {
  workbench.device = device;
  tasks.isReady = device !== undefined;
});

/** A shader goes to the workbench wherever it is dropped, and any other file to the results. */
async function takeDrop(event: DragEvent): Promise<void> {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  // The editor would otherwise paste the file's text.
  event.stopPropagation();
  if (event.type !== "drop") return;
  const { shaders = [], others } = Object.groupBy(
    event.dataTransfer.files,
    ({ name }) => /\.wgsl$/i.test(name) ? "shaders" : "others",
  );
  for (const file of shaders) await workbench.openFile(file);
  if (others) await results.open(others);
  byId(others ? "results" : "workbench").scrollIntoView();
}

document.addEventListener("dragover", takeDrop, true);
document.addEventListener("drop", takeDrop, true);
