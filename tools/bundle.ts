// Writes the whole command as dist/kgauge.js, headed by the page's scripts, since it will have no
// sources to build those from.

import { buildScripts, bundle } from "./page/build_scripts.ts";

const scripts = `globalThis.kgaugePageScripts = ${JSON.stringify(await buildScripts())};\n`;
const command = await bundle(import.meta.resolve("./cli.ts"), { platform: "deno" });
await Deno.mkdir("dist", { recursive: true });
await Deno.writeTextFile("dist/kgauge.js", scripts + command);
