import { formatBytes } from "../../../bench/results/units.ts";
import { box, type Content } from "../../report/html/markup.ts";
import { joined } from "../../report/tables/block.ts";
import type { DeviceDescription } from "../messages.ts";
import { byId, fill } from "./dom.ts";
import type { AskWorker } from "./execute.ts";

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
    ...features.map((feature) => box("li", "chip pass", feature)),
    ...OF_BROWSERS.filter((feature) => !features.includes(feature))
      .map((feature) => box("li", "chip bypassed", `no ${feature}`)),
    device.software && box("li", "chip unchecked", "software renderer: times say nothing of a GPU"),
  ];
  return [box("h1", "", device.name), box("p", "note", facts), box("ul", "features", chips)];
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

/** Names the device, or says why there is none. Gives its description. */
export async function showDevice(ask: AskWorker): Promise<DeviceDescription | undefined> {
  const reply = await ask({ kind: "describe" });
  if (reply?.kind === "described") {
    fill(byId("device"), deviceView(reply.description));
    return reply.description;
  }
  const advice = adviceFor(reply?.kind === "failed" ? reply.failure.message : "");
  fill(
    byId("device"),
    box("h1", "", "No WebGPU here"),
    box("p", "warning", `${advice} You can still look at saved results below.`),
  );
}
