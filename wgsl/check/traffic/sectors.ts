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
  readonly #sorted = new Int32Array(128);

  constructor(size: number) {
    this.size = size;
    this.#touched = new Int32Array(Math.ceil(size / SECTOR_BYTES));
  }

  /** Adds to `tally` the cost of each lane moving `size` bytes, from `shift` past its offset. */
  charge(tally: Tally, offsets: Int32Array, shift: number, size: number): void {
    const sorted = this.#sorted;
    const touched = this.#touched;
    let count = 0;
    let last = NO_OFFSET;
    for (let lane = 0; lane < offsets.length; lane++) {
      const offset = offsets[lane];
      if (offset === NO_OFFSET || offset === last) continue;
      let at = count++;
      for (; at > 0 && sorted[at - 1] > offset; at--) sorted[at] = sorted[at - 1];
      sorted[at] = last = offset;
    }
    let bytes = 0;
    let sectors = 0;
    let lastSector = -1;
    for (let i = 0; i < count;) {
      // A run of bytes that neighbouring offsets cover between them.
      const start = sorted[i] + shift;
      while (++i < count && sorted[i] <= sorted[i - 1] + size);
      const final = sorted[i - 1] + shift + size - 1;
      bytes += final + 1 - start;
      let sector = start >>> SECTOR_SHIFT;
      sectors += (final >>> SECTOR_SHIFT) - sector + (sector === lastSector ? 0 : 1);
      lastSector = final >>> SECTOR_SHIFT;
      let bits = -1 << start;
      for (; sector < lastSector; sector++, bits = -1) touched[sector] |= bits;
      touched[sector] |= bits & -1 >>> ~final;
    }
    tally.transactions += sectors;
    tally.ideal += Math.ceil(bytes / SECTOR_BYTES);
  }

  /** The bytes that have been touched, each counted once. */
  distinctBytes(): number {
    const touched = this.#touched;
    let bytes = 0;
    for (let i = 0; i < touched.length; i++) if (touched[i] !== 0) bytes += countOnes(touched[i]);
    return bytes;
  }
}
