/**
 * Retakes the README's picture: the page in Chromium, after a run of the workbench and with the
 * sample open. `deno run -A tests/browser/screenshot.ts docs/page.png [light|dark]`
 *
 * @module
 */

import { temporaryFolder } from "../support/cli.ts";
import { launch, Tab } from "./browsers.ts";
import { writePage } from "./page_support.ts";

const MARGIN = 16;

const [path, value = "light"] = Deno.args;
if (!path) {
  console.error("usage: screenshot.ts OUT.png [light|dark]");
  Deno.exit(2);
}

using folder = temporaryFolder();
const { url } = await writePage(folder);
await using browser = await launch("chrome");
const tab = await Tab.open(browser, url);
const { page } = tab;
await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
await page.select("#op", "softmax");
await page.locator("#run-workbench[aria-disabled=false]").click();
await tab.until("#verdict .headline", /✓|✗|⚠/);
await page.waitForSelector("#progress[hidden]");
await page.click("#sources button:last-child");
await page.click("#sample");
await page.click("h1");
const { y, height } = await page.$eval("#summary", (it) => it.getBoundingClientRect().toJSON());
const clip = { x: 0, y: 0, width: page.viewport()!.width, height: y + height + MARGIN };
await Deno.writeFile(path, await page.screenshot({ clip }));
