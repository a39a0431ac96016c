// What a request to storage costs.

import { SECTOR_BYTES, type Tally } from "./counts.ts";

const SECTOR_SHIFT = Math.log2(SECTOR_BYTES) | 0;

/** The first and the last offset of each run of bytes in a request, in order. No GPU has more lanes. */
const [FIRSTS, LASTS] = [new Int32Array(128), new Int32Array(128)];

/** Finds the lanes that cover one run of bytes between them, and returns how many runs there are. */
function findRuns(offsets: Int32Array, size: number): number {
  let count = 0;
  for (let lane = 0; lane < offsets.length;) {
    let first = offsets[lane++];
    if (first < 0) continue;
    let last = first;
    for (; lane < offsets.length; lane++) {
      const offset = offsets[lane];
      if (offset === last) continue;
      if (offset > last + size) break;
      if (offset > last) last = offset;
      else if (offset < 0) continue;
      else if (offset < first - size) break;
      else if (offset < first) first = offset;
    }
    let at = count++;
    for (; at > 0 && FIRSTS[at - 1] > first; at--) {
      FIRSTS[at] = FIRSTS[at - 1];
      LASTS[at] = LASTS[at - 1];
    }
    FIRSTS[at] = first;
    LASTS[at] = last;
  }
  return count;
}

/** Where a sector's bits are kept. Without gaps, rows of 2ⁿ bytes would all share one set of a CPU's cache. */
function entryOf(sector: number): number {
  return sector + (sector >> 8 << 4);
}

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

  constructor(size: number) {
    this.size = size;
    this.#touched = new Int32Array(entryOf(Math.ceil(size / SECTOR_BYTES)));
  }

  /** Adds to `tally` the cost of each lane moving `size` bytes, from `shift` past its offset. */
  charge(tally: Tally, offsets: Int32Array, shift: number, size: number): void {
    if (this.#chargeApart(tally, offsets, shift, size)) return;
    const touched = this.#touched;
    let bytes = 0;
    let sectors = 0;
    let lastSector = -1;
    let final = -1;
    for (let run = 0, count = findRuns(offsets, size); run < count; run++) {
      const start = Math.max(FIRSTS[run] + shift, final + 1);
      if (LASTS[run] + shift + size <= start) continue;
      final = LASTS[run] + shift + size - 1;
      let sector = start >> SECTOR_SHIFT;
      bytes += final + 1 - start;
      sectors += (final >> SECTOR_SHIFT) - sector + (sector === lastSector ? 0 : 1);
      lastSector = final >> SECTOR_SHIFT;
      let bits = -1 << start;
      for (; sector < lastSector; sector++, bits = -1) touched[entryOf(sector)] |= bits;
      touched[entryOf(sector)] |= bits & -1 >>> ~final;
    }
    tally.transactions += sectors;
    tally.ideal += Math.ceil(bytes / SECTOR_BYTES);
  }

  /** Charges a request if each lane lies within a later sector than the last, which is quicker to price. */
  #chargeApart(tally: Tally, offsets: Int32Array, shift: number, size: number): boolean {
    const touched = this.#touched;
    const bits = -1 >>> -size | 0;
    let sectors = 0;
    for (let lane = 0, last = -1; lane < offsets.length; lane++) {
      if (offsets[lane] < 0) continue;
      const start = offsets[lane] + shift;
      const sector = start >> SECTOR_SHIFT;
      if (sector <= last || start + size - 1 >> SECTOR_SHIFT > sector) return false;
      touched[entryOf(last = sector)] |= bits << start;
      sectors++;
    }
    tally.transactions += sectors;
    tally.ideal += Math.ceil(sectors * size / SECTOR_BYTES);
    return true;
  }

  /** The bytes that have been touched, each counted once. */
  distinctBytes(): number {
    const touched = this.#touched;
    let bytes = 0;
    for (let i = 0; i < touched.length; i++) if (touched[i] !== 0) bytes += countOnes(touched[i]);
    return bytes;
  }
}
