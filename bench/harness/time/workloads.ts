import type { BoundPlan } from "../../../kernels/runtime/mod.ts";
import { planOf } from "../../cases/case.ts";
import type { Fixture } from "../verify/fixture.ts";
import { poison, type TensorSet } from "../verify/tensor_set.ts";
import { faultsOfOtherBits, type PlannedKernel, type VerifyOptions } from "../verify/verify.ts";
import { fingerprints } from "../verify/words.ts";
import type { Instruments } from "./instruments.ts";
import { unlessOutOfMemory } from "./memory.ts";
import { FEWEST_SWEEP_BYTES } from "./roofs.ts";
import { type Cold, createRotation, type Rotation } from "./rotation.ts";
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

/**
 * Binds a plan to a rotation. `prints` holds the fingerprint of the right outputs for each source.
 * For a kernel that was not verified, the audit only makes sure that the device still works.
 */
function bindWorkload(
  { id, declared, plan, fixture }: PlannedKernel,
  { turns, resets, shared }: Rotation,
  prints: ReadonlyMap<Fixture, string | undefined>,
  options: VerifyOptions,
): Workload {
  const { gpu } = fixture;
  const launches = turns.map(({ tensors }) => plan.bind(tensors));
  /** The source of the latest launch on each set, since the last audit. */
  const latest = new Map<TensorSet, Fixture>();
  let cursor = 0;
  return {
    label: id,
    ...shared,
    next(length: number): BoundPlan[] {
      // A preparation resets every set, and with it what earlier passes left.
      if (resets) latest.clear();
      return Array.from({ length }, () => {
        const index = cursor++ % turns.length;
        latest.set(turns[index].target, turns[index].source);
        return launches[index];
      });
    },
    async audit(): Promise<string | undefined> {
      const written = [...latest].filter(([, source]) => prints.get(source) !== undefined);
      latest.clear();
      const found = await fingerprints(gpu, written.map(([set]) => set.written));
      const differing = written.filter(([, source], index) => found[index] !== prints.get(source));
      // Sums made with atomics differ in every set, so the last one of each source is judged.
      for (const [source, set] of new Map(differing.map(([set, source]) => [source, set]))) {
        const faults = await faultsOfOtherBits(declared, source, set, options);
        if (faults.length === 0) continue;
        const inputs = source === fixture ? "" : " on new inputs";
        return `a timed launch${inputs} was wrong, after a right first one: ${faults.join("; ")}`;
      }
      // A kernel that stops writing must not pass on what it wrote before.
      poison(gpu, written.map(([set]) => set));
    },
  };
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
  const prints = await Array.fromAsync(kernels, async (kernel) => {
    const known = new Map([[fixture, kernel.fingerprint]]);
    if (!other || kernel.fingerprint === undefined) return known;
    // On new inputs, timed launches must match a plan whose scratch memory is untouched.
    using plan = planOf(other.gpu, kernel);
    return known.set(other, (await other.launch(plan)).fingerprint);
  });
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
