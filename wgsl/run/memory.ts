import { UNKNOWN } from "./compile/program.ts";

/** A range of bytes. `end` is excluded. */
export type ByteRange = [start: number, end: number];

// A cell is eight integers that shadow two or four bytes. Times count barriers and workgroups, and
// an accessor is a site and an invocation.
export const BITS = 0;
export const TAINT = 1;
/** When it was last stored to, atomically or not. 0 is never. */
export const STORED = 2;
export const WRITE_TIME = 3;
export const WRITER = 4;
export const READ_TIME = 5;
export const READER = 6;
/** Another invocation that read it at the same time, or 0. */
export const OTHER_READER = 7;
const CELL = 8;

const PAGE_SHIFT = 10;
const PAGE_BYTES = 1 << PAGE_SHIFT;

/** A buffer or a workgroup variable. Its pages are made when first touched. */
export class Memory {
  readonly size: number;
  readonly initial: Uint8Array;
  /** Whether reading it before writing it is a mistake. */
  readonly isScratch: boolean;
  /** A cell is 1 << `shift` bytes: two where f16s may be written one at a time, or else four. */
  readonly shift: 1 | 2;
  /** Whether any cell may have a taint. */
  isTainted = false;
  /** The taints of conditions that decided whether it was written. */
  swayedBy = 0;
  /** The bytes that its pages take. */
  footprint = 0;
  readonly #pages: (Int32Array | undefined)[];
  readonly #touched: number[] = [];
  readonly #doubted: ByteRange[] = [];

  constructor(
    size: number,
    shift: 1 | 2,
    initial: Uint8Array = new Uint8Array(),
    isScratch = false,
  ) {
    this.size = size;
    this.shift = shift;
    this.initial = initial.subarray(0, size);
    this.isScratch = isScratch;
    this.#pages = new Array(Math.ceil(size / PAGE_BYTES));
  }

  /** Whether `initial` still says all that there is to know of it. */
  get isPristine(): boolean {
    return this.#touched.length === 0 && !this.isTainted && !this.isScratch;
  }

  pageAt(offset: number): Int32Array {
    return this.#pages[offset >>> PAGE_SHIFT] ?? this.#makePage(offset >>> PAGE_SHIFT);
  }

  /** Where in its page the cell for `offset` starts. */
  cellAt(offset: number): number {
    return ((offset & PAGE_BYTES - 1) >> this.shift) * CELL;
  }

  /** Makes it all zeros that nobody has touched, as a new workgroup finds it. */
  clear(): void {
    for (const index of this.#touched) this.#pages[index]!.fill(0);
  }

  /**
   * Marks what the skipped workgroups of a dispatch might have written as unknown. What a finished
   * workgroup wrote is safe, since another write to it would be a race, unless it is an atomic.
   */
  doubt([start, end]: ByteRange, since: number, isFinished: (time: number) => boolean): void {
    this.isTainted = true;
    this.#doubted.push([start, end]);
    this.#eachCell((page, cell, offset) => {
      if (offset < start || offset >= end) return;
      const stored = page[cell + STORED];
      if (stored < since || !isFinished(stored)) page[cell + TAINT] = UNKNOWN;
      else if (page[cell + WRITE_TIME] < since) page[cell + TAINT] |= UNKNOWN;
    });
  }

  /** The union of all its taints. */
  taints(): number {
    let taints = this.swayedBy;
    if (this.isTainted) this.#eachCell((page, cell) => taints |= page[cell + TAINT]);
    return taints;
  }

  /** The ranges that have been written; with `isClean`, only those that have no taint. */
  written(isClean: boolean): ByteRange[] {
    const ranges: ByteRange[] = [];
    this.#eachCell((page, cell, offset) => {
      if (page[cell + STORED] === 0 || isClean && page[cell + TAINT] !== 0) return;
      const [last, end] = [ranges.at(-1), offset + (1 << this.shift)];
      if (last?.[1] === offset) last[1] = end;
      else ranges.push([offset, end]);
    });
    return ranges;
  }

  /** A copy of its contents. */
  read(start = 0, size: number = this.size - start): Uint8Array {
    const end = start + size;
    if (!(start >= 0 && size >= 0 && end <= this.size)) {
      throw new RangeError(`bytes ${start} to ${end} are not within ${this.size}`);
    }
    const bytes = new Uint8Array(size);
    bytes.set(this.initial.subarray(start, end));
    for (let from = start - start % PAGE_BYTES; from < end; from += PAGE_BYTES) {
      const page = this.#pages[from / PAGE_BYTES];
      for (let at = Math.max(from, start); page && at < Math.min(from + PAGE_BYTES, end); at++) {
        bytes[at - start] = page[this.cellAt(at) + BITS] >> 8 * (at & (1 << this.shift) - 1);
      }
    }
    return bytes;
  }

  #makePage(index: number): Int32Array {
    const { initial, shift } = this;
    const page = new Int32Array((PAGE_BYTES >> shift) * CELL);
    const [from, to] = [index * PAGE_BYTES, (index + 1) * PAGE_BYTES];
    for (let at = from; at < Math.min(to, initial.length); at++) {
      page[this.cellAt(at) + BITS] |= initial[at] << 8 * (at & (1 << shift) - 1);
    }
    for (const [start, end] of this.#doubted) {
      for (let at = Math.max(from, start); at < Math.min(to, end); at += 1 << shift) {
        page[this.cellAt(at) + TAINT] = UNKNOWN;
      }
    }
    this.footprint += page.byteLength;
    this.#touched.push(index);
    return this.#pages[index] = page;
  }

  #eachCell(visit: (page: Int32Array, cell: number, offset: number) => void): void {
    for (const index of this.#touched.sort((a, b) => a - b)) {
      const page = this.#pages[index]!;
      for (let cell = 0; cell < page.length; cell += CELL) {
        visit(page, cell, index * PAGE_BYTES + (cell / CELL << this.shift));
      }
    }
  }
}
