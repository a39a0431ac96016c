import { type Gpu, InputError, ShaderError, UnsupportedError } from "../../kernels/runtime/mod.ts";
import { type AnyCase, caseId } from "../cases/case.ts";
import { partsOf, type Point, resultId } from "../results/ids.ts";
import type { Wire } from "./binding/wiring.ts";
import { Builder, type BuiltPass } from "./builder.ts";
import type { LoadedContender } from "./lineup.ts";
import type { Loaded } from "./load.ts";
import { pointsOf } from "./points.ts";
import { type Kit, settingsFor, shaderCase } from "./shader_case.ts";
import { withShaderReference } from "./shader_reference.ts";
import { assertNoStrayNames } from "./stray_names.ts";
import { CompileError } from "../../wgsl/read/template/source.ts";
import type { TrySubject, TryTask } from "./work/task.ts";
import { withGiven, withPooledScale, withTolerance } from "../cases/default_tolerances.ts";

/** One shader at one point of its sweep, on one subject. */
export type ShaderCandidate =
  & { id: string; contender: LoadedContender; point: Point }
  & ({ kit: Kit; declared: AnyCase } | { refusal: InputError });

/** One subject, and everything that is tried on it. */
export interface Heat {
  /** With the user's tolerance. */
  subject: TrySubject;
  /** With the default one, which the library's kernel is held to. */
  usual: AnyCase;
  candidates: ShaderCandidate[];
  /** Whether the user asked for this size. */
  requested: boolean;
}

interface Build {
  contender: LoadedContender;
  point: Point;
  passes: BuiltPass[] | CompileError;
}

/** In a sweep, one combination may break a `const_assert` or a limit that the compiler checks. */
async function buildsOf(
  builder: Builder,
  contender: LoadedContender,
  task: TryTask,
): Promise<Build[]> {
  const builds: Build[] = [];
  for (const point of pointsOf(contender, task.automatic)) {
    const passes = await builder.build(contender, task, point).catch((error) => {
      if (error instanceof CompileError) return error;
      throw error;
    });
    builds.push({ contender, point, passes });
  }
  if (builds.length > 0 && !builds.some(({ passes }) => Array.isArray(passes))) {
    throw builds[0].passes;
  }
  return builds;
}

async function linked(kit: Kit, subject: TrySubject): Promise<AnyCase> {
  const declared = shaderCase(kit, subject);
  using plan = declared.variants[kit.variant](kit.gpu);
  await plan.ready().catch((error) => {
    if (!(error instanceof ShaderError)) throw error;
    const [, file, problem] = /compiling (.*?): (.*)/s.exec(error.message) ?? [];
    throw new CompileError(file ?? plan.label, problem ?? error.message);
  });
  return declared;
}

function named(subject: TrySubject, name?: string): TrySubject {
  if (name === undefined) return subject;
  const operation = name.replaceAll("/", "-");
  return {
    ...subject,
    declared: { ...subject.declared, family: "try", operation, madeAt: undefined },
  };
}

function wiresOf({ passes }: Build): Wire[] {
  return Array.isArray(passes) ? passes.flatMap(({ wires }) => wires) : [];
}

/** Shaders that ask for different dtypes are on different work. The rest go with the first. */
function byDType(builds: readonly Build[], task: TryTask): Build[][] {
  const usual = task.dtypeOf?.(builds.flatMap(wiresOf));
  return [...Map.groupBy(builds, (it) => task.dtypeOf?.(wiresOf(it)) ?? usual).values()];
}

async function heatOf(
  { experiment, reference }: Loaded,
  task: TryTask,
  builds: readonly Build[],
  builder: Builder,
  common: Omit<Kit, "variant" | "passes" | "automatic">,
): Promise<Heat> {
  const { automatic } = task;
  let own = named(await task.subject(builds.flatMap(wiresOf)), experiment.name);
  if (reference) {
    const passes = await builder.build(reference, task, {});
    const kit = { ...common, automatic, variant: reference.name, passes, flops: undefined };
    await linked(kit, own);
    own = withShaderReference(own, kit);
  }
  const usual = await withPooledScale(own.declared, common.seed);
  const declared = withTolerance(usual, (it) => withGiven(it.tolerance, experiment));
  const subject = { ...own, declared };

  const candidates: ShaderCandidate[] = [];
  for (const { contender, point, passes } of builds) {
    const id = resultId(caseId(declared), contender.name, point);
    const [identity, { variant }] = [{ id, contender, point }, partsOf(id)];
    try {
      if (passes instanceof CompileError) throw passes;
      const settings = settingsFor(passes[0], subject, automatic);
      if (!contender.where.every((it) => settings.evaluate("--where", it).every(Boolean))) continue;
      const kit = { ...common, automatic, variant, passes };
      candidates.push({ ...identity, kit, declared: await linked(kit, subject) });
    } catch (refusal) {
      if (!(refusal instanceof UnsupportedError || refusal instanceof CompileError)) throw refusal;
      candidates.push({ ...identity, refusal });
    }
  }
  return { subject, usual, candidates, requested: task.requested };
}

/** Throws the first refusal of any shader that these candidates never let run. */
function assertEachRuns(candidates: readonly ShaderCandidate[]): void {
  for (const own of Map.groupBy(candidates, ({ contender }) => contender).values()) {
    if (own.every((it) => "refusal" in it)) throw own[0].refusal;
  }
}

/** Builds all of an experiment. Every fault in its flags is thrown here, before anything runs. */
export async function heatsOf(gpu: Gpu, loaded: Loaded, seed: number): Promise<Heat[]> {
  const { experiment: { flops, allowVariation }, contenders, levels } = loaded;
  const builder = new Builder(gpu);
  const heats: Heat[] = [];
  for (const task of loaded.tasks(gpu.info.software)) {
    const builds: Build[] = [];
    for (const contender of contenders) builds.push(...await buildsOf(builder, contender, task));
    const own = await Array.fromAsync(
      byDType(builds, task),
      (alike) => heatOf(loaded, task, alike, builder, { gpu, seed, flops, allowVariation }),
    );
    if (task.requested) assertEachRuns(own.flatMap(({ candidates }) => candidates));
    heats.push(...own);
  }
  const candidates = heats.flatMap((heat) => heat.candidates);
  assertEachRuns(candidates);
  const idle = contenders.find((it) => !candidates.some(({ contender }) => contender === it));
  if (idle) throw new InputError(`--where leaves no combination of ${idle.passes[0].label}`);
  assertNoStrayNames(levels, builder.builds);
  return heats;
}
