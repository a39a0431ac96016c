// Turns an experiment into kernels: each shader at each point of its sweep, on each case.

import { type Gpu, InputError, UnsupportedError } from "../../kernels/runtime/mod.ts";
import type { AnyCase, Kernel } from "../cases/case.ts";
import { atLeast, withTolerance } from "../cases/default_tolerances.ts";
import { kernelAt } from "../harness/selection.ts";
import { partsOf } from "../results/ids.ts";
import {
  asRefusal,
  type Build,
  type BuiltVariant,
  passesIn,
  type Refusal,
  Trial,
} from "./build.ts";
import type { LoadedExperiment } from "./load.ts";
import { settleCase } from "./settle_case.ts";
import { caseToRun } from "./shader_case.ts";
import { assertNoStrayNames } from "./stray_names.ts";
import { DISPLACED_LIBRARY, LIBRARY } from "./variants.ts";
import type { TryCase, TryTask } from "./work/task.ts";

/** Why the library's kernel is bypassed where it refuses a user's case, or is wrong on it. */
export const MISFIT = "the library's kernel does not fit this case";

/** A kernel of an experiment. */
export interface TryKernel extends Kernel {
  /** The case that it shares with its rivals. */
  tried: TryCase;
  /** Whether the user asked for this size. */
  requested: boolean;
  /** A user's shader, or why it cannot run here. The library's kernel has neither. */
  built?: BuiltVariant | Refusal;
  /** Whether it is refused at every size and point. */
  neverRuns?: boolean;
}

/** How an experiment's kernels are made. */
export interface KernelOptions {
  /** The runner's. Default 1. */
  seed?: number;
  /** Gives a result for a shader that cannot run at all, where that would be an error. */
  keepRefused?: boolean;
}

function isRunnableShader({ built }: TryKernel): boolean {
  return built !== undefined && !(built instanceof Error);
}

/** Hard inputs are sanitized, and those that give only notes are run, at one size alone. */
function trimHardCases(kernels: readonly TryKernel[]): void {
  const hasRun = new Set<string>();
  for (const { id, declared } of kernels.filter(isRunnableShader)) {
    const { dtype, variant } = partsOf(id);
    const isFirst = !hasRun.has(dtype + variant);
    hasRun.add(dtype + variant);
    declared.hardCases = declared.hardCases
      ?.filter(({ tier }) => isFirst || tier === "finite" || tier === "masked")
      .map((it) => ({ ...it, sanitize: isFirst && it.tier === "finite" && "sample" }));
  }
}

/** A case whose one variant the runner will bypass. */
function refusedCase(tried: AnyCase, variant: string, why: string): AnyCase {
  const refuse = (): never => {
    throw new UnsupportedError(why);
  };
  return { ...tried, variants: { [variant]: refuse } };
}

/** The library's kernel is there for comparison, so it is held to no tighter a tolerance. */
function libraryKernel(
  usual: AnyCase,
  shaders: readonly TryKernel[],
  { gpu, experiment: given }: Trial,
): Kernel | undefined {
  if (!(LIBRARY in usual.variants) || !shaders.some(isRunnableShader)) return undefined;
  const variant = shaders.some((it) => it.variant === LIBRARY) ? DISPLACED_LIBRARY : LIBRARY;
  let declared: AnyCase = {
    ...withTolerance(usual, ({ tolerance }) => atLeast(tolerance, given)),
    sanitize: false,
    hardCases: undefined,
    variants: { [variant]: usual.variants[LIBRARY] },
  };
  try {
    declared.variants[variant](gpu).dispose();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (given.in || given.out) return undefined;
    declared = refusedCase(declared, variant, `${MISFIT}: ${error.message}`);
  }
  return kernelAt({ declared, variant });
}

/** The shaders' kernels on one case. */
async function shaderKernels(
  builds: readonly Build[],
  shared: Pick<TryKernel, "tried" | "requested">,
): Promise<TryKernel[]> {
  const kernels: TryKernel[] = [];
  for (const { variant: { name: variant, where }, point, built } of builds) {
    const add = (declared: AnyCase, built: TryKernel["built"]): number =>
      kernels.push({ ...kernelAt({ declared, variant }, point), ...shared, built });
    try {
      if (built instanceof Error) throw built;
      const declared = await caseToRun(built, shared.tried, where);
      if (declared) add(declared, built);
    } catch (error) {
      const refusal = asRefusal(error);
      add(refusedCase(shared.tried, variant, refusal.message.split("\n")[0]), refusal);
    }
  }
  return kernels;
}

/** Shaders that ask for different dtypes are on different cases. The rest go with the first. */
function byDType(builds: readonly Build[], task: TryTask): Iterable<Build[]> {
  const dtypeOf = (some: readonly Build[]): unknown =>
    task.dtypeOf?.(passesIn(some).flatMap(({ wires }) => wires));
  return Map.groupBy(builds, (it) => dtypeOf([it]) ?? dtypeOf(builds)).values();
}

/** Throws the refusal of a shader that has no other kernel among these, or else marks them. */
function assertEachRuns(kernels: readonly TryKernel[], keepRefused?: boolean): void {
  for (const own of Map.groupBy(kernels, ({ variant }) => variant).values()) {
    if (!own.every(({ built }) => built instanceof Error)) continue;
    if (!keepRefused) throw own[0].built;
    for (const kernel of own) kernel.neverRuns = true;
  }
}

/**
 * At each size, this builds the shaders, settles the case that they ask for, and binds them to it.
 * Every fault in an experiment's flags is thrown here, before anything runs.
 */
export async function experimentKernels(
  gpu: Gpu,
  { experiment, variants, reference, tasks: all }: LoadedExperiment,
  { seed = 1, keepRefused }: KernelOptions,
): Promise<TryKernel[]> {
  const trial = new Trial(gpu, experiment, seed);
  const tasks = all.filter(({ needsGpu }) => !(needsGpu && gpu.info.software));
  const kernels: TryKernel[] = [];
  for (const task of tasks) {
    const builds: Build[] = [];
    for (const variant of variants) {
      const own = await trial.build(variant, task);
      if (own.length > 0 && passesIn(own).length === 0 && !keepRefused) throw own[0].built;
      builds.push(...own);
    }
    const [{ requested }, first] = [task, kernels.length];
    // A software renderer takes long to time a kernel, and at small sizes the time says nothing.
    const isCompared = requested || !gpu.info.software || task === tasks.at(-1);
    for (const alike of byDType(builds, task)) {
      const { usual, tried } = await settleCase(task, passesIn(alike), trial, reference)
        .catch((error) => {
          // Where the reference shader is refused, so is each shader that it was to judge.
          for (const build of alike) build.built = asRefusal(error);
          return settleCase(task, [], trial);
        });
      const shaders = await shaderKernels(alike, { tried, requested });
      const library = isCompared ? libraryKernel(usual, shaders, trial) : undefined;
      kernels.push(...shaders, ...library ? [{ ...library, tried, requested }] : []);
    }
    if (requested) assertEachRuns(kernels.slice(first), keepRefused);
  }
  assertEachRuns(kernels, keepRefused);
  trimHardCases(kernels);
  const idle = variants.find(({ name }) => !kernels.some(({ variant }) => variant === name));
  if (idle) throw new InputError(`--where leaves no combination of ${idle.passes[0].label}`);
  if (!kernels.some(({ neverRuns }) => neverRuns)) assertNoStrayNames(trial.passes);
  return kernels;
}
