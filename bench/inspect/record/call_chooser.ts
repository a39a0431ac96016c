/**
 * Chooses the calls of one kernel that are worth checking: the first ones that differ, and those with
 * the least and the greatest of each trait. A call's traits are the numbers that tell it from others:
 * its grid, the sizes of its bindings, and its uniforms.
 *
 * A call is copied for the traits that it seems to have when it is encoded, and kept for those that
 * it proves to have when the copy is read.
 *
 * @module
 */

import type { ModuleVariable } from "../../../wgsl/read/reflect.ts";
import { scalarAt } from "../scalars.ts";
import type { BoundCall, UsedVariable } from "./bound_call.ts";

/** The first different calls that are checked: the fewest, and the most if they are small. */
const FIRST_CALLS = { fewest: 4, most: 32, bytes: 2 ** 26 };

/** The leading words of a uniform that are traits. */
const UNIFORM_WORDS = 32;

/**
 * A counter sets a new extreme at every call. So past this many copies or bytes, an extreme must
 * double or halve, and calls whose traits cannot be foreseen are copied ever more rarely.
 */
const BUDGET = { copies: 256, bytes: 2 ** 30 };

const WORD = new Int32Array(1);
const FLOAT = new Float32Array(WORD.buffer);

/** A bounded set of calls, each in a numbered slot. A slot is reused once its call is not wanted. */
class Selection {
  readonly #first = new Map<string, number>();
  /** The greatest of each trait, then the greatest of its negation. */
  readonly #extremes: { value: number; slot: number }[] = [];
  #firstBytes = 0;

  wants(traits: readonly number[], isExact: boolean): boolean {
    return this.#beatenBy(traits, isExact).length > 0 || this.#isAmongFirst(traits);
  }

  /** Gives the call's slot. */
  add(traits: readonly number[], bytes: number): number {
    const beaten = this.#beatenBy(traits, true);
    for (const [index] of beaten) delete this.#extremes[index];
    const taken = new Set([...this.#first.values(), ...this.#extremes.map(({ slot }) => slot)]);
    let slot = 0;
    while (taken.has(slot)) slot++;
    if (this.#isAmongFirst(traits)) {
      this.#first.set(traits.join(), slot);
      this.#firstBytes += bytes;
    }
    for (const [index, value] of beaten) this.#extremes[index] = { value, slot };
    return slot;
  }

  #isAmongFirst(traits: readonly number[]): boolean {
    const most = this.#firstBytes < FIRST_CALLS.bytes ? FIRST_CALLS.most : FIRST_CALLS.fewest;
    return this.#first.size < most && !this.#first.has(traits.join());
  }

  #beatenBy(traits: readonly number[], isExact: boolean): [index: number, value: number][] {
    const beaten: [number, number][] = [];
    for (let index = 0; index < 2 * traits.length; index++) {
      const value = traits[index >> 1] * (index % 2 ? -1 : 1);
      const held = this.#extremes[index]?.value ?? -Infinity;
      const isFar = value >= (held > 0 ? 2 * held : held / 2);
      if (value > held && (isExact || isFar)) beaten.push([index, value]);
    }
    return beaten;
  }
}

export class CallChooser {
  /** Whether a call may have other traits than it seems to, as when the GPU writes its uniform. */
  isUnforeseeable = false;
  readonly #copied = new Selection();
  readonly #kept = new Selection();
  /** The type of each leading word of each uniform. */
  readonly #types = new Map<ModuleVariable, (string | undefined)[]>();
  readonly #immediate?: ModuleVariable;
  readonly #spent = { copies: 0, bytes: 0 };
  /** Most calls are like the one before. */
  #declined?: readonly number[];

  constructor(variables: readonly ModuleVariable[]) {
    for (const it of variables.filter(({ space }) => ["uniform", "immediate"].includes(space))) {
      const length = Math.min(it.layout.size >> 2, UNIFORM_WORDS);
      this.#types.set(it, Array.from({ length }, (_, word) => scalarAt(it.layout, 4 * word)));
    }
    this.#immediate = variables.find(({ space }) => space === "immediate");
  }

  /** A call's traits. Those of a grid that is not known are NaN. */
  traitsOf(
    { grid, variables }: BoundCall,
    bytesOf: (uniform: UsedVariable) => Uint8Array | undefined,
    immediates?: Uint8Array,
  ): number[] {
    const traits = "buffer" in grid ? [NaN, NaN, NaN] : [...grid];
    const addWords = (variable: ModuleVariable, bytes?: Uint8Array): void =>
      this.#types.get(variable)!.forEach((type, index) => {
        const at = 4 * index;
        WORD[0] = bytes
          ? bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16 | bytes[at + 3] << 24
          : 0;
        if (type) traits.push(type === "f32" ? FLOAT[0] : type === "i32" ? WORD[0] : WORD[0] >>> 0);
      });
    for (const bound of variables) {
      const { variable, resource } = bound;
      if ("texture" in resource) traits.push(resource.texture.width, resource.texture.height);
      if (variable.space === "uniform") {
        const bytes = bytesOf(bound);
        this.isUnforeseeable ||= !bytes;
        addWords(variable, bytes);
      } else if ("buffer" in resource) traits.push(resource.size);
    }
    if (this.#immediate) addWords(this.#immediate, immediates);
    return traits;
  }

  /** Whether to copy the kernel's `count`th call, which seems to have these traits. */
  wants(traits: readonly number[], count: number): boolean {
    const isExact = this.#spent.copies < BUDGET.copies && this.#spent.bytes < BUDGET.bytes;
    const isBlind = this.isUnforeseeable || Number.isNaN(traits[0]);
    if (isBlind && (isExact || (count & count - 1) === 0)) return true;
    if (this.#declined?.every((it, index) => it === traits[index])) return false;
    const isWanted = this.#copied.wants(traits, isExact);
    if (!isWanted) this.#declined = traits;
    return isWanted;
  }

  /** Notes that a call is being copied. */
  copy(traits: readonly number[], bytes: number): void {
    this.#copied.add(traits, bytes);
    this.#spent.copies++;
    this.#spent.bytes += bytes;
  }

  /** The slot to keep a copy in, if its true traits are wanted. */
  slotFor(
    traits: readonly number[],
    seeming: readonly number[],
    bytes: number,
  ): number | undefined {
    this.isUnforeseeable ||= traits.join() !== seeming.join();
    return this.#kept.wants(traits, true) ? this.#kept.add(traits, bytes) : undefined;
  }
}
