import { Runner } from "@kgauge/kgauge/harness";
import { Gpu } from "@kgauge/kgauge/runtime";
import { cases } from "./cases.ts";

using gpu = await Gpu.open({ serial: true });
using runner = new Runner(gpu, { thorough: true });
const results = [];
for (const declared of cases) results.push(await runner.bench(declared, "two-pass"));

// `kgauge report` and `kgauge compare` read this document.
console.log(JSON.stringify(runner.document("bench", results)));
if (results.some(({ status }) => status === "fail")) Deno.exitCode = 1;
