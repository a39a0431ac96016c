/**
 * Verifies and times kgauge's cases in jax-js, and writes kgauge's result format.
 *
 *     deno run -A bench/peers/jax_js.ts [FILTER…] -o jax-js.json
 *
 * A time is the sum of the GPU timestamps that jax-js's profiler puts around each of its kernels,
 * over rotating inputs and outputs, in the fastest of the case's forms under `jit`. That leaves out
 * what jax-js spends on the host, on allocating and between kernels. It includes the start and end
 * of one pass for each kernel, which kgauge's back-to-back launches share. So the file also gives
 * each result's `passes`, and as `emptyPassNs` the time of a kernel with almost nothing to do.
 *
 * @module
 */

import { parseArgs } from "node:util";
import { defaultDevice, getWebGPUDevice, init, numpy as np } from "@jax-js/jax";
import { Gpu, InputError, NoGpuError } from "../../kernels/runtime/mod.ts";
import { CASES } from "../families.ts";
import { type Case, caseId } from "../cases/case.ts";
import { InputMaker } from "../cases/host_inputs.ts";
import { resultId } from "../results/ids.ts";
import { type Result, SCHEMA } from "../results/results.ts";
import { featuredVariants } from "../harness/selection.ts";
import { type Bench, evaluateCase } from "./jax_js_case.ts";
import { JaxTimer } from "./jax_js_timer.ts";

const USAGE = "usage: jax_js.ts [FILTER…] -o FILE";
const SEED = 1;

/** What `bench` features, with the mHC steps in f32, because jax-js has no bf16. */
function defaultCases({ info }: Gpu): Case[] {
  const featured = CASES.filter((it) => featuredVariants(it, info).length > 0);
  const [layerShape] = featured.find(({ family }) => family === "mhc")!.name.split(",");
  return CASES.filter((it) =>
    featured.includes(it)
      ? it.dtype !== "bf16"
      : it.family === "mhc" && it.dtype === "f32" && it.name === layerShape
  );
}

function filteredCases(filters: readonly string[]): Case[] {
  const matches = (it: Case, filter: string): boolean =>
    resultId(caseId(it), "jax-js").includes(filter);
  const idle = filters.find((filter) => !CASES.some((it) => matches(it, filter)));
  if (idle) throw new InputError(`no id contains "${idle}"; kgauge bench --list shows the ids`);
  return CASES.filter((it) => filters.some((filter) => matches(it, filter)));
}

/** Starts jax-js on WebGPU. `owner` takes what kgauge puts on that device. */
export async function openBench(owner: DisposableStack): Promise<Bench> {
  if (!(await init("webgpu")).includes("webgpu")) {
    throw new NoGpuError("jax-js found no WebGPU adapter; install your GPU's driver");
  }
  defaultDevice("webgpu");
  const gpu = owner.use(Gpu.from(getWebGPUDevice(), { serial: true }));
  return { gpu, timer: await JaxTimer.open(gpu, owner), inputs: new InputMaker(SEED), seed: SEED };
}

async function timeEmptyPass({ timer }: Bench): Promise<number> {
  const x = np.array(Float32Array.from({ length: 256 }, (_, index) => index));
  const { medianNs } = await timer.measure(() => Array.from({ length: 4 }, () => [x.ref.add(1)]));
  x.dispose();
  return medianNs;
}

function parseFlags(args: string[]): { filters: string[]; output: string } {
  try {
    const options = { output: { type: "string", short: "o" } } as const;
    const { values: { output }, positionals } = parseArgs({
      args,
      options,
      allowPositionals: true,
    });
    if (output) return { filters: positionals, output };
  } catch (error) {
    throw new InputError(`${(error as Error).message}\n${USAGE}`);
  }
  throw new InputError(USAGE);
}

async function save(path: string, document: object): Promise<void> {
  try {
    await Deno.writeTextFile(`${path}.tmp`, JSON.stringify(document));
    await Deno.rename(`${path}.tmp`, path);
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${(error as Error).message}`);
  }
}

async function main(args: string[]): Promise<number> {
  const { filters, output } = parseFlags(args);
  const chosen = filteredCases(filters);
  using owner = new DisposableStack();
  const bench = await openBench(owner);
  const cases = filters.length > 0 ? chosen : defaultCases(bench.gpu);
  const results: Result[] = [];
  const document = {
    schema: SCHEMA,
    command: "jax-js",
    created: new Date().toISOString(),
    device: bench.gpu.info,
    seed: SEED,
    tickNs: bench.timer.tickNs,
    emptyPassNs: await timeEmptyPass(bench).catch((error) => console.error(`warning: ${error}`)),
    results,
  };
  for (const declared of cases) {
    const result = await evaluateCase(bench, declared);
    results.push(result);
    const outcome = result.reason ?? `${result.medianNs} ns (${result.kernel})`;
    console.error(`${result.id} ${result.status}: ${outcome}`);
    // Saving after each case keeps the finished ones if the process is stopped.
    await save(output, { ...document, interrupted: results.length < cases.length || undefined });
  }
  return Number(results.some(({ status }) => status === "fail"));
}

if (import.meta.main) {
  // The profiler throws from a promise of its own on a bad timestamp. That sample is taken again.
  addEventListener("unhandledrejection", (event) => {
    console.error(`warning: ${event.reason}`);
    event.preventDefault();
  });
  Deno.exit(
    await main(Deno.args).catch((error) => {
      console.error(`error: ${error.message}`);
      return error instanceof InputError ? 2 : 3;
    }),
  );
}
