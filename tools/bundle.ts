// Writes the whole command as dist/kgauge.js, headed by the page's scripts and the recorder, since
// it will have no sources to build those from.

import { buildRecorder } from "./inspect/recorder_script.ts";
import { buildScripts, bundle } from "./page/build_scripts.ts";

const embedded = { kgaugePageScripts: await buildScripts(), kgaugeRecorder: await buildRecorder() };
const scripts = `Object.assign(globalThis, ${JSON.stringify(embedded)});\n`;
const command = await bundle(import.meta.resolve("./cli.ts"), { platform: "deno" });
await Deno.mkdir("dist", { recursive: true });
await Deno.writeTextFile("dist/kgauge.js", scripts + command);
