// What a request to storage costs.

import { SECTOR_BYTES, type Tally } from "./counts.ts";
import { NO_OFFSET } from "./replay.ts";

function countOnes(bits: number): number {
  bits -= bits >>> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >>> 2 & 0x33333333);
  return Math.imul(bits + (bits >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Prices the reads, or the writes, of one variable, and remembers which bytes they touched. */
export class Sectors {
  /** The bytes that have been touched, each counted once. */
  distinctBytes = 0;
  /** For each sector, a bit for each byte. */
  readonly #touched: Int32Array;
  readonly #sorted = new Int32Array(128);

  constructor(size: number) {
    this.#touched = new Int32Array(Math.ceil(size / SECTOR_BYTES));
  }

  /** Adds to `tally` the cost of each lane moving `size` bytes, from `shift` past its offset. */
  charge(tally: Tally, offsets: Int32Array, shift: number, size: number): void {
    const sorted = this.#sorted;
    let count = 0;
    for (let lane = 0; lane < offsets.length; lane++) {
      const offset = offsets[lane];
      if (offset === NO_OFFSET) continue;
      let at = count++;
      for (; at > 0 && sorted[at - 1] > offset; at--) sorted[at] = sorted[at - 1];
      sorted[at] = offset;
    }
    let bytes = 0;
    let sectors = 0;
    let lastSector = -1;
    for (let i = 0; i < count;) {
      let start = sorted[i] + shift;
      while (++i < count && sorted[i] <= sorted[i - 1] + size);
      const end = sorted[i - 1] + shift + size;
      bytes += end - start;
      while (start < end) {
        const sector = start / SECTOR_BYTES | 0;
        const stop = Math.min(end, (sector + 1) * SECTOR_BYTES);
        this.#touch(sector, -1 >>> SECTOR_BYTES - (stop - start) << start % SECTOR_BYTES);
        if (sector !== lastSector) sectors++;
        lastSector = sector;
        start = stop;
      }
    }
    tally.transactions += sectors;
    tally.ideal += Math.ceil(bytes / SECTOR_BYTES);
  }

  #touch(sector: number, bits: number): void {
    const fresh = bits & ~this.#touched[sector];
    if (fresh === 0) return;
    this.#touched[sector] |= fresh;
    this.distinctBytes += countOnes(fresh);
  }
}
