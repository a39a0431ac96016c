import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import process from "node:process";
import puppeteer, { type Browser, type LaunchOptions } from "puppeteer-core";
import { InputError, NoGpuError } from "../../../kernels/runtime/mod.ts";
import { temporaryFolder } from "../../temporary_folder.ts";
import { type BrowserName, BROWSERS } from "./browsers.ts";

/** How long a browser may take to start on a busy machine. */
export const START_MS = 90_000;

/** Puppeteer knows only where Google's own Chrome is installed. */
export function programOf(name: BrowserName): string {
  const { variable, programs, package: debian } = BROWSERS[name];
  const named = Deno.env.get(variable);
  const folders = Deno.env.get("PATH")?.split(delimiter) ?? [];
  const found = (named ? [named] : programs)
    .flatMap((it) => /[\\/]/.test(it) ? resolve(it) : folders.map((folder) => join(folder, it)))
    .find((it) => existsSync(it));
  if (found) return found;
  if (named) {
    throw new InputError(`cannot start ${named}; set ${variable} to the browser's program`);
  }
  throw new NoGpuError(
    `${name} was not found. Install it (on Debian, apt-get install ${debian}), ` +
      `or set ${variable} to its program`,
  );
}

/** Starts the user's browser until `owner` ends: headless by default, with WebGPU on, in a new profile. */
export async function launchBrowser(
  owner: DisposableStack,
  name: BrowserName,
  flags: readonly string[],
  options: LaunchOptions = {},
): Promise<Browser> {
  const executablePath = programOf(name);
  const { path: profile, killWith } = temporaryFolder(owner);
  const { signal } = owner.adopt(new AbortController(), (it) => it.abort());
  const own: LaunchOptions = BROWSERS[name].options(profile);
  try {
    const browser = await puppeteer.launch({
      ...own,
      ...options,
      browser: name,
      executablePath,
      args: [...own.args ?? [], ...flags],
      userDataDir: profile,
      // What it would leave in the home and temporary folders goes with the profile.
      env: { ...process.env, TMPDIR: profile, XDG_CACHE_HOME: profile, XDG_CONFIG_HOME: profile },
      signal,
      timeout: START_MS,
      // Reporting the page's traffic would copy every buffer that crosses its socket.
      networkEnabled: false,
      // A signal must not end the browser before the results are in.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    // Puppeteer ends the browser only if this process exits by itself.
    await killWith?.(browser.process()!.pid!);
    return browser;
  } catch (cause) {
    const reason = (cause as Error).message.split("TROUBLESHOOTING")[0].trim().slice(0, 800);
    throw new NoGpuError(
      `${name} did not start: ${reason}\nA Snap or Flatpak browser cannot see its profile in ` +
        "/tmp: set TMPDIR to a folder that it can read",
    );
  }
}
