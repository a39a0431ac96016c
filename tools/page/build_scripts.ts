/// <reference lib="deno.unstable" />

import { InputError } from "../../kernels/runtime/mod.ts";
import type { Scripts } from "./page_file.ts";

/** On a page opened from disk, Chrome starts no worker that is a module. */
export const FOR_BROWSERS = { platform: "browser", format: "iife", minify: true } as const;

/** A module and all that it imports, as one text. */
export async function bundle(
  entry: string,
  options: Omit<Deno.bundle.Options, "entrypoints">,
): Promise<string> {
  if (!("bundle" in Deno && import.meta.url.endsWith(".ts"))) {
    throw new InputError(
      "this copy of kgauge lacks its scripts for pages and programs. Build it with tools/task " +
        "bundle or compile, or run it from a clone with that clone's deno.json",
    );
  }
  const { errors, outputFiles } = await Deno.bundle({
    ...options,
    entrypoints: [entry],
    write: false,
  });
  if (errors.length > 0) throw new Error(`cannot bundle ${entry}: ${errors[0].text}`);
  return outputFiles![0].text();
}

/** `Deno.bundle` takes no target, and so leaves in `using`, which Safari 26 cannot parse. */
async function forEveryBrowser(code: string): Promise<string> {
  const esbuild = await import("esbuild-wasm/esm/browser.js") as typeof import("esbuild-wasm");
  const wasm = await Deno.readFile(new URL(import.meta.resolve("esbuild-wasm/esbuild.wasm")));
  await esbuild.initialize({ wasmModule: await WebAssembly.compile(wasm), worker: false });
  try {
    return (await esbuild.transform(code, { target: "es2023", minifyWhitespace: true })).code;
  } finally {
    await esbuild.stop();
  }
}

/** Bundles the page's scripts from their sources, which only a clone has. */
export async function buildScripts(): Promise<Scripts> {
  return {
    app: await bundle(import.meta.resolve("./app/main.ts"), FOR_BROWSERS),
    worker: await forEveryBrowser(
      await bundle(import.meta.resolve("./worker/main.ts"), FOR_BROWSERS),
    ),
  };
}
