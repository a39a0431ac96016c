// Expands, compiles and wires a user's shaders, at each point of their sweeps.

import { type Gpu, InputError, UnsupportedError } from "../../kernels/runtime/mod.ts";
import { withConstants } from "../../wgsl/read/template/constants.ts";
import { expand } from "../../wgsl/read/template/expand.ts";
import { evaluate, explaining } from "../../wgsl/read/template/expression.ts";
import { CompileError, type ExpandedSource } from "../../wgsl/read/template/source.ts";
import { isSwitch } from "../../wgsl/read/template/template.ts";
import { combinations } from "../harness/selection.ts";
import type { Point } from "../results/ids.ts";
import type { Reflected } from "./binding/entry.ts";
import type { Automatic, Scope } from "./binding/settings.ts";
import { assertOutputsWired, type Wire, wire } from "./binding/wiring.ts";
import { compile } from "./compile.ts";
import type { Assignments, Experiment } from "./experiment.ts";
import { type LoadedPass, type LoadedVariant, sweptAs } from "./variants.ts";
import type { TryTask } from "./work/task.ts";

const MOST_LAUNCHES = 256;
const MOST_BEFORE_WHERE = 65_536;

/** A pass at one size and one point of its sweep. */
export interface BuiltPass extends Scope {
  pass: LoadedPass;
  wires: readonly Wire[];
}

/** A user's variant at one size and one point of its sweep, ready to be bound to a case. */
export interface BuiltVariant {
  name: string;
  passes: readonly BuiltPass[];
  trial: Trial;
}

/** Why a user's shader cannot run at some size or point. */
export type Refusal = CompileError | UnsupportedError;

/** What became of a variant at one point of its sweep. */
export interface Build {
  variant: LoadedVariant;
  point: Point;
  built: BuiltVariant | Refusal;
}

/** Gives back a refusal, and throws any other error. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof CompileError || error instanceof UnsupportedError) return error;
  throw error;
}

/** The passes of those builds that compiled. */
export function passesIn(builds: readonly Build[]): BuiltPass[] {
  return builds.flatMap(({ built }) => built instanceof Error ? [] : built.passes);
}

/** A condition on the shader's own constants is left for when it has compiled. */
function mayHold(condition: string, point: Point, automatic: Automatic): boolean {
  try {
    return evaluate(condition, (name) => {
      const value = Object.hasOwn(point, name) ? point[name] : automatic.get(name);
      if (value === undefined || typeof value === "string") throw new InputError(name);
      return value;
    }).every(Boolean);
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}

/** The combinations of a sweep that `--where` does not rule out at once. */
export function pointsOf({ sweep, where }: LoadedVariant, automatic: Automatic): Point[] {
  const assertAtMost = (count: number, most: number): void => {
    if (count <= most) return;
    throw new InputError(
      `the sweep makes ${count} launches; the limit is ${most}. Use fewer values, or --where`,
    );
  };
  const count = Object.values(sweep).reduce((product, { length }) => product * length, 1);
  assertAtMost(count, where.length > 0 ? MOST_BEFORE_WHERE : MOST_LAUNCHES);
  const points = combinations(sweep)
    .filter((point) => where.every((condition) => mayHold(condition, point, automatic)));
  assertAtMost(points.length, MOST_LAUNCHES);
  return points;
}

/** A pass at one point of its sweep: its expanded text, and `--set` with the point's settings. */
export function passAt(
  pass: LoadedPass,
  point: Point,
  automatic: Automatic,
): { source: ExpandedSource; set: Assignments } {
  const defines: Record<string, string | undefined> = { ...pass.define };
  const constants: Record<string, Point[string]> = {};
  const set = { ...pass.set };
  for (const [name, value] of Object.entries(point)) {
    const role = sweptAs(pass, name);
    if (role === "const") constants[name] = value;
    else if (role === "setting") set[name] = String(value);
    // Defined as 0, a switch would still meet `#ifdef`.
    else defines[name] = value === 0 && isSwitch(pass.template, name) ? undefined : String(value);
  }
  return { source: withConstants(expand(pass.template, defines, automatic), constants), set };
}

/** An experiment on one device. It builds the variants, and compiles each distinct text once. */
export class Trial {
  /** All that it has built. */
  readonly passes: BuiltPass[] = [];
  readonly #entries = new Map<string, Promise<Reflected>>();

  constructor(readonly gpu: Gpu, readonly experiment: Experiment, readonly seed: number) {}

  /** Builds each point. One may break a `const_assert` or a limit that the compiler checks. */
  build(variant: LoadedVariant, task: TryTask): Promise<Build[]> {
    return Array.fromAsync(pointsOf(variant, task.automatic), async (point) => {
      return { variant, point, built: await this.buildAt(variant, task, point).catch(asRefusal) };
    });
  }

  /** Builds one point, or throws its refusal. */
  async buildAt(variant: LoadedVariant, task: TryTask, point: Point): Promise<BuiltVariant> {
    const { automatic, offer } = task;
    const passes: BuiltPass[] = [];
    for (const pass of variant.passes) {
      const { source, set } = passAt(pass, point, automatic);
      const key = JSON.stringify([source.name, pass.entry]) + source.code;
      if (!this.#entries.has(key)) this.#entries.set(key, compile(this.gpu, source, pass.entry));
      const entry = { ...await this.#entries.get(key)!, source };
      const wires = explaining(
        pass.label,
        () => wire(entry.resources, offer, { ...pass, set }, passes.length === 0),
      );
      passes.push({ pass, entry, wires, point, automatic, set, used: new Set() });
    }
    assertOutputsWired(passes.flatMap(({ wires }) => wires), offer);
    this.passes.push(...passes);
    return { name: variant.name, passes, trial: this };
  }
}
