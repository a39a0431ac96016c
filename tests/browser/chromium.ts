import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const OFFLINE_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Starts the Chromium that `CHROMIUM` names, or else the one on the PATH. */
export function launchChromium(): Promise<Browser> {
  const executablePath = Deno.env.get("CHROMIUM") ??
    Deno.env.get("PATH")?.split(delimiter).map((folder) => join(folder, "chromium")).find(
      existsSync,
    );
  if (!executablePath) throw new Error("install chromium, or set CHROMIUM to a browser's path");
  return chromium.launch({ executablePath, args: OFFLINE_FLAGS });
}

/** Opens a local file. `problems` gathers errors, dialogs and requests for anything else. */
export async function openFile(
  browser: Browser,
  path: string,
  options: BrowserContextOptions,
): Promise<{ page: Page; problems: string[] }> {
  const page = await browser.newPage({ offline: true, ...options });
  const url = pathToFileURL(path).href;
  const problems: string[] = [];
  page.on("request", (request) => request.url() !== url && problems.push(request.url()));
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  await page.goto(url);
  return { page, problems };
}
