import { bundle, FOR_BROWSERS } from "../page/build_scripts.ts";
import type { RecorderSettings } from "./injected.ts";

/** Bundles injected.ts from its sources, which only a clone has. */
export function buildRecorder(): Promise<string> {
  return bundle(import.meta.resolve("./injected.ts"), FOR_BROWSERS);
}

/** The script to run ahead of a program. A bundle of the command carries its code. */
export async function recorderScript(settings: RecorderSettings): Promise<string> {
  const code = (globalThis as { kgaugeRecorder?: string }).kgaugeRecorder ?? await buildRecorder();
  // A runtime that is too old for the recorder must still run the program.
  const body = `try {${code}} catch (error) { console.error("kgauge cannot run here: " + error); }`;
  return `(function kgaugeInject(kgaugeSettings) {${body}})(${JSON.stringify(settings)});\n`;
}
