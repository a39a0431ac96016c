import { Cells, PAGE_BYTES } from "./cells.ts";
import { LOOSE, UNKNOWN } from "./compile/program.ts";

/** A range of bytes. `end` is excluded. */
export type ByteRange = [start: number, end: number];

// The integers of a cell.
export const BITS = 0;
export const TAINT = 1;
/** The time of the last store, negated if that was atomic. 0 is never. */
export const STORED = 2;
/** What the bits were before that store. */
export const EARLIER_BITS = 3;
const WIDTH = 4;

/** A buffer that is given by its size. */
export interface SizedBuffer {
  size: number;
  /** Past their end, it holds zeros. */
  bytes?: ArrayBufferView;
  /** Scratch starts unwritten, and what is left in it is no output. */
  isScratch?: boolean;
  /** Whether its data may end within the last vector that is written, as in a pool of buffers. */
  mayBePadded?: boolean;
}

/** What is known of a buffer before its memory is made. */
export interface BufferPlan extends SizedBuffer {
  /** The fewest bytes that any shader accesses alone. */
  grain: number;
  /** The most bytes of padding that a write to it may end with. */
  padding?: number;
}

/** The contents of a buffer or a workgroup variable, with their taints. */
export class Memory {
  readonly initial: Uint8Array;
  readonly cells: Cells;
  /** Whether any cell may have a taint. */
  isTainted = false;
  /** The taints of conditions that decided whether it was written. */
  controlTaint = 0;
  /** The taints that it held where a skipped workgroup might have written since. */
  lostTaint = 0;
  readonly #doubted: ByteRange[] = [];
  readonly #original?: Memory;

  constructor(readonly plan: BufferPlan, original?: Memory) {
    const { size, grain, bytes = new Uint8Array() } = plan;
    this.initial = new Uint8Array(bytes.buffer, bytes.byteOffset, Math.min(bytes.byteLength, size));
    this.#original = original;
    this.cells = new Cells(size, grain, WIDTH, (page, start) => this.#fill(page, start));
  }

  /** Whether `initial` still says all that there is to know of it. */
  get isPristine(): boolean {
    return this.cells.touched.length === 0 && !this.isTainted && !this.plan.isScratch &&
      this.#original?.isPristine !== false;
  }

  /** A copy that can be changed, for as long as this one is not. */
  fork(): Memory {
    const copy = new Memory(this.plan, this);
    copy.isTainted = this.isTainted;
    copy.#doubted.push(...this.#doubted);
    return copy;
  }

  /**
   * Marks what the skipped workgroups of a dispatch might have written as unknown. What a finished
   * workgroup wrote is safe, since another write to it would be a race, unless it is an atomic.
   */
  doubt([start, end]: ByteRange, since: number, isFinished: (time: number) => boolean): void {
    this.isTainted = true;
    this.#doubted.push([start, end]);
    this.cells.forEach((page, cell, offset) => {
      if (offset < start || offset >= end) return;
      const stored = page[cell + STORED];
      if (Math.abs(stored) < since || !isFinished(Math.abs(stored))) {
        this.lostTaint |= page[cell + TAINT];
        page[cell + TAINT] = UNKNOWN;
      } else if (stored < 0) page[cell + TAINT] |= UNKNOWN;
    });
  }

  /** The union of the taints of its bytes before `end`. */
  taints(end = Infinity): number {
    let taints = this.controlTaint;
    if (!this.isTainted) return taints;
    this.cells.forEach((page, cell, offset) => taints |= offset < end ? page[cell + TAINT] : 0);
    return taints;
  }

  /** The taint of one byte, and of the conditions that decided where anything was written. */
  taintAt(offset: number): number {
    return this.controlTaint | (this.cells.peek(offset)?.[this.cells.cellAt(offset) + TAINT] ?? 0);
  }

  /** The ranges that have been written; with `isSound`, only those that owe nothing to a doubt. */
  written(isSound: boolean): ByteRange[] {
    const ranges: ByteRange[] = [];
    this.cells.forEach((page, cell, offset) => {
      if (page[cell + STORED] === 0 || isSound && page[cell + TAINT] & ~LOOSE) return;
      const [last, end] = [ranges.at(-1), offset + this.cells.grain];
      if (last?.[1] === offset) last[1] = end;
      else ranges.push([offset, end]);
    });
    return ranges;
  }

  /** A copy of its contents. */
  read(start = 0, size: number = this.plan.size - start): Uint8Array<ArrayBuffer> {
    const [end, { cells }] = [start + size, this];
    if (!(start >= 0 && size >= 0 && end <= this.plan.size)) {
      throw new RangeError(`bytes ${start} to ${end} are not within ${this.plan.size}`);
    }
    const bytes = new Uint8Array(size);
    bytes.set(this.initial.subarray(start, end));
    for (let from = start - start % PAGE_BYTES; from < end; from += PAGE_BYTES) {
      const page = cells.peek(from);
      for (let at = Math.max(from, start); page && at < Math.min(from + PAGE_BYTES, end); at++) {
        bytes[at - start] = page[cells.cellAt(at) + BITS] >> 8 * (at & cells.grain - 1);
      }
    }
    return bytes;
  }

  #fill(page: Int32Array, from: number): void {
    const original = this.#original?.cells.peek(from);
    if (original) return page.set(original);
    const { initial, cells } = this;
    const [to, mask] = [from + PAGE_BYTES, cells.grain - 1];
    for (let at = from, end = Math.min(to, initial.length); at < end; at++) {
      page[cells.cellAt(at) + BITS] |= initial[at] << 8 * (at & mask);
    }
    for (const [start, end] of this.#doubted) {
      for (let at = Math.max(from, start); at < Math.min(to, end); at += cells.grain) {
        page[cells.cellAt(at) + TAINT] = UNKNOWN;
      }
    }
  }
}
