import { setTimeout as pause } from "node:timers/promises";
import { requestAdapter } from "../../../kernels/runtime/device/open_device.ts";
import { NoGpuError } from "../../../kernels/runtime/mod.ts";
import { type Connection, expectedCard, requirePermissions } from "../runtime.ts";
import { type BrowserName, BROWSERS } from "./browsers.ts";
import { Channel } from "./channel.ts";
import { launchBrowser, START_MS } from "./launch.ts";
import { remoteGpu } from "./remote_gpu.ts";
import { servePage } from "./server.ts";

/** On a driver that it cannot use, Chrome never answers. */
const ADAPTER_MS = 20_000;

/** Gives nothing if `outcome` fails or is late. */
function within<T>(milliseconds: number, outcome: Promise<T>): Promise<T | undefined> {
  const over = new AbortController();
  return Promise.race([outcome, pause(milliseconds, undefined, over)])
    .catch(() => undefined).finally(() => over.abort());
}

/** Starts a browser until `owner` ends, on the machine's GPU if it has one, and gives its WebGPU. */
export async function connectToBrowser(
  name: BrowserName,
  owner: DisposableStack,
): Promise<Connection> {
  requirePermissions(`--on ${name}`, "run", "net");
  const { gpuFlags, offlineFlags } = BROWSERS[name];
  const card = gpuFlags.length > 0 ? await expectedCard() : undefined;
  const { url, connected } = servePage(owner);
  const browser = await launchBrowser(owner, name, [...offlineFlags, ...card ? gpuFlags : []]);
  const [tab] = await browser.pages();
  const socket = await within(START_MS, tab.goto(url, { timeout: 0 }).then(() => connected));
  if (!socket) throw new NoGpuError(`${name} did not open kgauge's page`);
  const webgpu = remoteGpu(new Channel(socket));
  if (!await within(ADAPTER_MS, requestAdapter(webgpu))) {
    throw new NoGpuError(
      card
        ? `${name} cannot use ${card}. Update it and the GPU's driver; chrome://gpu tells the cause`
        : `${name} has no WebGPU adapter. Update it, and install your GPU's driver, or with no ` +
          "GPU Mesa's: on Debian or Ubuntu, apt-get install mesa-vulkan-drivers libvulkan1",
    );
  }
  return { webgpu, version: /\d+/.exec(await browser.version())?.[0] ?? "unknown" };
}
