import { Gpu, KgaugeError } from "../../kernels/runtime/mod.ts";
import { type AnyCase, bytesMoved, caseId, type Kernel, planIfSupported } from "../cases/case.ts";
import { batchName } from "../results/deno_bench.ts";
import { Runner } from "./runner.ts";
import { featuredVariants, kernelsOf } from "./selection.ts";
import { inParts, learnWait, timeOnHost } from "./time/host_clock.ts";
import type { Instruments } from "./time/instruments.ts";

/** Each iteration also waits 11 ms untimed, so Deno's own count would take far too long. */
const ITERATIONS = 12;
const WARM_UPS = 3;

/** A batch lasts at least this long, against the 0.2 ms that a submit and its wait cost. */
const BATCH_NS = 8e6;
const SHORTEST_LAUNCH_NS = { gpu: 2e3, software: 200e3 } as const;

/** A batch is submitted in parts that last about this long. */
const SUBMIT_NS = 50e6;

/**
 * The launches in an iteration. Deno needs the names before anything runs, so this goes by the
 * least time that the roofs allow. It is a power of two, and so seldom changes between runs.
 */
function batchOf(gpu: Gpu, { roofs, sweepBytes }: Instruments, declared: AnyCase): number {
  const bytes = bytesMoved(declared);
  const leastNs = Math.max(
    SHORTEST_LAUNCH_NS[gpu.info.software ? "software" : "gpu"],
    bytes / (roofs?.copyBytesPerSecond ?? 1e10) * 1e9,
    (declared.flops ?? 0) / (roofs?.flopsPerSecond ?? Infinity) * 1e9,
  );
  const batch = 2 ** Math.max(Math.ceil(Math.log2(BATCH_NS / leastNs)), 0);
  // A launch in place uses up its set of tensors.
  const isInPlace = Object.keys(declared.overwrites ?? {}).length > 0;
  return isInPlace ? Math.min(batch, Math.ceil(sweepBytes / Math.max(bytes, 1))) : batch;
}

/** Verifies and binds a kernel, and gives what runs one iteration. `owner` takes its buffers. */
async function iterationOf(
  runner: Runner,
  kernel: Kernel,
  batch: number,
  owner: DisposableStack,
): Promise<(context: Deno.BenchContext) => Promise<void>> {
  const [{ id }, { gpu }] = [kernel, runner];
  const { result, workload } = await runner.prepare(kernel, owner, batch);
  if (!workload) throw new KgaugeError(`${id} is wrong: ${result.reason}`);
  if (workload.mostLaunches < batch) {
    throw new KgaugeError(`${id}: the device has no room for ${batch} sets of its tensors`);
  }
  const { label, preparation } = workload;
  await timeOnHost(gpu, { label, launches: preparation });
  const launchNs = await timeOnHost(gpu, { label, launches: workload.next(1) });
  const launchesPerSubmit = Math.ceil(SUBMIT_NS / launchNs) || 1;
  return async (context) => {
    await timeOnHost(gpu, { label, launches: preparation });
    const passes = inParts({ label, launches: workload.next(batch) }, launchesPerSubmit);
    await timeOnHost(gpu, passes, () => context.start(), () => context.end());
    const fault = await workload.audit?.();
    if (fault) throw new KgaugeError(`${id} is wrong: ${fault}`);
    // Deno can crash if it exits while the GPU is at work.
    await gpu.finish();
  };
}

/**
 * Gives cases to `deno bench`: a group for each, with its first variant as the baseline. Every
 * variant is verified before it is timed. An iteration is a batch of launches, whose size ends the
 * name. If some cases are `featured`, only those run, unless `deno bench` ends in `-- --all`.
 */
export async function registerBenches(cases: readonly AnyCase[]): Promise<void> {
  const gpu = await Gpu.open({ serial: true });
  const featured = cases.filter((it) => featuredVariants(it, gpu.info).length > 0);
  const chosen = featured.length === 0 || Deno.args.includes("--all") ? cases : featured;
  const runner = new Runner(gpu);
  await learnWait(gpu);
  const kernels = kernelsOf(chosen).filter((kernel) => {
    using plan = planIfSupported(gpu, kernel);
    return plan !== undefined;
  });
  // One kernel's tensors at a time: Deno registers every benchmark before it runs the first.
  let owner = new DisposableStack();
  for (const kernel of kernels) {
    const batch = batchOf(gpu, await runner.instruments(), kernel.declared);
    let iterate: Awaited<ReturnType<typeof iterationOf>> | undefined;
    Deno.bench({
      name: batchName(kernel.id, batch),
      group: caseId(kernel.declared),
      baseline: kernel === kernels.find(({ declared }) => declared === kernel.declared),
      n: ITERATIONS,
      warmup: WARM_UPS,
      async fn(context): Promise<void> {
        if (!iterate) {
          owner.dispose();
          owner = new DisposableStack();
          iterate = await iterationOf(runner, kernel, batch, owner);
        }
        await iterate(context);
      },
    });
  }
}
