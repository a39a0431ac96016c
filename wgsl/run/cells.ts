const PAGE_SHIFT = 10;
export const PAGE_BYTES: number = 1 << PAGE_SHIFT;

/**
 * A few integers for each cell of a buffer, a cell being the one, two or four bytes that are always
 * accessed together. They lie in pages that are made when first touched, so a huge buffer is cheap.
 */
export class Cells {
  /** The bytes of the buffer in one cell. */
  readonly grain: number;
  /** The indices of the pages that exist. */
  readonly touched: number[] = [];
  readonly #shift: number;
  readonly #width: number;
  readonly #pages: (Int32Array | undefined)[];
  readonly #fill?: (page: Int32Array, start: number) => void;

  /** Each cell has `width` integers, which are 0 unless `fill` sets them in a new page. */
  constructor(
    size: number,
    grain: number,
    width: number,
    fill?: (page: Int32Array, start: number) => void,
  ) {
    this.grain = grain | 0;
    this.#shift = Math.log2(grain) | 0;
    this.#width = width;
    this.#pages = new Array(Math.ceil(size / PAGE_BYTES));
    this.#fill = fill;
  }

  /** The bytes that its pages take. */
  get footprint(): number {
    return this.touched.length * (PAGE_BYTES >> this.#shift) * this.#width * 4;
  }

  pageAt(offset: number): Int32Array {
    return this.#pages[offset >>> PAGE_SHIFT] ?? this.#makePage(offset >>> PAGE_SHIFT);
  }

  /** The page for `offset`, if it has been touched. */
  peek(offset: number): Int32Array | undefined {
    return this.#pages[offset >>> PAGE_SHIFT];
  }

  /** Where in its page the cell for `offset` starts. */
  cellAt(offset: number): number {
    return ((offset & PAGE_BYTES - 1) >> this.#shift) * this.#width;
  }

  clear(): void {
    for (const index of this.touched) this.#pages[index]!.fill(0);
  }

  /** Visits each cell of the pages that exist, in order. */
  forEach(visit: (page: Int32Array, cell: number, offset: number) => void): void {
    for (const index of this.touched.sort((a, b) => a - b)) {
      const page = this.#pages[index]!;
      let offset = index * PAGE_BYTES;
      for (let cell = 0; cell < page.length; cell += this.#width, offset += this.grain) {
        visit(page, cell, offset);
      }
    }
  }

  #makePage(index: number): Int32Array {
    const page = new Int32Array((PAGE_BYTES >> this.#shift) * this.#width);
    this.#fill?.(page, index * PAGE_BYTES);
    this.touched.push(index);
    return this.#pages[index] = page;
  }
}
