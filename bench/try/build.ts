// Expands, compiles and wires a user's shaders.

import type { Gpu } from "../../kernels/runtime/mod.ts";
import { explaining } from "../../wgsl/read/template/expression.ts";
import type { ExpandedSource } from "../../wgsl/read/template/source.ts";
import type { Point } from "../results/ids.ts";
import { entryOf, type Reflected } from "./binding/entry.ts";
import { assertOutputsWired, type Wire, wire } from "./binding/wiring.ts";
import { assertCompiles } from "./compile.ts";
import type { Assignments } from "./experiment.ts";
import { assertNoPanic } from "./panics.ts";
import { type LoadedPass, type LoadedVariant, passAt } from "./variants.ts";
import type { TryTask } from "./work/task.ts";

/** A pass at one size and one point of its sweep. */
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
  /** All that it has built. */
  readonly built: BuiltPass[] = [];
  readonly #entries = new Map<string, Promise<Reflected>>();

  constructor(readonly gpu: Gpu) {}

  /** Builds all of a variant's passes. */
  async build({ passes }: LoadedVariant, task: TryTask, point: Point): Promise<BuiltPass[]> {
    const built: BuiltPass[] = [];
    for (const pass of passes) {
      const { source, set } = passAt(pass, point, task.automatic);
      const key = JSON.stringify([source.name, pass.entry]) + source.code;
      if (!this.#entries.has(key)) this.#entries.set(key, this.#compile(source, pass.entry));
      const entry = { ...await this.#entries.get(key)!, source };
      const wires = explaining(
        pass.label,
        () => wire(entry.resources, task.offer, { ...pass, set }, built.length === 0),
      );
      built.push({ pass, entry, wires, point, set, used: new Set() });
    }
    assertOutputsWired(built.flatMap(({ wires }) => wires), task.offer);
    this.built.push(...built);
    return built;
  }

  async #compile(source: ExpandedSource, name?: string): Promise<Reflected> {
    await assertCompiles(this.gpu, source);
    const entry = entryOf(source, name);
    assertNoPanic(this.gpu, source, entry.point.name);
    return entry;
  }
}
