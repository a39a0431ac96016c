/** In a log: a function has returned. It is above every site. */
export const RETURNED: number = 2 ** 30;
/** In a log: the invocation has done no more. */
export const ENDED: number = RETURNED + 1;

/** A log that has room for this many entries grows no further. */
const MOST_ENTRIES = 2 ** 26;

/**
 * What the invocations of a workgroup have executed. For each stretch of code there is its site, and
 * then the offset of each access in it, which is negative out of bounds. Where an invocation was
 * suspended, a negative entry is minus the position at which it goes on.
 */
export class ExecutionLog {
  entries: Int32Array = new Int32Array(1024);
  /** Whether entries did not fit, and were lost. */
  hasOverflowed = false;
  /** Compiled code adds entries itself, as a call would take longer than the rest of a short loop. */
  length = 0;
  /** For each invocation, the position of its `ENDED`. */
  readonly #ends: Int32Array;
  #running = -1;

  /** The log of invocation `i` starts at position `i`. */
  constructor(invocations: number) {
    this.#ends = new Int32Array(invocations);
    this.clear();
  }

  add(entry: number): void {
    if (this.length === this.entries.length) this.grow(1);
    this.entries[this.length++] = entry;
  }

  /** What is added from now on is this invocation's. */
  resume(invocation: number): void {
    this.suspend();
    this.entries[this.#ends[invocation]] = -this.length;
    this.#running = invocation;
  }

  /** Makes the log ready to be read. */
  suspend(): void {
    if (this.#running < 0) return;
    this.add(ENDED);
    this.#ends[this.#running] = this.length - 1;
    this.#running = -1;
  }

  clear(): void {
    const ends = this.#ends;
    for (let i = 0; i < ends.length; i++) this.entries[ends[i] = i] = ENDED;
    this.length = ends.length;
    this.#running = -1;
  }

  /** Makes room for `count` more entries, and returns the position of the first. */
  grow(count: number): number {
    const old = this.entries;
    if (old.length < MOST_ENTRIES) {
      (this.entries = new Int32Array(2 * (old.length + count))).set(old);
    } else [this.hasOverflowed, this.length] = [true, 0];
    return this.length;
  }
}
