/**
 * Saves the top of a report as the README's picture:
 * `deno run -A tests/browser/screenshot.ts REPORT.html OUT.png [light|dark]`
 *
 * @module
 */

import { launchChromium, openFile } from "./chromium.ts";

const WIDTH = 1120;
const MARGIN = 8;

const [report, path, colorScheme = "light"] = Deno.args;
if (!path || colorScheme !== "light" && colorScheme !== "dark") {
  console.error("usage: screenshot.ts REPORT.html OUT.png [light|dark]");
  Deno.exit(2);
}

await using browser = await launchChromium();
const viewport = { width: WIDTH, height: 800 };
const { page } = await openFile(browser, report, { viewport, colorScheme });
// The picture ends under the first row of the section after the roofline.
const last = await page.locator("section:not(#summary, #roofline) .card").first().boundingBox();
const clip = { x: 0, y: 0, width: WIDTH, height: last!.y + last!.height + MARGIN };
await page.screenshot({ path, clip, fullPage: true });
