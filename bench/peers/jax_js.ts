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

import { defaultDevice, getWebGPUDevice, init, numpy as np } from "@jax-js/jax";
import { Gpu, NoGpuError } from "../../kernels/runtime/mod.ts";
import { CASES } from "../families.ts";
import type { Case } from "../cases/case.ts";
import { InputMaker } from "../cases/host_inputs.ts";
import { featuredVariants } from "../harness/selection.ts";
import { type Bench, evaluateCase } from "./jax_js_case.ts";
import { timeKernels } from "./jax_js_timer.ts";
import { runPeer, SEED } from "./peer.ts";
import { openPeerTimer } from "./peer_timer.ts";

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

/** Starts jax-js on WebGPU. `owner` takes what kgauge puts on that device. */
export async function openBench(owner: DisposableStack): Promise<Bench> {
  if (!(await init("webgpu")).includes("webgpu")) {
    throw new NoGpuError("jax-js found no WebGPU adapter; install your GPU's driver");
  }
  defaultDevice("webgpu");
  const gpu = owner.use(Gpu.from(getWebGPUDevice(), { serial: true }));
  return { gpu, timer: await openPeerTimer(gpu, owner), inputs: new InputMaker(SEED) };
}

async function timeEmptyPass({ timer }: Bench): Promise<number> {
  const x = np.array(Float32Array.from({ length: 256 }, (_, index) => index));
  const { medianNs } = await timeKernels(
    timer,
    () => Array.from({ length: 4 }, () => [x.ref.add(1)]),
  );
  x.dispose();
  return medianNs;
}

if (import.meta.main) {
  // The profiler throws from a promise of its own on a bad timestamp. That sample is taken again.
  addEventListener("unhandledrejection", (event) => {
    console.error(`warning: ${event.reason}`);
    event.preventDefault();
  });
  await runPeer("jax-js", async (owner) => {
    const bench = await openBench(owner);
    const emptyPassNs = await timeEmptyPass(bench).catch((it) => console.error(`warning: ${it}`));
    return {
      gpu: bench.gpu,
      defaultCases: defaultCases(bench.gpu),
      details: { tickNs: bench.timer.tickNs, emptyPassNs },
      evaluate: (declared) => evaluateCase(bench, declared),
    };
  });
}
