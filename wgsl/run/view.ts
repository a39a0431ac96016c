import { trailingArray } from "../read/values/types.ts";
import type { Cells } from "./cells.ts";
import { type SharedVariable, UNKNOWN } from "./compile/program.ts";
import { BITS, EARLIER_BITS, type Memory, STORED, TAINT } from "./memory.ts";

/** What a view needs of its dispatch. */
interface StoreLog {
  readonly now: number;
  /** Counts the stores that changed shared memory. */
  changes: number;
}

/** A shared variable as one dispatch sees it. Offsets count bytes from the variable's start. */
export class MemoryView {
  /** The length of its array of no fixed length. */
  readonly length: number;
  /** For a texture or a sampler, what compiled code uses in its place. */
  resource: unknown = undefined;
  readonly #log: StoreLog;
  readonly #cells: Cells;
  /** The bytes themselves, where nothing has changed or tainted them. */
  readonly #direct: DataView | undefined;
  readonly #pending = new Map<number, number>();
  #hasPending = false;
  #taint = 0;

  /** It has `size` bytes of `memory`, from `start` on. */
  constructor(
    readonly variable: SharedVariable,
    readonly memory: Memory,
    readonly start: number,
    readonly size: number,
    log: StoreLog,
  ) {
    const array = trailingArray(variable.type);
    this.length = array ? Math.floor((size - array.offset) / array.stride) : 0;
    this.#log = log;
    this.#cells = memory.cells;
    const { buffer, byteOffset, length } = memory.initial;
    const isDirect = !variable.isWritten && memory.isPristine && start + size <= length;
    this.#direct = isDirect ? new DataView(buffer, byteOffset + start, size) : undefined;
  }

  /** The bits of one, two or four bytes. Four give a signed integer. */
  load(offset: number, bytes: number): number {
    const direct = this.#direct;
    if (direct === undefined) {
      return bytes === this.#cells.grain ? this.#loadCell(offset) : this.#loadCells(offset, bytes);
    }
    if (bytes === 4) return direct.getInt32(offset, true);
    return bytes === 2 ? direct.getUint16(offset, true) : direct.getUint8(offset);
  }

  /** The taint of all that was loaded since the last call. */
  takeTaint(): number {
    const taint = this.#taint;
    this.#taint = 0;
    return taint;
  }

  /** Stores the low bytes of `bits`, which fill whole cells. */
  store(offset: number, bytes: number, bits: number, taint: number, isAtomic = false): void {
    const { grain } = this.#cells;
    if (grain === 4) return this.#storeCell(offset, bits, taint, isAtomic);
    for (let at = 0; at < bytes; at += grain) {
      this.#storeCell(offset + at, bits >> 8 * at & (1 << 8 * grain) - 1, taint, isAtomic);
    }
  }

  /** Adds a taint to the value of a cell that is about to be loaded. */
  taintNext(offset: number, taint: number): void {
    this.#pending.set(offset, taint | (this.#pending.get(offset) ?? 0));
    this.#hasPending = true;
  }

  /** Adds a taint to a cell that has just been stored. */
  taintStored(offset: number, taint: number): void {
    const at = this.start + offset;
    this.#cells.pageAt(at)[this.#cells.cellAt(at) + TAINT] |= taint;
    this.memory.isTainted = true;
  }

  /** Takes back the last store to a cell. */
  undoStore(offset: number): void {
    const page = this.#cells.pageAt(this.start + offset);
    const cell = this.#cells.cellAt(this.start + offset);
    page[cell + BITS] = page[cell + EARLIER_BITS];
  }

  /** Whether the last store to a cell is known to have changed it. */
  wasChanged(offset: number): boolean {
    const page = this.#cells.pageAt(this.start + offset);
    const cell = this.#cells.cellAt(this.start + offset);
    return page[cell + BITS] !== page[cell + EARLIER_BITS];
  }

  /** Whether it is certain that nothing has written a cell. */
  isUnwritten(offset: number): boolean {
    const page = this.#cells.pageAt(this.start + offset);
    const cell = this.#cells.cellAt(this.start + offset);
    return page[cell + STORED] === 0 && page[cell + TAINT] === 0;
  }

  #loadCells(offset: number, bytes: number): number {
    const { grain } = this.#cells;
    const within = offset & grain - 1;
    if (bytes < grain) return this.#loadCell(offset - within) >> 8 * within & (1 << 8 * bytes) - 1;
    let bits = 0;
    for (let at = 0; at < bytes; at += grain) bits |= this.#loadCell(offset + at) << 8 * at;
    return bits;
  }

  #loadCell(offset: number): number {
    const page = this.#cells.pageAt(this.start + offset);
    const cell = this.#cells.cellAt(this.start + offset);
    this.#taint |= page[cell + TAINT] | (this.#hasPending ? this.#takePending(offset) : 0);
    return page[cell + BITS];
  }

  #storeCell(offset: number, bits: number, taint: number, isAtomic: boolean): void {
    const log = this.#log;
    const page = this.#cells.pageAt(this.start + offset);
    const cell = this.#cells.cellAt(this.start + offset);
    if (taint !== 0) this.memory.isTainted = true;
    if (page[cell + BITS] !== bits) log.changes++;
    // An unknown value might have been the same.
    page[cell + EARLIER_BITS] = (taint | page[cell + TAINT]) & UNKNOWN ? bits : page[cell + BITS];
    page[cell + BITS] = bits;
    page[cell + TAINT] = taint;
    page[cell + STORED] = isAtomic ? -log.now : log.now;
  }

  #takePending(offset: number): number {
    const taint = this.#pending.get(offset) ?? 0;
    this.#pending.delete(offset);
    this.#hasPending = this.#pending.size > 0;
    return taint;
  }
}
