// Turns an experiment into kernels: each shader at each point of its sweep, on each case.

import { type Gpu, InputError, ShaderError, UnsupportedError } from "../../kernels/runtime/mod.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import { type AnyCase, bytesMoved, type Kernel } from "../cases/case.ts";
import {
  atLeast,
  withGiven,
  withPooledScale,
  withTolerance,
  withTruncatedSums,
} from "../cases/default_tolerances.ts";
import { kernelAt } from "../harness/search.ts";
import { partsOf, type Point } from "../results/ids.ts";
import type { Wire } from "./binding/wiring.ts";
import { Builder, type BuiltPass } from "./build.ts";
import type { Experiment } from "./experiment.ts";
import type { LoadedExperiment } from "./load.ts";
import { type BuiltVariant, settingsFor, shaderCase } from "./shader_case.ts";
import { withShaderReference } from "./shader_reference.ts";
import { assertNoStrayNames } from "./stray_names.ts";
import { DISPLACED_LIBRARY, LIBRARY, type LoadedVariant, pointsOf } from "./variants.ts";
import type { TryCase, TryTask } from "./work/task.ts";

const LARGE_BYTES = 4 * 2 ** 20;

/** A kernel of an experiment. With neither `built` nor `refusal`, it is the library's. */
export interface TryKernel extends Kernel {
  /** The case that it shares with its rivals. */
  tried: TryCase;
  /** Whether the user asked for this size. */
  requested: boolean;
  built?: BuiltVariant;
  /** Why a user's shader cannot run here. */
  refusal?: InputError;
  /** Whether that is so at every size and point. */
  neverRuns?: boolean;
}

/** How an experiment's kernels are made. */
export interface KernelOptions {
  /** The runner's. Default 1. */
  seed?: number;
  /** Gives a result for a shader that cannot run at all, where that would be an error. */
  keepRefused?: boolean;
}

/** A variant at one point of its sweep. */
interface Build {
  variant: LoadedVariant;
  point: Point;
  passes: BuiltPass[] | CompileError | UnsupportedError;
}

function asRefusal(error: unknown): CompileError | UnsupportedError {
  if (error instanceof CompileError || error instanceof UnsupportedError) return error;
  throw error;
}

function wiresOf(builds: readonly Build[]): Wire[] {
  return builds.flatMap(({ passes }) => Array.isArray(passes) ? passes : [])
    .flatMap(({ wires }) => wires);
}

function usesMatrices({ passes }: Build): boolean {
  return Array.isArray(passes) &&
    passes.some(({ entry }) => entry.module.enables.some((it) => it.endsWith("subgroup_matrix")));
}

/** Hard inputs are sanitized, and those that give only notes are run, at one size alone. */
function trimHardCases(kernels: readonly TryKernel[]): void {
  const hasRun = new Set<string>();
  for (const { id, declared } of kernels.filter(({ built }) => built)) {
    const { dtype, variant } = partsOf(id);
    const isFirst = !hasRun.has(dtype + variant);
    hasRun.add(dtype + variant);
    declared.hardCases = declared.hardCases
      ?.filter(({ tier }) => isFirst || tier === "finite" || tier === "masked")
      .map((it) => ({ ...it, sanitize: isFirst && it.tier === "finite" && "sample" }));
  }
}

/** Some faults show only when the device makes the pipeline. */
async function linkedCase(built: BuiltVariant, tried: TryCase): Promise<AnyCase> {
  const declared = shaderCase(built, tried);
  using plan = declared.variants[built.name](built.gpu);
  await plan.ready().catch((error) => {
    if (!(error instanceof ShaderError)) throw error;
    const [, file, problem] = /compiling (.*?): (.*)/s.exec(error.message) ?? [];
    throw new CompileError(file ?? plan.label, problem ?? error.message);
  });
  return declared;
}

/** A case whose one variant the runner will bypass. */
function refusedCase(tried: AnyCase, variant: string, why: string): AnyCase {
  const refuse = (): never => {
    throw new UnsupportedError(why);
  };
  return { ...tried, variants: { [variant]: refuse } };
}

/** The library's kernel is there for comparison, so it is held to no tighter a tolerance. */
function libraryKernel(gpu: Gpu, usual: AnyCase, variant: string, given: Experiment): Kernel[] {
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
    if (given.in || given.out) return [];
    const why = `the library's kernel does not fit this case: ${error.message}`;
    declared = refusedCase(declared, variant, why);
  }
  return [kernelAt({ declared, variant }, {})];
}

/** The kernels of one case: the user's, then the library's. */
async function kernelsOfCase(
  { experiment, reference, tasks }: LoadedExperiment,
  task: TryTask,
  builds: readonly Build[],
  builder: Builder,
  seed: number,
): Promise<TryKernel[]> {
  const [{ gpu }, { automatic, requested }] = [builder, task];
  const { allowVariation, rtol, atol } = experiment;
  const common = { gpu, seed, automatic, allowVariation, rtol, atol };
  let usual = await task.caseFor(wiresOf(builds));
  if (experiment.name !== undefined) {
    const operation = experiment.name.replaceAll("/", "-");
    usual = { ...usual, family: "try", operation, madeAt: undefined };
  }
  if (reference) {
    const passes = await builder.build(reference, task, {});
    const built = { ...common, name: reference.name, passes };
    await linkedCase(built, usual);
    usual = withShaderReference(usual, built);
  }
  if (!usual.isOperation && builds.some(usesMatrices)) {
    const terms = Math.max(...Object.values(usual.inputs).flatMap(({ shape }) => shape));
    usual = withTolerance(usual, (output) => withTruncatedSums(output, terms));
  }
  usual = await withPooledScale(usual, seed);
  const tried: TryCase = {
    ...withTolerance(usual, ({ tolerance }) => withGiven(tolerance, experiment)),
    // The smaller default sizes have been run whole, and they are the ragged ones.
    sanitize: !requested && bytesMoved(usual) >= LARGE_BYTES ? "sample" : undefined,
  };

  const kernels: TryKernel[] = [];
  for (const { variant: { name, where }, point, passes } of builds) {
    const kernelOn = (declared: AnyCase): TryKernel => (
      { ...kernelAt({ declared, variant: name }, point), tried, requested }
    );
    try {
      if (passes instanceof Error) throw passes;
      const settings = settingsFor(passes[0], tried, automatic);
      if (!where.every((it) => settings.evaluate("--where", it).every(Boolean))) continue;
      const built = { ...common, name, passes, flops: experiment.flops };
      kernels.push({ ...kernelOn(await linkedCase(built, tried)), built });
    } catch (error) {
      const refusal = asRefusal(error);
      kernels.push({
        ...kernelOn(refusedCase(tried, name, refusal.message.split("\n")[0])),
        refusal,
      });
    }
  }
  // A software renderer takes long to time a kernel, and at small sizes the time says nothing.
  const isCompared = requested || !gpu.info.software ||
    task === tasks.findLast((it) => !it.needsGpu);
  if (!isCompared || !(LIBRARY in usual.variants) || !kernels.some(({ built }) => built)) {
    return kernels;
  }
  const name = kernels.some(({ variant }) => variant === LIBRARY) ? DISPLACED_LIBRARY : LIBRARY;
  const library = libraryKernel(gpu, usual, name, experiment);
  return [...kernels, ...library.map((kernel) => ({ ...kernel, tried, requested }))];
}

/** Builds all of an experiment. Every fault in its flags is thrown here, before anything runs. */
export async function experimentKernels(
  gpu: Gpu,
  loaded: LoadedExperiment,
  { seed = 1, keepRefused }: KernelOptions,
): Promise<TryKernel[]> {
  const builder = new Builder(gpu);
  const assertEachRuns = (kernels: readonly TryKernel[]): void => {
    for (const own of Map.groupBy(kernels, ({ variant }) => variant).values()) {
      if (own.some(({ refusal }) => !refusal)) continue;
      if (!keepRefused) throw own[0].refusal;
      for (const kernel of own) kernel.neverRuns = true;
    }
  };
  const kernels: TryKernel[] = [];
  for (const task of loaded.tasks.filter(({ needsGpu }) => !(needsGpu && gpu.info.software))) {
    const builds: Build[] = [];
    for (const variant of loaded.variants) {
      // In a sweep, one combination may break a `const_assert` or a limit that the compiler checks.
      const own = await Array.fromAsync(pointsOf(variant, task.automatic), async (point) => (
        {
          variant,
          point,
          passes: await builder.build(variant, task, point).catch(asRefusal),
        } as Build
      ));
      const isRefused = own.length > 0 && own.every(({ passes }) => passes instanceof Error);
      if (isRefused && !keepRefused) throw own[0].passes;
      builds.push(...own);
    }
    // Shaders that ask for different dtypes are on different cases. The rest go with the first.
    const dtypeOf = (some: readonly Build[]): unknown => task.dtypeOf?.(wiresOf(some));
    const first = kernels.length;
    for (const alike of Map.groupBy(builds, (it) => dtypeOf([it]) ?? dtypeOf(builds)).values()) {
      kernels.push(...await kernelsOfCase(loaded, task, alike, builder, seed));
    }
    if (task.requested) assertEachRuns(kernels.slice(first));
  }
  assertEachRuns(kernels);
  trimHardCases(kernels);
  const idle = loaded.variants.find(({ name }) => !kernels.some(({ variant }) => variant === name));
  if (idle) throw new InputError(`--where leaves no combination of ${idle.passes[0].label}`);
  if (!kernels.some(({ neverRuns }) => neverRuns)) assertNoStrayNames(loaded.levels, builder.built);
  return kernels;
}
