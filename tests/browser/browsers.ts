/// <reference lib="dom" />

import puppeteer, { type Browser, type Page } from "puppeteer-core";
import type { BROWSERS } from "../../tools/runtimes/browser/browsers.ts";
import { programOf } from "../../tools/runtimes/browser/launch.ts";

export type BrowserName = keyof typeof BROWSERS;

/** Unlike `--on chrome`, these leave Chrome's coarse timestamps and hidden names as users have them. */
const CHROME_FLAGS = [
  "--no-sandbox",
  "--disable-gpu-watchdog",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

const FIREFOX_PREFERENCES = {
  "gfx.webgpu.ignore-blocklist": true,
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
};

/** Firefox also logs a shader that does not compile, which some tests give it. */
const COMPILE_ERROR = /creating shader module|^\s*Shader .* parsing error/;

/** Starts a headless browser that keeps off the network. */
export function launch(name: BrowserName, { webgpu = true } = {}) {
  return puppeteer.launch({
    browser: name,
    executablePath: programOf(name),
    args: name === "chrome" ? [...CHROME_FLAGS, ...webgpu ? WEBGPU_FLAGS : []] : [],
    extraPrefsFirefox: { ...FIREFOX_PREFERENCES, "dom.webgpu.enabled": webgpu },
    defaultViewport: { width: 1120, height: 800 },
  });
}

/** A tab, with what tests do to one. `problems` gathers errors, dialogs and other requests. */
export class Tab {
  readonly problems: string[] = [];

  private constructor(readonly page: Page) {}

  static async open(browser: Browser, url: string) {
    const tab = new Tab(await browser.newPage());
    const { page, problems } = tab;
    page.setDefaultTimeout(90_000);
    page.on("request", (request) => {
      const [address] = request.url().split("#");
      if (address !== url.split("#")[0] && !/^(blob|data):/.test(address)) problems.push(address);
    });
    page.on(
      "console",
      (message) =>
        void (message.type() === "error" && !COMPILE_ERROR.test(message.text()) &&
          problems.push(message.text())),
    );
    page.on("pageerror", (error) => void problems.push(String(error)));
    page.on("dialog", (dialog) => void problems.push(dialog.message()));
    await page.goto(url);
    return tab;
  }

  /** The text of each match that is on show. */
  texts(selector: string) {
    return this.page.$$eval(
      selector,
      (all) => all.filter((it) => it.checkVisibility()).map((it) => it.textContent),
    );
  }

  /** Waits until the first match's text fits a pattern, and gives that text. */
  async until(selector: string, pattern: RegExp) {
    await this.page.waitForFunction(
      (selector, source) =>
        new RegExp(source).test(document.querySelector(selector)?.textContent ?? ""),
      { polling: 100 },
      selector,
      pattern.source,
    );
    return (await this.texts(selector))[0];
  }

  /** What a phone would cut off: the page itself, or tables other than heatmaps. */
  async cutOffOnPhone() {
    await this.page.keyboard.press("Escape");
    await this.page.setViewport({ width: 360, height: 740 });
    return await this.page.evaluate(() => {
      for (const fold of document.querySelectorAll("details")) fold.open = true;
      return [...document.querySelectorAll("html, .scroll:not(:has(.heatmap))")]
        .filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.ariaLabel ?? it.tagName);
    });
  }
}
