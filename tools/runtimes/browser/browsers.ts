/**
 * Where each browser is found, and what makes it run WebGPU and keep off the network, beyond what
 * Puppeteer sets.
 *
 * @module
 */

import type { LaunchOptions } from "puppeteer-core";
import { toggleOptions } from "../dawn_toggles.ts";

export type BrowserName = "chrome" | "firefox";

/** How to find and start one browser. */
interface BrowserSettings {
  /** The environment variable that may name its program. */
  variable: string;
  /** Its names on `PATH`, and its places on macOS and Windows. */
  programs: string[];
  /** Debian's package. */
  package: string;
  options(profile: string): LaunchOptions;
  /** Arguments without which it keeps to a software renderer of its own. */
  gpuFlags: string[];
  /** Arguments that leave it no host but this machine. */
  offlineFlags: string[];
}

const CHROME_FLAGS = [
  "--enable-unsafe-webgpu",
  "--ignore-gpu-blocklist",
  "--force-high-performance-gpu",
  // This tells the card's name.
  "--enable-webgpu-developer-features",
  // A software renderer can take longer over a shader than the watchdog allows.
  "--disable-gpu-watchdog",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-quic",
  "--no-pings",
];

const FIREFOX_PREFERENCES = {
  "dom.webgpu.enabled": true,
  // Headless Firefox has no GPU process on macOS and Windows.
  "dom.webgpu.allow-in-parent": true,
  "gfx.webgpu.ignore-blocklist": true,
  "privacy.reduceTimerPrecision": false,
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
};

function installed(darwin: string[], windows: string[]): string[] {
  const under = (folders: (string | undefined)[], programs: string[]): string[] =>
    programs.flatMap((program) => folders.flatMap((it) => it ? `${it}/${program}` : []));
  const variables = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
  return Deno.build.os === "windows"
    ? under(variables.map((it) => Deno.env.get(it)), windows)
    : under(["/Applications", `${Deno.env.get("HOME")}/Applications`], darwin);
}

/** Chrome will not start as root with its sandbox. Asking for the user's id needs a permission. */
function isRoot(profile: string): boolean {
  return Deno.statSync(profile).uid === 0 && Deno.build.os !== "windows";
}

export const BROWSERS: Record<BrowserName, BrowserSettings> = {
  chrome: {
    variable: "KGAUGE_CHROME",
    programs: [
      ...installed(
        ["Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium"],
        ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"],
      ),
      ...["google-chrome", "google-chrome-stable", "chromium", "chromium-browser"],
    ],
    package: "chromium",
    gpuFlags: Deno.build.os === "linux"
      ? ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"]
      : ["--enable-gpu"],
    offlineFlags: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    options: (profile) => ({
      // A debugging port would be open to every user of the machine.
      pipe: true,
      args: [
        ...CHROME_FLAGS,
        ...toggleOptions().map((option) => `--${option}`),
        ...isRoot(profile) ? ["--no-sandbox"] : [],
      ],
    }),
  },
  firefox: {
    variable: "KGAUGE_FIREFOX",
    programs: [
      ...installed(["Firefox.app/Contents/MacOS/firefox"], ["Mozilla Firefox/firefox.exe"]),
      ...["firefox", "firefox-esr"],
    ],
    package: "firefox-esr",
    gpuFlags: [],
    offlineFlags: [],
    options: (profile) => ({
      extraPrefsFirefox: {
        ...FIREFOX_PREFERENCES,
        "browser.download.folderList": 2,
        "browser.download.dir": profile,
      },
    }),
  },
};
