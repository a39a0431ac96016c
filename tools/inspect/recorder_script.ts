import { InputError } from "../../kernels/runtime/mod.ts";
import type { RecorderSettings } from "./injected.ts";

/** Bundles injected.ts from its sources, which only a clone has. */
export async function buildRecorder(): Promise<string> {
  if (!("bundle" in Deno && import.meta.url.endsWith(".ts"))) {
    throw new InputError(
      "this copy of kgauge lacks the recorder. Build it with tools/task bundle or compile, or " +
        "run it from a clone with that clone's deno.json",
    );
  }
  const { bundle, FOR_BROWSERS } = await import("../page/build_scripts.ts");
  return await bundle(import.meta.resolve("./injected.ts"), FOR_BROWSERS);
}

/** The script to run ahead of a program. A bundle of the command carries its code. */
export async function recorderScript(settings: RecorderSettings): Promise<string> {
  const code = (globalThis as { kgaugeRecorder?: string }).kgaugeRecorder ?? await buildRecorder();
  // A runtime that is too old for the recorder must still run the program.
  const body = `try {${code}} catch (error) { console.error("kgauge cannot record: " + error); }`;
  return `(function kgaugeInject(kgaugeSettings) {${body}})(${JSON.stringify(settings)});\n`;
}
