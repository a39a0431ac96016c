import type { ModuleVariable } from "../../../wgsl/read/reflect.ts";
import { scalarAt } from "../scalars.ts";
import type { BoundCall } from "./bound_call.ts";
import type { Resources } from "./resources.ts";

/** This many different calls of a kernel are checked, whatever they differ in. */
const FIRST_CALLS = 4;

/** The leading words of a uniform that tell calls apart. */
const UNIFORM_WORDS = 32;

/**
 * A call that sets a new extreme replaces the one that held it. A counter does so at every call, so
 * past this many copies or bytes, an extreme must double or halve.
 */
const EXACT_EXTREMES = { copies: 256, bytes: 2 ** 30 };

interface Extreme {
  value: number;
  slot: number;
}

/**
 * Chooses the calls of one kernel that are worth checking: the first few that differ, and those
 * with the least and the greatest grid, binding sizes and integer uniforms.
 */
export class CallChooser {
  readonly #first = new Map<string, number>();
  /** The greatest of each measure, then the greatest of its negation. */
  readonly #extremes: Extreme[] = [];
  readonly #types = new Map<ModuleVariable, (string | undefined)[]>();
  readonly #spent = { copies: 0, bytes: 0 };

  constructor(variables: readonly ModuleVariable[]) {
    for (const it of variables.filter(({ space }) => ["uniform", "immediate"].includes(space))) {
      const length = Math.min(it.layout.size >> 2, UNIFORM_WORDS);
      this.#types.set(it, Array.from({ length }, (_, word) => scalarAt(it.layout, 4 * word)));
    }
  }

  /** The slot to record a call in, if it is wanted. A slot is reused once its call is not. */
  choose(call: BoundCall, { mirrors }: Resources, immediates?: Uint8Array): number | undefined {
    // An indirect call's grid is not known here, so each may differ.
    const measures = "buffer" in call.grid ? [NaN, NaN, NaN] : [...call.grid];
    const others = "buffer" in call.grid ? [this.#first.size] : [];
    let bytes = 0;
    const addWords = (variable: ModuleVariable, from?: Uint8Array, offset = 0): void =>
      this.#types.get(variable)?.forEach((type, index) => {
        const at = offset + 4 * index;
        const word = from
          ? from[at] | from[at + 1] << 8 | from[at + 2] << 16 | from[at + 3] << 24
          : 0;
        if (type === "i32" || type === "u32") measures.push(type === "i32" ? word : word >>> 0);
        else others.push(word);
      });
    for (const { variable, resource } of call.variables) {
      if ("texture" in resource) measures.push(resource.texture.width, resource.texture.height);
      if (!("buffer" in resource)) continue;
      bytes += resource.size;
      measures.push(resource.size);
      addWords(variable, mirrors.get(resource.buffer), resource.offset);
    }
    for (const it of this.#types.keys()) if (it.space === "immediate") addWords(it, immediates);

    const signature = this.#first.size < FIRST_CALLS ? `${measures} ${others}` : undefined;
    const isNew = signature !== undefined && !this.#first.has(signature);
    const beaten = this.#beatenBy(measures);
    if (!isNew && beaten.length === 0) return undefined;
    for (const [index] of beaten) delete this.#extremes[index];
    const taken = new Set([...this.#first.values(), ...this.#extremes.map(({ slot }) => slot)]);
    let slot = 0;
    while (taken.has(slot)) slot++;
    if (isNew) this.#first.set(signature, slot);
    for (const [index, value] of beaten) this.#extremes[index] = { value, slot };
    this.#spent.copies++;
    this.#spent.bytes += bytes;
    return slot;
  }

  #beatenBy(measures: readonly number[]): [index: number, value: number][] {
    const isExact = this.#spent.copies < EXACT_EXTREMES.copies &&
      this.#spent.bytes < EXACT_EXTREMES.bytes;
    const beaten: [number, number][] = [];
    for (let index = 0; index < 2 * measures.length; index++) {
      const value = measures[index >> 1] * (index % 2 ? -1 : 1);
      const held = this.#extremes[index]?.value ?? -Infinity;
      const isFar = value >= (held > 0 ? 2 * held : held / 2);
      if (value > held && (isExact || isFar)) beaten.push([index, value]);
    }
    return beaten;
  }
}
