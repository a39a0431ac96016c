import { type SharedVariable, type Site, UNKNOWN } from "./compile/program.ts";
import type { Type } from "../read/values/types.ts";
import {
  BITS,
  type Memory,
  OTHER_READER,
  READ_TIME,
  READER,
  STORED,
  TAINT,
  WRITE_TIME,
  WRITER,
} from "./memory.ts";

/** An accessor has its invocation's index in these low bits, and its site above them. */
export const INVOCATION_BITS = 10;
export const INVOCATION_MASK: number = (1 << INVOCATION_BITS) - 1;

/** The time in one address space. It moves on with each workgroup, and each barrier for it. */
export interface AccessClock {
  dispatchStart: number;
  workgroupStart: number;
  now: number;
}

/** An access that nothing orders with the one under way. */
export interface Conflict {
  view: MemoryView;
  /** Within the variable. */
  offset: number;
  site: number;
  /** The earlier access. */
  time: number;
  accessor: number;
  /** Whether both write the same bits. */
  isBenign: boolean;
}

/** What a view needs of its dispatch. */
export interface Observer {
  readonly sites: readonly Site[];
  /** The index of the invocation that is running. */
  readonly running: number;
  /** Counts the stores that changed shared memory. */
  changes: number;
  race(conflict: Conflict): void;
  unwritten(view: MemoryView, offset: number, site: number): void;
}

/**
 * A shared variable as one dispatch sees it. It finds races whatever the schedule: two accesses
 * are ordered only within an invocation, by a barrier of their workgroup, or between dispatches.
 * Atomics pass a negative site. They never race, as nothing else can reach an atomic variable.
 */
export class MemoryView {
  readonly variable: SharedVariable;
  readonly memory: Memory;
  readonly start: number;
  readonly size: number;
  /** The length of its array of no fixed length. */
  readonly length: number;
  readonly #observer: Observer;
  readonly #clock: AccessClock;
  /** The bytes themselves, where there is nothing to track. */
  readonly #direct: DataView | undefined;
  #taint = 0;

  constructor(
    variable: SharedVariable,
    memory: Memory,
    start: number,
    size: number,
    observer: Observer,
    clock: AccessClock,
  ) {
    this.variable = variable;
    this.memory = memory;
    this.start = start;
    this.size = size;
    this.length = lengthOf(variable.type, size);
    this.#observer = observer;
    this.#clock = clock;
    const { buffer, byteOffset, length } = memory.initial;
    const isDirect = !variable.isWritten && memory.isPristine && start + size <= length;
    this.#direct = isDirect ? new DataView(buffer, byteOffset + start, size) : undefined;
  }

  load(offset: number, site: number): number {
    if (this.#direct !== undefined) return this.#direct.getInt32(offset, true);
    const low = this.#read(offset, site);
    return this.memory.shift === 2 ? low : low | this.#read(offset + 2, site) << 16;
  }

  loadHalf(offset: number, site: number): number {
    return this.#direct !== undefined
      ? this.#direct.getUint16(offset, true)
      : this.#read(offset, site);
  }

  /** The taint of all that was loaded since the last call. */
  takeTaint(): number {
    const taint = this.#taint;
    this.#taint = 0;
    return taint;
  }

  store(offset: number, bits: number, taint: number, site: number): void {
    if (this.memory.shift === 2) return this.storeHalf(offset, bits, taint, site);
    this.storeHalf(offset, bits & 0xffff, taint, site);
    this.storeHalf(offset + 2, bits >>> 16, taint, site);
  }

  /** Stores one cell, which for an f16 is half a word. */
  storeHalf(offset: number, bits: number, taint: number, site: number): void {
    const { memory } = this;
    const page = memory.pageAt(this.start + offset);
    const cell = memory.cellAt(this.start + offset);
    const isSame = page[cell + BITS] === bits;
    const mayBeSame = isSame || ((taint | page[cell + TAINT]) & UNKNOWN) !== 0;
    if (site > 0) this.#write(page, cell, offset, site, mayBeSame);
    if (!isSame) this.#observer.changes++;
    if (taint !== 0) memory.isTainted = true;
    page[cell + BITS] = bits;
    page[cell + TAINT] = taint;
    page[cell + STORED] = this.#clock.now;
  }

  /** WGSL lets a write to one component of a vector touch all of them. */
  claim(start: number, size: number, isSame: boolean, site: number): void {
    const { memory } = this;
    for (let offset = start; offset < start + size; offset += 1 << memory.shift) {
      const at = this.start + offset;
      this.#write(memory.pageAt(at), memory.cellAt(at), offset, site, isSame);
    }
  }

  /** Notes that a tainted condition decided whether to write it. */
  sway(taint: number): void {
    this.memory.swayedBy |= taint;
  }

  #read(offset: number, site: number): number {
    const { memory } = this;
    const page = memory.pageAt(this.start + offset);
    const cell = memory.cellAt(this.start + offset);
    if (site > 0 && this.variable.isWritten) {
      const { running } = this.#observer;
      const time = page[cell + WRITE_TIME];
      const accessor = page[cell + WRITER];
      if (this.#isUnordered(time, accessor)) {
        this.#observer.race({ view: this, offset, site, time, accessor, isBenign: false });
      }
      this.#keepReader(page, cell, this.#clock.now, site << INVOCATION_BITS | running);
    }
    const taint = page[cell + TAINT];
    if (memory.isScratch && page[cell + STORED] === 0 && taint === 0) {
      this.#observer.unwritten(this, offset, Math.abs(site));
    }
    this.#taint |= taint;
    return page[cell + BITS];
  }

  /** Keeps a reader from an earlier workgroup if there is one, and else two of the latest. */
  #keepReader(page: Int32Array, cell: number, time: number, accessor: number): void {
    const kept = page[cell + READ_TIME];
    if (kept === time) {
      if ((page[cell + READER] ^ accessor) & INVOCATION_MASK) page[cell + OTHER_READER] = accessor;
    } else if (kept < this.#clock.dispatchStart || kept >= this.#clock.workgroupStart) {
      page[cell + READ_TIME] = time;
      page[cell + READER] = accessor;
      page[cell + OTHER_READER] = 0;
    }
  }

  #write(page: Int32Array, cell: number, offset: number, site: number, isSame: boolean): void {
    const observer = this.#observer;
    const time = page[cell + WRITE_TIME];
    const accessor = page[cell + WRITER];
    if (this.#isUnordered(time, accessor)) {
      observer.race({ view: this, offset, site, time, accessor, isBenign: isSame });
      // The displaced writer is kept as a reader, so that a later, different write meets it.
      this.#keepReader(page, cell, time, accessor);
    } else if (page[cell + READ_TIME] >= this.#clock.dispatchStart) {
      const time = page[cell + READ_TIME];
      for (let slot = READER; slot <= OTHER_READER; slot++) {
        const accessor = page[cell + slot];
        if (accessor === 0 || !this.#isUnordered(time, accessor)) continue;
        const isBenign = isSame && observer.sites[accessor >> INVOCATION_BITS].access !== "read";
        observer.race({ view: this, offset, site, time, accessor, isBenign });
      }
    }
    page[cell + WRITE_TIME] = this.#clock.now;
    page[cell + WRITER] = site << INVOCATION_BITS | observer.running;
  }

  #isUnordered(time: number, accessor: number): boolean {
    const clock = this.#clock;
    return time === clock.now
      ? (accessor & INVOCATION_MASK) !== this.#observer.running
      : time < clock.workgroupStart && time >= clock.dispatchStart;
  }
}

function lengthOf(type: Type, size: number): number {
  const { type: last, offset } = type.kind === "struct"
    ? type.members.at(-1)!
    : { type, offset: 0 };
  return last.kind === "array" ? last.count ?? Math.floor((size - offset) / last.stride) : 0;
}
