// What a request to workgroup memory costs.

import type { AccessKind, Site } from "../../run/compile/program.ts";
import { type Tally, WORD_BYTES } from "./counts.ts";
import { NO_OFFSET } from "./replay.ts";

/** The lanes that are served together when each moves `size` bytes: as many as fill the banks. */
function lanesPerPass(banks: number, size: number): number {
  return Math.max(banks / 2 ** Math.ceil(Math.log2(Math.max(size / WORD_BYTES, 1))), 1);
}

/** Whether every active lane has the same offset as the lane `distance` from it, if that is active. */
function arePaired(offsets: Int32Array, distance: number): boolean {
  for (let lane = 0; lane < offsets.length; lane++) {
    const [own, other] = [offsets[lane], offsets[lane ^ distance]];
    if (own !== other && own !== NO_OFFSET && other !== NO_OFFSET) return false;
  }
  return true;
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
    const [words, seen] = [this.#words, this.#seen];
    // The lanes of a read-modify-write take turns even at one word.
    const shares = this.#access !== "update";
    // Wide loads serve twice the lanes at a time where neighbours read the same element in pairs.
    const isPaired = size > WORD_BYTES && this.#access === "read" &&
      (arePaired(offsets, 1) || arePaired(offsets, 2));
    const together = lanesPerPass(words.length, size) * (isPaired ? 2 : 1);
    for (let first = 0; first < offsets.length; first += together) {
      const turn = ++this.#turn;
      let passes = 0;
      for (let bank = 0; bank < words.length; bank++) words[bank] = 0;
      for (let lane = first; lane < first + together && lane < offsets.length; lane++) {
        if (offsets[lane] === NO_OFFSET) continue;
        const start = offsets[lane] + shift;
        for (let word = start / WORD_BYTES | 0; word * WORD_BYTES < start + size; word++) {
          if (shares && seen[word] === turn) continue;
          seen[word] = turn;
          passes = Math.max(passes, ++words[word & words.length - 1]);
        }
      }
      tally.transactions += passes;
      tally.ideal += Math.min(passes, 1);
    }
  }
}
