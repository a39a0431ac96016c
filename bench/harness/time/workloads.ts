import type { BoundPlan } from "../../../kernels/runtime/mod.ts";
import { planOf } from "../../cases/case.ts";
import type { Fixture } from "../verify/fixture.ts";
import type { PlannedKernel, VerifyOptions } from "../verify/verify.ts";
import { FEWEST_SWEEP_BYTES } from "./copy_roof.ts";
import type { Instruments } from "./instruments.ts";
import { unlessOutOfMemory } from "./memory.ts";
import { bindWorkload, type Cold, createRotation, type Rotation } from "./rotation.ts";
import type { Workload } from "./workload.ts";

/** A kernel that is this much slower once its earlier outputs are erased was reusing them. */
const GAIN_ABOVE = 1.15;
const PASS_NS = 8e3;

/** How kernels are bound for timing. */
export interface TimingSetup extends VerifyOptions {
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
  kernel: PlannedKernel,
  other?: Fixture,
): Promise<Map<Fixture, string> | undefined> {
  if (kernel.fingerprint === undefined) return undefined;
  const prints = new Map([[kernel.fixture, kernel.fingerprint]]);
  if (!other) return prints;
  using plan = planOf(other.gpu, kernel);
  return prints.set(other, (await other.launch(plan)).fingerprint);
}

/** Sets up the kernels of one fixture, with the cache emptied as `cold` says. */
async function bindAll(
  { sampler }: Instruments,
  kernels: readonly PlannedKernel[],
  setup: TimingSetup & { cold?: Cold },
  owner: DisposableStack,
): Promise<Workload[]> {
  const [{ fixture, declared }] = kernels;
  const { cold } = setup;
  const { other, decoy } = kernels.some((it) => isDoubted(it, setup)) ? fixture.companions() : {};
  const sources = other ? [fixture, other] : [fixture];
  const prints = await Array.fromAsync(kernels, (kernel) => printsOf(kernel, other));
  const rotation = await createRotation(declared, { sources, cold }, owner);

  const workloads: Workload[] = [];
  let strict: Rotation | undefined;
  for (const [index, kernel] of kernels.entries()) {
    const bind = (to: Rotation): Workload => bindWorkload(kernel, to, prints[index], setup);
    const usual = bind(rotation);
    workloads.push(usual);
    if (other || !setup.thorough || !isDoubted(kernel, setup)) continue;

    // With fixed inputs, old answers can be removed only between passes. That makes passes short
    // and times less exact, so it is done only for a kernel that proves to gain from them.
    const needsDecoy = decoy && kernel.plan.scratchBytes > 0;
    if (rotation.resets && !needsDecoy) continue;
    strict ??= rotation.resets
      ? rotation
      : await createRotation(declared, { sources, cold, repoisons: true }, owner);
    let guarded = bind(strict);
    if (needsDecoy) {
      await decoy.restore();
      const preparation = [kernel.plan.bind(decoy.lend().tensors), ...guarded.preparation];
      guarded = { ...guarded, preparation, mostLaunches: 1 };
    }
    const [before] = await sampler.race([guarded], { brief: true });
    const [after] = await sampler.race([usual], { brief: true });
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
  instruments: Instruments,
  kernels: readonly PlannedKernel[],
  setup: TimingSetup,
  owner: DisposableStack,
): Promise<Workload[]> {
  const [{ fixture: { gpu, pool } }] = kernels;
  let bytes = Math.min(instruments.sweepBytes, 2 * gpu.limits.bufferBytes);
  for (let isTight = false;; isTight = true) {
    const evictor = (): Promise<BoundPlan> => instruments.evictor(bytes);
    const cold = setup.warm ? undefined : { bytes, isTight, mostSets: setup.mostSets, evictor };
    const workloads: Workload[] = [];
    const failure = await unlessOutOfMemory(gpu, async (allocated) => {
      for (const group of Map.groupBy(kernels, ({ fixture }) => fixture).values()) {
        const bound = await bindAll(instruments, group, { ...setup, cold }, allocated);
        group.forEach((kernel, index) => workloads[kernels.indexOf(kernel)] = bound[index]);
      }
    }, owner);
    if (!failure) return workloads;
    pool[Symbol.dispose]();
    if (isTight && (setup.warm || bytes <= FEWEST_SWEEP_BYTES)) throw failure;
    instruments.dropEvictor();
    if (isTight) bytes /= 2;
  }
}
