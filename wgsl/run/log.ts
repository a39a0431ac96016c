// The executor runs one invocation at a time, and a GPU runs a subgroup's lanes together. Lanes are
// together where they are in the same calls, and in the same iteration of every loop. So each call
// and each iteration gets one row, which the first lane to arrive makes, and the others follow.

import type { CpuProgram } from "./compile/program.ts";

/** The offset of a lane that takes no part in a request, or is out of bounds. */
export const NO_OFFSET = -1;

/** A row begins with the link to that of the next iteration, and the index of its layout. */
export const ROW_HEADER = 2;
/** A block begins with the position of the link to it, and its stretch's site. */
const BLOCK_HEADER = 2;

/** An array of this many entries grows no further. */
const MOST_ENTRIES = 2 ** 26;

/**
 * What the subgroups of a workgroup have executed. Compiled code fills it in itself, as a call would
 * take longer than the rest of a short loop.
 */
export class ExecutionLog {
  /**
   * After a link for each subgroup come the rows. A row counts the lanes that entered each of its
   * stretches, and links to the rows of its loops and calls, and to blocks. A link is 0 until used.
   */
  rows: Int32Array = new Int32Array(1024);
  /** A block has, lane by lane, the offset of each access in a stretch. */
  blocks: Int32Array = new Int32Array(1024).fill(NO_OFFSET);
  /** The running invocation's lane, and the link to the row of the function that it will enter. */
  lane = 0;
  link = 0;
  /** Whether entries did not fit, and were lost. */
  hasOverflowed = false;
  readonly #program: CpuProgram;
  /** The lanes that a block has room for. */
  readonly #width: number;
  readonly #subgroups: number;
  readonly #offsets: Int32Array;
  #rowsEnd: number;
  #blocksEnd = 0;

  constructor(program: CpuProgram, lanes: number) {
    const [x, y, z] = program.workgroupSize;
    this.#program = program;
    this.#width = Math.min(lanes, x * y * z);
    this.#rowsEnd = this.#subgroups = Math.ceil(x * y * z / lanes);
    this.#offsets = new Int32Array(lanes).fill(NO_OFFSET);
  }

  /** What is added from now on is this invocation's. */
  resume(invocation: number): void {
    this.lane = invocation % this.#width;
    this.link = invocation / this.#width | 0;
  }

  /** Makes the row that `link` leads to, and returns its position. */
  addRow(link: number, layout: number): number {
    const size = this.#program.rowLayouts[layout].length;
    if (this.#rowsEnd + size > this.rows.length) this.rows = this.#grown(this.rows, size, 0);
    const row = this.rows[link] = this.#rowsEnd;
    this.rows[row + 1] = layout;
    this.#rowsEnd += size;
    return row;
  }

  /** Makes the block that `link` leads to, and returns the position of its offsets. */
  addBlock(link: number, site: number, accesses: number): number {
    const size = BLOCK_HEADER + accesses * this.#width;
    if (this.#blocksEnd + size > this.blocks.length) {
      this.blocks = this.#grown(this.blocks, size, NO_OFFSET);
    }
    const { blocks } = this;
    const start = this.#blocksEnd;
    blocks[start] = link;
    blocks[start + 1] = site;
    this.#blocksEnd += size;
    return this.rows[link] = start + BLOCK_HEADER;
  }

  /** Tells of each request so far, with an offset for each lane, and forgets them. */
  takeRequests(hear: (site: number, offsets: Int32Array) => void): void {
    const { rows, blocks } = this;
    const [width, offsets, { sites }] = [this.#width, this.#offsets, this.#program];
    for (let at = 0; at < this.#blocksEnd && !this.hasOverflowed;) {
      rows[blocks[at]] = 0;
      const { accesses } = sites[blocks[at + 1]].stretch!;
      const count = accesses.length;
      at += BLOCK_HEADER;
      for (let i = 0; i < count; i++) {
        for (let lane = 0, from = at + i; lane < width; from += count) {
          offsets[lane++] = blocks[from];
        }
        hear(accesses[i], offsets);
      }
      at += count * width;
    }
    this.#clearBlocks();
  }

  /** Tells of each time that a subgroup executed a stretch, and with how many lanes. */
  forEachStretch(hear: (site: number, lanes: number) => void): void {
    const { rows } = this;
    for (let row = this.#subgroups; row < this.#rowsEnd && !this.hasOverflowed;) {
      const layout = this.#program.rowLayouts[rows[row + 1]];
      for (let i = ROW_HEADER; i < layout.length; i++) {
        if (layout[i] > 0 && rows[row + i] > 0) hear(layout[i], rows[row + i]);
      }
      row += layout.length;
    }
  }

  clear(): void {
    this.rows.fill(0, 0, this.#rowsEnd);
    this.#rowsEnd = this.#subgroups;
    this.#clearBlocks();
  }

  #clearBlocks(): void {
    this.blocks.fill(NO_OFFSET, 0, this.#blocksEnd);
    this.#blocksEnd = 0;
  }

  /** An array with room for `size` more entries. At the limit, the log starts again instead. */
  #grown(old: Int32Array, size: number, blank: number): Int32Array {
    if (old.length >= MOST_ENTRIES) {
      this.hasOverflowed = true;
      this.clear();
      return old;
    }
    const grown = new Int32Array(Math.min(2 * (old.length + size), MOST_ENTRIES + size));
    grown.set(old);
    return grown.fill(blank, old.length);
  }
}
