// The page's script. All that touches the GPU runs in its worker.

import "../polyfills.ts";
import { describeRatios } from "../../../bench/try/ratios.ts";
import { tag } from "../../report/html/markup.ts";
import { countsByCause } from "../../report/tables/cells.ts";
import type { Task } from "../messages.ts";
import { byId, fill } from "./dom.ts";
import { PAGE } from "./page_data.ts";
import { keepRun, openResults, startResults } from "./results.ts";
import { findDevice, isReady, runTask } from "./tasks.ts";
import { followDraft } from "./verdict_panel.ts";
import { openShader, startWorkbench } from "./workbench.ts";

async function measure(task: Task): Promise<void> {
  if (!isReady) return;
  const key = `${task.kind} ${Date.now()}`;
  const link = tag("a", { href: "#results" }, "See the results");
  fill(byId("outcome"));
  const { run, failure } = await runTask(task, (...given) => keepRun(key, ...given));
  fill(
    byId("outcome"),
    failure && tag("span.fail", `It stopped: ${failure.message}. `),
    run?.results.length ? [`${countsByCause(run)}. `, link] : !failure && "Stopped.",
    run && task.kind === "suite" && describeRatios(run.results).map((verdict) => `\n${verdict}`),
  );
}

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
  for (const file of shaders) await openShader(file);
  if (others) await openResults(others);
  byId(others ? "results" : "workbench").scrollIntoView();
}

document.addEventListener("dragover", takeDrop, true);
document.addEventListener("drop", takeDrop, true);

const tasks: Task[] = [{ kind: "selftest" }, { kind: "peaks" }, { kind: "bench" }];
if (PAGE.suite) {
  tasks.push({ kind: "suite", suite: PAGE.suite });
  byId("suite-name").textContent = PAGE.suite.name;
  byId("run-suite").hidden = false;
}
for (const task of tasks) byId(`run-${task.kind}`).onclick = (): void => void measure(task);
startResults();
startWorkbench();
findDevice().then(() => followDraft());
