import type { Gpu } from "../../../kernels/runtime/mod.ts";
import type { BufferPool } from "../verify/buffer_pool.ts";
import { FEWEST_SWEEP_BYTES } from "./copy_roof.ts";
import type { Fixture } from "../verify/fixture.ts";
import type { Instruments } from "./instruments.ts";
import { unlessOutOfMemory } from "./memory.ts";
import { bindWorkload, type Cold, createRotation, type Rotation } from "./rotation.ts";
import type { PlannedKernel, Strictness } from "../verify/verify.ts";
import type { Workload } from "./workload.ts";

/** A kernel that is this much slower once its earlier outputs are erased was reusing them. */
const GAIN_ABOVE = 1.15;
const PASS_NS = 8e3;

export interface TimingSetup extends Strictness {
  /** Reuses the same tensors, so that data which fits the cache stays there. */
  warm?: boolean;
  /** The most sets of tensors, for a timer whose passes are longer than the sampler's. */
  mostSets?: number;
}

/** Whether a kernel could keep an answer from one launch for the next, unnoticed. */
function isDoubted({ plan, fingerprint }: PlannedKernel, { thorough }: TimingSetup): boolean {
  return fingerprint !== undefined && (thorough || plan.scratchBytes > 0);
}

/** The fingerprints that timed launches must match. On new inputs, that of an untouched plan. */
async function printsOf(
  { fixture, fingerprint, replan }: PlannedKernel,
  sources: readonly Fixture[],
): Promise<Map<Fixture, string> | undefined> {
  if (fingerprint === undefined) return undefined;
  const prints = new Map([[fixture, fingerprint]]);
  for (const other of sources.slice(1)) {
    using plan = replan();
    await other.restore();
    prints.set(other, (await other.launch(plan)).fingerprint);
  }
  return prints;
}

/** Sets up the kernels of one fixture, with the cache emptied as `cold` says. */
async function bindAll(
  gpu: Gpu,
  { sampler }: Instruments,
  kernels: readonly PlannedKernel[],
  setup: TimingSetup & { cold?: Cold },
  owner: DisposableStack,
): Promise<Workload[]> {
  const [{ fixture, declared }] = kernels;
  const { cold } = setup;
  const other = kernels.some((it) => isDoubted(it, setup)) ? fixture.other : undefined;
  const sources = other ? [fixture, other] : [fixture];
  const prints: (Map<Fixture, string> | undefined)[] = [];
  for (const kernel of kernels) prints.push(await printsOf(kernel, sources));
  const rotation = await createRotation(gpu, declared, { sources, cold }, owner);

  const workloads: Workload[] = [];
  let strict: Rotation | undefined;
  for (const [index, kernel] of kernels.entries()) {
    const bind = (to: Rotation): Workload => bindWorkload(gpu, kernel, to, prints[index], setup);
    const usual = bind(rotation);
    workloads.push(usual);
    if (other || !setup.thorough || !isDoubted(kernel, setup)) continue;

    // With fixed inputs, old answers can be removed only between passes. That makes passes short
    // and times less exact, so it is done only for a kernel that proves to gain from them.
    const decoy = kernel.plan.scratchBytes > 0 ? fixture.decoy : undefined;
    if (rotation.resets && !decoy) continue;
    strict ??= rotation.resets
      ? rotation
      : await createRotation(gpu, declared, { sources, cold, repoisons: true }, owner);
    let guarded = bind(strict);
    if (decoy) {
      await decoy.restore();
      const preparation = [kernel.plan.bind(decoy.lend().tensors), ...guarded.preparation];
      guarded = { ...guarded, preparation, mostLaunches: 1 };
    }
    const [[before], [after]] = [
      await sampler.race([guarded], { brief: true }),
      await sampler.race([usual], { brief: true }),
    ];
    if ("fault" in before || "fault" in after) {
      const { fault } = "fault" in before ? before : after as { fault: string };
      workloads[index] = { ...usual, audit: () => Promise.resolve(fault) };
    } else if (before.medianNs - PASS_NS / guarded.mostLaunches > GAIN_ABOVE * after.medianNs) {
      workloads[index] = guarded;
    }
  }
  return workloads;
}

/**
 * Binds kernels for timing. If memory runs out, it tries again and again with half as many bytes
 * moved between two uses of a tensor. `owner` takes whatever is allocated.
 */
export async function createWorkloads(
  pool: BufferPool,
  instruments: Instruments,
  kernels: readonly PlannedKernel[],
  setup: TimingSetup,
  owner: DisposableStack,
): Promise<Workload[]> {
  const { gpu } = pool;
  const attempt = async (bytes: number, isTight: boolean): Promise<Workload[]> => {
    using allocated = new DisposableStack();
    const evictor = (): ReturnType<Cold["evictor"]> => instruments.evictor(bytes);
    const cold = setup.warm ? undefined : { bytes, isTight, mostSets: setup.mostSets, evictor };
    const workloads = new Map<PlannedKernel, Workload>();
    for (const group of Map.groupBy(kernels, ({ fixture }) => fixture).values()) {
      const bound = await bindAll(gpu, instruments, group, { ...setup, cold }, allocated);
      group.forEach((kernel, index) => workloads.set(kernel, bound[index]));
    }
    owner.use(allocated.move());
    return kernels.map((kernel) => workloads.get(kernel)!);
  };
  let bytes = Math.min(instruments.sweepBytes, 2 * gpu.limits.bufferBytes);
  for (let isTight = false;; isTight = true) {
    const workloads = await unlessOutOfMemory(gpu, () => attempt(bytes, isTight));
    if (!(workloads instanceof Error)) return workloads;
    pool[Symbol.dispose]();
    if (isTight && (setup.warm || bytes <= FEWEST_SWEEP_BYTES)) throw workloads;
    instruments.dropEvictor();
    if (isTight) bytes /= 2;
  }
}
