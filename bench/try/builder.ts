import type { Gpu } from "../../kernels/runtime/mod.ts";
import type { Point } from "../results/ids.ts";
import { entryOf, type Reflected } from "./binding/entry.ts";
import { assertOutputsWired, type Wire, wire } from "./binding/wiring.ts";
import { assertCompiles } from "./compile.ts";
import type { Assignments } from "./experiment.ts";
import { explaining } from "../../wgsl/read/template/expression.ts";
import { type LoadedContender, type LoadedPass, sweptAs } from "./lineup.ts";
import { assertNoPanic } from "./panics.ts";
import { withConstants } from "../../wgsl/read/template/constants.ts";
import { expand } from "../../wgsl/read/template/expand.ts";
import type { ExpandedSource } from "../../wgsl/read/template/source.ts";
import { isSwitch } from "../../wgsl/read/template/template.ts";
import type { TryTask } from "./work/task.ts";

/** A pass at one size and one point of its sweep: expanded, compiled and wired. */
export interface BuiltPass {
  pass: LoadedPass;
  entry: Reflected;
  wires: readonly Wire[];
  point: Point;
  /** `--set`, with the point's settings. */
  set: Assignments;
  /** The names in `set` that launching has asked for. */
  used: Set<string>;
}

/** Builds passes, compiling each distinct text once. */
export class Builder {
  /** All that has been built of each pass. */
  readonly builds: Map<LoadedPass, BuiltPass[]> = new Map();
  readonly #gpu: Gpu;
  readonly #entries = new Map<string, Promise<Reflected>>();

  constructor(gpu: Gpu) {
    this.#gpu = gpu;
  }

  /** Builds all of a shader's passes. */
  async build({ passes }: LoadedContender, task: TryTask, point: Point): Promise<BuiltPass[]> {
    const built: BuiltPass[] = [];
    for (const pass of passes) built.push(await this.#pass(pass, task, point, built.length === 0));
    assertOutputsWired(built.flatMap(({ wires }) => wires), task.offer);
    return built;
  }

  async #pass(pass: LoadedPass, task: TryTask, point: Point, isFirst: boolean): Promise<BuiltPass> {
    const swept = Object.groupBy(Object.entries(point), ([name]) => sweptAs(pass, name));
    const texts = (values: readonly [string, unknown][] = []): Assignments =>
      Object.fromEntries(values.map(([name, value]) => [name, String(value)]));
    // Defined as 0, a switch would still meet `#ifdef`.
    const switchedOff = (swept.define ?? [])
      .filter(([name, value]) => value === 0 && isSwitch(pass.template, name))
      .map(([name]) => [name, undefined]);
    const defines = { ...pass.define, ...texts(swept.define), ...Object.fromEntries(switchedOff) };
    const source = withConstants(
      expand(pass.template, defines, task.automatic),
      Object.fromEntries(swept.const ?? []),
    );
    const entry = { ...await this.#entry(source, pass.entry), source };
    const set = { ...pass.set, ...texts(swept.setting) };
    const wires = explaining(
      pass.label,
      () => wire(entry.resources, task.offer, { ...pass, set }, isFirst),
    );
    const built = { pass, entry, wires, point, set, used: new Set<string>() };
    this.builds.set(pass, [...this.builds.get(pass) ?? [], built]);
    return built;
  }

  #entry(source: ExpandedSource, name?: string): Promise<Reflected> {
    const key = JSON.stringify([source.name, name]) + source.code;
    if (!this.#entries.has(key)) {
      this.#entries.set(key, this.#compile(source, name));
    }
    return this.#entries.get(key)!;
  }

  async #compile(source: ExpandedSource, name?: string): Promise<Reflected> {
    await assertCompiles(this.#gpu, source);
    const entry = entryOf(source, name);
    assertNoPanic(this.#gpu, source, entry.point.name);
    return entry;
  }
}
