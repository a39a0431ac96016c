// What a request to storage costs.

import { SECTOR_BYTES, type Tally } from "./counts.ts";
import { NO_OFFSET } from "./replay.ts";

const SECTOR_SHIFT = Math.log2(SECTOR_BYTES) | 0;

function countOnes(bits: number): number {
  bits -= bits >>> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >>> 2 & 0x33333333);
  return Math.imul(bits + (bits >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Prices the reads, or the writes, of one variable, and remembers which bytes they touched. */
export class Sectors {
  /** The variable's, in bytes. */
  readonly size: number;
  /** For each sector, a bit for each byte. A shift takes its count modulo 32, which finds that bit. */
  readonly #touched: Int32Array;
  #sorted = new Int32Array();

  constructor(size: number) {
    this.size = size;
    this.#touched = new Int32Array(Math.ceil(size / SECTOR_BYTES));
  }

  /** Adds to `tally` the cost of each lane moving `size` bytes, from `shift` past its offset. */
  charge(tally: Tally, offsets: Int32Array, shift: number, size: number): void {
    const touched = this.#touched;
    let bytes = 0;
    let sectors = 0;
    let lastSector = -1;
    for (let lane = 0; lane < offsets.length;) {
      const first = offsets[lane++];
      if (first === NO_OFFSET) continue;
      // Follows the lanes that cover one run of bytes between them.
      let last = first;
      for (; lane < offsets.length; lane++) {
        const offset = offsets[lane];
        if (offset > last + size) break;
        if (offset >= last) last = offset;
        else if (offset !== NO_OFFSET) {
          return this.charge(tally, this.#inOrder(offsets), shift, size);
        }
      }
      const start = first + shift;
      const final = last + shift + size - 1;
      let sector = start >>> SECTOR_SHIFT;
      bytes += final + 1 - start;
      sectors += (final >>> SECTOR_SHIFT) - sector + (sector === lastSector ? 0 : 1);
      lastSector = final >>> SECTOR_SHIFT;
      let bits = -1 << start;
      for (; sector < lastSector; sector++, bits = -1) touched[sector] |= bits;
      touched[sector] |= bits & -1 >>> ~final;
    }
    tally.transactions += sectors;
    tally.ideal += Math.ceil(bytes / SECTOR_BYTES);
  }

  #inOrder(offsets: Int32Array): Int32Array {
    if (this.#sorted.length !== offsets.length) this.#sorted = offsets.slice();
    else this.#sorted.set(offsets);
    return this.#sorted.sort();
  }

  /** The bytes that have been touched, each counted once. */
  distinctBytes(): number {
    const touched = this.#touched;
    let bytes = 0;
    for (let i = 0; i < touched.length; i++) if (touched[i] !== 0) bytes += countOnes(touched[i]);
    return bytes;
  }
}
