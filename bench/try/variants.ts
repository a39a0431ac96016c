// An experiment's shaders, each with the setup and the sweep that it inherits.

import { InputError } from "../../kernels/runtime/mod.ts";
import { loadTemplate, roleOf, type Template, wordsOf } from "../../wgsl/read/template/template.ts";
import type { Experiment, Setup, ShaderPass, ShaderSweep, ShaderVariant } from "./experiment.ts";
import { distinctStems, type Files } from "./files.ts";

/** The variant of a shader that has no rival. */
export const YOURS = "yours";

/** The variant of the library's kernel. */
export const LIBRARY = "tuned";

/** What that is called where a user's shader has taken its name. */
export const DISPLACED_LIBRARY = "kgauge";

/** The flags that assign to names. */
export const ASSIGNING_FLAGS = ["define", "bind", "scratch", "set"] as const;

/** A pass whose file has been read. */
export interface LoadedPass extends Setup {
  template: Template;
  /** Tells it from the kernel's other passes in messages. */
  label: string;
  /** The setups that reach it, which other passes may share. */
  levels: Setup[];
}

/** A variant whose files have been read. */
export interface LoadedVariant extends Required<ShaderSweep> {
  name: string;
  passes: readonly LoadedPass[];
}

/** Everything that an experiment runs. */
export interface LoadedShaders {
  variants: readonly LoadedVariant[];
  /** The shader that gives the answers, if one does. */
  reference?: LoadedVariant;
}

function inherit(...levels: readonly Setup[]): Setup {
  const { entry } = levels.findLast((it) => it.entry !== undefined) ?? {};
  if (levels.some((it) => it.workgroups !== undefined && it.perThread !== undefined)) {
    throw new InputError("--per-thread cannot be used with --workgroups");
  }
  // The two ways of giving a grid replace each other.
  const { workgroups, perThread } =
    levels.findLast((it) => (it.workgroups ?? it.perThread) !== undefined) ?? {};
  const merged = ASSIGNING_FLAGS
    .map((flag) => [flag, Object.assign({}, ...levels.map((level) => level[flag]))]);
  return { entry, workgroups, perThread, ...Object.fromEntries(merged) };
}

function passesOf({ file, passes }: ShaderVariant): readonly ShaderPass[] {
  if (file !== undefined && !passes) return [{ file }];
  if (file === undefined && passes?.length) return passes;
  throw new InputError("a shader needs either a file or passes");
}

/** The names that a pass's files and launch use, themselves or through the flags that they name. */
export function namesUsedBy(pass: LoadedPass): Set<string> {
  const { template, workgroups, perThread } = pass;
  const assigned = ASSIGNING_FLAGS.flatMap((flag) => Object.entries(pass[flag] ?? {}));
  const names = new Set(wordsOf([template.text, workgroups, perThread].join(" ")));
  for (const name of names) {
    const texts = assigned.filter(([key]) => wordsOf(key).includes(name)).map(([, text]) => text);
    for (const word of texts.flatMap(wordsOf)) names.add(word);
  }
  return names;
}

/** A shared sweep reaches only the shaders that have its names, unless none has. */
function sweepOf(
  own: ShaderSweep,
  shared: ShaderSweep,
  passes: readonly LoadedPass[],
  all: readonly LoadedPass[],
): Required<ShaderSweep> {
  const usedBy = (some: readonly LoadedPass[], name: string): boolean =>
    some.some((pass) => namesUsedBy(pass).has(name.replace(/\[.*/, "").split(".").at(-1)!));
  const foreign = Object.keys(shared.sweep ?? {})
    .filter((name) => !usedBy(passes, name) && usedBy(all, name));
  const kept = Object.entries(shared.sweep ?? {}).filter(([name]) => !foreign.includes(name));
  const sweep = { ...Object.fromEntries(kept), ...own.sweep };
  const isLeftOut = Object.keys(sweep).length === 0 && all.length > passes.length;
  const where = (shared.where ?? [])
    .filter((it) => !isLeftOut && !wordsOf(it).some((word) => foreign.includes(word)));
  return { sweep, where: [...where, ...own.where ?? []] };
}

/** Each variant's name. */
function namesOf(shaders: readonly ShaderVariant[]): string[] {
  const stems = distinctStems(shaders.map((shader) => passesOf(shader)[0].file));
  const names = shaders.map(({ name }, index) =>
    name ?? (stems.length === 1 ? YOURS : stems[index])
  );
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice !== undefined) {
    throw new InputError(`two shaders are called ${twice}; in a suite, give each a name`);
  }
  return names.map((name) => name.replace(/[/@]/g, "-"));
}

/** Whether a `--ref` is a shader, not a module. */
export function isShader({ file }: ShaderPass): boolean {
  return !/\.[cm]?[jt]s$/i.test(file);
}

/** Reads an experiment's shaders. */
export async function loadShaders(experiment: Experiment, files: Files): Promise<LoadedShaders> {
  const { shaders, ref, define, bind, scratch, set } = experiment;
  if (shaders.length === 0) throw new InputError("there is no shader to try");
  const load = (variant: ShaderVariant, shared: Setup): Promise<LoadedPass[]> =>
    Promise.all(
      passesOf(variant).map(async (pass, index, { length }) => ({
        ...inherit(shared, variant, pass),
        template: await loadTemplate(pass.file, files),
        label: length > 1 ? `${pass.file} (pass ${index + 1})` : pass.file,
        levels: [pass, variant, shared],
      })),
    );
  const loaded = await Promise.all(shaders.map((shader) => load(shader, experiment)));
  const variants = namesOf(shaders).map((name, index) => {
    const passes = loaded[index];
    const { sweep, where } = sweepOf(shaders[index], experiment, passes, loaded.flat());
    // A swept name that is no define or const is checked as one of `--set` is.
    const settings = Object.keys(sweep)
      .filter((name) => passes.every((pass) => sweptAs(pass, name) === "setting"));
    const swept = { set: Object.fromEntries(settings.map((it) => [it, ""])) };
    for (const { levels } of passes) levels.push(swept);
    return { name, passes, sweep, where };
  });
  // A reference is the simple shader, so the others' entry point and grid are not its own.
  const passes = ref && isShader(ref) ? await load(ref, { define, bind, scratch, set }) : undefined;
  return { variants, reference: passes && { name: "ref", passes, sweep: {}, where: [] } };
}

/** How a swept value reaches a pass. */
export function sweptAs(
  { template, define = {} }: LoadedPass,
  name: string,
): "define" | "const" | "setting" {
  if (Object.hasOwn(define, name)) return "define";
  const isInDefine = Object.values(define).flatMap(wordsOf).includes(name);
  return roleOf(template, name) ?? (isInDefine ? "define" : "setting");
}
