// What a request to storage costs.

import { countOnes } from "../../read/values/bits.ts";
import { SECTOR_BYTES, type Tally } from "./counts.ts";

const SECTOR_SHIFT = Math.log2(SECTOR_BYTES) | 0;

/** Where a sector's bits are kept. Without gaps, rows of 2ⁿ bytes would share one set of a CPU's cache. */
function entryOf(sector: number): number {
  return (sector << 1) + (sector >> 7 << 4);
}

/** Prices the reads, or the writes, of one variable, and remembers which bytes they touched. */
export class Sectors {
  /** The variable's, in bytes. */
  readonly size: number;
  /**
   * For each sector, a bit for each byte that has been touched, and then the same for the request
   * under way alone. A shift takes its count modulo 32, which finds a byte's bit.
   */
  readonly #bits: Int32Array;
  /** The entries of the sectors in that request. */
  readonly #entries: number[] = [];

  constructor(size: number) {
    this.size = size;
    this.#bits = new Int32Array(entryOf(Math.ceil(size / SECTOR_BYTES)));
  }

  /** Adds to `tally` the cost of each lane moving `size` bytes, from `shift` past its offset. */
  charge(tally: Tally, offsets: Int32Array, shift: number, size: number): void {
    if (this.#chargeApart(tally, offsets, shift, size)) return;
    const bits = this.#bits;
    const entries = this.#entries;
    let sectors = 0;
    for (let lane = 0; lane < offsets.length;) {
      const first = offsets[lane++];
      if (first < 0) continue;
      // Follows the lanes that cover one run of bytes between them.
      let last = first;
      for (; lane < offsets.length; lane++) {
        const offset = offsets[lane];
        if (offset === last + size) last = offset;
        else if (offset !== last) break;
      }
      const final = last + shift + size - 1;
      for (let start = first + shift; start <= final; start = (start | SECTOR_BYTES - 1) + 1) {
        const entry = entryOf(start >> SECTOR_SHIFT);
        if (bits[entry + 1] === 0) entries[sectors++] = entry;
        bits[entry + 1] |= -1 << start & ((start ^ final) < SECTOR_BYTES ? -1 >>> ~final : -1);
      }
    }
    let bytes = 0;
    for (let i = 0; i < sectors; i++) {
      const entry = entries[i];
      bytes += countOnes(bits[entry + 1]);
      bits[entry] |= bits[entry + 1];
      bits[entry + 1] = 0;
    }
    tally.transactions += sectors;
    tally.ideal += Math.ceil(bytes / SECTOR_BYTES);
  }

  /** Charges a request if each lane lies within a later sector than the last, which is quicker to price. */
  #chargeApart(tally: Tally, offsets: Int32Array, shift: number, size: number): boolean {
    const bits = this.#bits;
    const ones = -1 >>> -size | 0;
    let sectors = 0;
    for (let lane = 0, last = -1; lane < offsets.length; lane++) {
      if (offsets[lane] < 0) continue;
      const start = offsets[lane] + shift;
      const sector = start >> SECTOR_SHIFT;
      if (sector <= last || start + size - 1 >> SECTOR_SHIFT > sector) return false;
      bits[entryOf(last = sector)] |= ones << start;
      sectors++;
    }
    tally.transactions += sectors;
    tally.ideal += Math.ceil(sectors * size / SECTOR_BYTES);
    return true;
  }

  /** The bytes that have been touched, each counted once. */
  distinctBytes(): number {
    const bits = this.#bits;
    let bytes = 0;
    for (let i = 0; i < bits.length; i += 2) if (bits[i] !== 0) bytes += countOnes(bits[i]);
    return bytes;
  }
}
