// What a request to workgroup memory costs. The rules for wide accesses are those that an H100 shows.

import type { AccessKind, Site } from "../../run/compile/program.ts";
import { NO_OFFSET } from "../../run/log.ts";
import { type Tally, WORD_BYTES } from "./counts.ts";

/** Whether each active lane from `first` to `end` has the offset of the one `distance` from it. */
function arePaired(offsets: Int32Array, first: number, end: number, distance: number): boolean {
  for (let lane = first; lane < end; lane++) {
    const [own, other] = [offsets[lane], offsets[lane ^ distance]];
    if (own !== other && own !== NO_OFFSET && other !== NO_OFFSET) return false;
  }
  return true;
}

/** Whether half the lanes or fewer are active, and all have one offset. */
function isSparseBroadcast(offsets: Int32Array): boolean {
  let [active, shared] = [0, NO_OFFSET];
  for (const offset of offsets) {
    if (offset === NO_OFFSET) continue;
    if (active++ > 0 && offset !== shared) return false;
    shared = offset;
  }
  return active > 0 && 2 * active <= offsets.length;
}

/** Prices one kind of access to one variable. */
export class Banks {
  readonly #access?: AccessKind;
  /** For each bank, the words that the lanes being served need from it. */
  readonly #words: Int32Array;
  /** For each word, the last turn in which a lane needed it. */
  readonly #seen: Float64Array;
  #turn = 0;

  /** `size` is the variable's, in bytes. */
  constructor(banks: number, size: number, { access }: Site) {
    this.#access = access;
    this.#words = new Int32Array(banks);
    this.#seen = new Float64Array(Math.ceil(size / WORD_BYTES));
  }

  /** Adds to `tally` the cost of each lane moving `size` bytes, from `shift` past its offset. */
  charge(tally: Tally, offsets: Int32Array, shift: number, size: number): void {
    const isWideLoad = size > WORD_BYTES && this.#access === "read";
    // As many lanes are served together as fill the banks.
    const together = isWideLoad && isSparseBroadcast(offsets)
      ? offsets.length
      : this.#words.length / (size <= WORD_BYTES ? 1 : size <= 2 * WORD_BYTES ? 2 : 4);
    for (let first = 0; first < offsets.length; first += together) {
      // Two groups that read in pairs share a pass, if they have no conflict.
      const end = first + 2 * together;
      const shares = isWideLoad && first % (2 * together) === 0 && end <= offsets.length &&
        (arePaired(offsets, first, end, 1) || arePaired(offsets, first, end, 2)) &&
        this.#passes(offsets, first, end, shift, size) === 1;
      const passes = shares ? 1 : this.#passes(offsets, first, first + together, shift, size);
      if (shares) first += together;
      tally.transactions += passes;
      tally.ideal += Math.min(passes, 1);
    }
  }

  /** The most words that the lanes from `first` to `end` need from one bank. */
  #passes(offsets: Int32Array, first: number, end: number, shift: number, size: number): number {
    const [words, seen, turn] = [this.#words, this.#seen, ++this.#turn];
    // The lanes of a read-modify-write take turns even at one word.
    const canShareWord = this.#access !== "update";
    let passes = 0;
    for (let bank = 0; bank < words.length; bank++) words[bank] = 0;
    for (let lane = first; lane < end && lane < offsets.length; lane++) {
      if (offsets[lane] === NO_OFFSET) continue;
      const start = offsets[lane] + shift;
      for (let word = start / WORD_BYTES | 0; word * WORD_BYTES < start + size; word++) {
        if (canShareWord && seen[word] === turn) continue;
        seen[word] = turn;
        passes = Math.max(passes, ++words[word & words.length - 1]);
      }
    }
    return passes;
  }
}
