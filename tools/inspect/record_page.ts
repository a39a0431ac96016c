import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { CDPSession } from "puppeteer-core";
import type { RecordingEntry } from "../../bench/inspect/recording.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { onInterrupt } from "../interrupt.ts";
import { printError } from "../output/terminal.ts";
import { BROWSERS } from "../runtimes/browser/browsers.ts";
import { launchBrowser } from "../runtimes/browser/launch.ts";
import { expectedCard } from "../runtimes/runtime.ts";
import { CANNOT_RECORD, decodeEntry } from "./entry_bytes.ts";
import type { RecordedRun } from "./record_program.ts";
import { recorderScript } from "./recorder_script.ts";

/** How long a page gets to hand over its last calls. */
const FLUSH_MS = 10_000;

/** Until its GPU process has started, Chrome tells a page that it has no adapter. */
const AWAIT_ADAPTER = `(async () => {
  for (let tries = 0; tries < 20 && !await navigator.gpu?.requestAdapter(); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
})()`;

/** Unless its compositor shares the software renderer, Chrome loses a device that draws to a canvas. */
const SOFTWARE_FLAGS = Deno.build.os !== "linux" ? [] : [
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];

const HTTP_STATUS = 'performance.getEntriesByType("navigation")[0]?.responseStatus';

function addressOf(text: string): string {
  if (/^[a-z]+:\/\//i.test(text)) return text;
  if (!existsSync(text)) throw new InputError(`cannot read ${text}: there is no such file`);
  return pathToFileURL(text).href;
}

/** Opens a page in Chrome, and records it and its workers until it closes, or time is up, or Ctrl-C. */
export async function recordPage(
  urlOrFile: string,
  { filters, seconds, show }: { filters: readonly string[]; seconds?: number; show?: boolean },
): Promise<RecordedRun> {
  const address = addressOf(urlOrFile);
  const script = await recorderScript({ filters });
  const flags = [
    "--enable-gpu",
    ...await expectedCard() ? BROWSERS.chrome.gpuFlags : SOFTWARE_FLAGS,
    // A page on disk could not otherwise import its modules or fetch its shaders.
    ...address.startsWith("file:") ? ["--allow-file-access-from-files"] : [],
  ];
  using owner = new DisposableStack();
  const browser = await launchBrowser(owner, "chrome", flags, {
    headless: !show,
    ignoreDefaultArgs: ["--disable-popup-blocking"],
    defaultViewport: null,
  });
  const [page] = await browser.pages();
  // Any secure page of Chrome's own will do to ask for an adapter.
  await page.goto("chrome://version");
  await page.evaluate(AWAIT_ADAPTER);

  const over = Promise.withResolvers<unknown>();
  const recording = new Map<string, RecordingEntry>();
  const pieces = new Map<string, Uint8Array[]>();
  const take = ({ payload }: { payload: string }): void => {
    if (!payload) return over.resolve(undefined);
    const [key, piece] = payload.split(" ");
    if (piece) return void pieces.getOrInsert(key, []).push(Uint8Array.fromBase64(piece));
    const entry = decodeEntry(new Uint8Array(Buffer.concat(pieces.get(key) ?? [])));
    pieces.delete(key);
    if (entry) recording.set(key, entry);
  };
  const sessions: CDPSession[] = [];
  /** Its commands are sent at once, so that they reach a new worker before it is let run. */
  const inject = (session: CDPSession): Promise<unknown> => {
    sessions.push(session.on("Runtime.bindingCalled", take));
    return Promise.allSettled([
      session.send("Runtime.enable"),
      session.send("Runtime.addBinding", { name: "kgaugeSend" }),
      session.send("Page.enable"),
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: script }),
      session.send("Runtime.evaluate", { expression: `if (!globalThis.document) ${script}` }),
    ]);
  };
  const session = await page.createCDPSession();
  await inject(session);
  session.connection()!.on("sessionattached", (it) => void inject(it as CDPSession));

  let failure: string | undefined;
  page.on("console", (message) => {
    printError(message.text());
    if (message.text().startsWith(CANNOT_RECORD)) failure = "a part of it could not be recorded";
  });
  page.on("pageerror", (error) => printError(failure = `the page threw ${error}`));
  page.on("error", () => over.resolve(failure = "the page crashed"));
  page.on("close", over.resolve);
  page.on("dialog", (dialog) => void (show || dialog.dismiss()));
  browser.on("disconnected", over.resolve);
  owner.use(onInterrupt(() => over.resolve(undefined)));
  const { errorText } = await session.send("Page.navigate", { url: address });
  if (errorText) throw new InputError(`cannot open ${address}: ${errorText}`);
  const status = await page.evaluate(HTTP_STATUS).catch(() => 0) as number;
  if (status >= 400) throw new InputError(`cannot open ${address}: the server answered ${status}`);
  if (seconds === undefined) printError("Recording. Press Ctrl-C to stop, and see the results.");
  else owner.adopt(setTimeout(over.resolve, 1000 * seconds), clearTimeout);
  await over.promise;

  const flush = { expression: "globalThis.kgaugeFlush?.()", awaitPromise: true };
  await Promise.allSettled(
    sessions.map((it) => it.send("Runtime.evaluate", flush, { timeout: FLUSH_MS })),
  );
  return { recording, failure };
}
