// Finds the device, and runs one task on it at a time, under the progress bar.

import type { Results } from "../../../bench/results/results.ts";
import { formatBytes } from "../../../bench/results/units.ts";
import { joined } from "../../output/table.ts";
import { type Content, tag } from "../../report/html/markup.ts";
import type { DeviceDescription, Task } from "../messages.ts";
import { byId, fill } from "./dom.ts";
import { execute, type TaskOutcome, workersOf } from "./execute.ts";
import { PAGE } from "./page_data.ts";

const ask = workersOf(PAGE.worker);

/** What the device can do, once that is known. */
export let foundDevice: DeviceDescription | undefined;

/** Whether a task may start. */
export let isReady = false;

/** The buttons that start a task keep their focus while they are off. */
function setReady(ready: boolean): void {
  isReady = ready;
  for (const button of document.querySelectorAll(".task")) button.ariaDisabled = String(!ready);
}

/** Features that a browser may have, and so whose absence is news. */
const OF_BROWSERS = ["timestamps", "f16", "subgroups"] as const;

function deviceView({ device, features, limits }: DeviceDescription): Content {
  const subgroupSizes = [...new Set([limits.minSubgroupSize, limits.maxSubgroupSize])];
  const facts = joined(
    device.runtimeVersion,
    `buffers up to ${formatBytes(limits.bufferBytes)}`,
    `bindings up to ${formatBytes(limits.bindingBytes)}`,
    `workgroups of ${limits.workgroupSize} with ${formatBytes(limits.workgroupBytes)}`,
    `${limits.workgroupsPerDimension} workgroups a dimension`,
    features.includes("subgroups") && `subgroups of ${subgroupSizes.join(" to ")}`,
  );
  const chips = [
    ...features.map((feature) => tag("li.chip.pass", feature)),
    ...OF_BROWSERS.filter((feature) => !features.includes(feature))
      .map((feature) => tag("li.chip.bypassed", `no ${feature}`)),
    device.software && tag("li.chip.unchecked", "software renderer: times say nothing of a GPU"),
  ];
  return [tag("h1", device.name), tag("p.note", facts), tag("ul.row.features", chips)];
}

function adviceFor(message: string): string {
  if (!isSecureContext) {
    return "Browsers offer WebGPU only to secure pages. Open this one over https, from " +
      "localhost, or as a file on disk.";
  }
  if (!navigator.gpu) {
    return "This browser does not offer WebGPU. Use a current Chrome, Edge or Safari; or in " +
      "Firefox, set dom.webgpu.enabled in about:config.";
  }
  if (!message.includes("no WebGPU adapter")) return `The GPU could not be opened: ${message}.`;
  return "This browser has WebGPU, but offers no GPU. Turn on hardware acceleration in its " +
    "settings, and update the driver. chrome://gpu, or about:support in Firefox, tells the cause; " +
    "Chrome on Linux may need chrome://flags/#enable-unsafe-webgpu and #enable-vulkan.";
}

/** Names the device, or says why there is none. */
export async function findDevice(): Promise<void> {
  const reply = await ask({ kind: "describe" });
  if (reply?.kind === "described") {
    foundDevice = reply.description;
    setReady(true);
    return fill(byId("device"), deviceView(foundDevice));
  }
  const advice = adviceFor(reply?.kind === "failed" ? reply.failure.message : "");
  const warning = tag("p.warning", `${advice} You can still look at saved results below.`);
  fill(byId("device"), tag("h1", "No WebGPU here"), warning);
}

/** `onRun` gets the run after each result, and once more when it is over. */
export async function runTask(
  task: Task,
  onRun: (run: Results, isOver: boolean) => void,
): Promise<TaskOutcome> {
  const panel = byId("progress");
  const [label, bar] = [panel.querySelector("p")!, panel.querySelector("progress")!];
  const origin = document.activeElement as HTMLElement;
  const stop = new AbortController();
  byId("stop").onclick = (): void => stop.abort();
  setReady(false);
  [panel.hidden, label.textContent, bar.value] = [false, "Starting…", 0];
  if (origin.matches(".task")) byId("stop").focus();
  // A phone that went to sleep would hide the tab. Being refused costs only that.
  const awake = navigator.wakeLock?.request().catch(() => undefined);
  const outcome = await execute(task, {
    ask,
    tab: document,
    signal: stop.signal,
    onProgress(run, { run: latest, done, total, next = "" }): void {
      [label.textContent, bar.value] = [`${done} of ${total} · ${next}`, done / total || 0];
      if (latest.results.length > 0) onRun(run, false);
    },
  });
  awake?.then((lock) => lock?.release());
  if (outcome.run?.results.length) onRun(outcome.run, true);
  if (panel.contains(document.activeElement)) origin.focus({ preventScroll: true });
  panel.hidden = true;
  setReady(true);
  return outcome;
}
