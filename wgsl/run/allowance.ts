/** Every dispatch gets this long, however late it starts, and so does every workgroup. */
const LEAST_MS = 20;

/** The time that one dispatch may take. Times are those of `performance.now`. */
export class Allowance {
  readonly #start = performance.now();
  readonly #total: number;
  readonly #share: number;
  readonly #most: number;

  /** `left` dispatches, this one among them, must end by `deadline`. It has `total` workgroups. */
  constructor(deadline: number, left: number, total: number) {
    this.#total = total;
    this.#share = Math.max((deadline - this.#start) / left, LEAST_MS);
    this.#most = Math.max(0.75 * (deadline - this.#start), this.#share);
  }

  /** When the next workgroup is to be cut short, or nothing if it should not begin. */
  deadlineAfter(begun: number, finished: number): number | undefined {
    const spent = performance.now() - this.#start;
    const after = (ms: number): number => this.#start + Math.max(ms, spent + LEAST_MS);
    // If the first workgroup is too slow, it leaves some time for the last.
    if (begun === 0 && this.#total > 1) return after(0.6 * this.#most);
    if (begun < 2) return after(this.#most);
    // A dispatch that can finish may borrow, since it leaves the later ones nothing unknown.
    const allowed = spent * this.#total < this.#most * finished ? this.#most : this.#share;
    return spent > allowed ? undefined : after(1.1 * allowed);
  }
}
