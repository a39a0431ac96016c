/** Every dispatch gets this many steps, however late it starts, and so does every workgroup. */
const LEAST_STEPS = 2 ** 21;

/** The steps that one dispatch may take. */
export class Allowance {
  readonly #total: number;
  readonly #share: number;
  readonly #most: number;

  /**
   * `left` dispatches, this one among them, have `budget` steps between them, and `sample` of those
   * if they cannot run whole. This one has `total` workgroups.
   */
  constructor(budget: number, sample: number, left: number, total: number) {
    this.#total = total;
    this.#share = Math.max(Math.min(sample, budget) / left, LEAST_STEPS);
    this.#most = Math.max((left === 1 ? 1 : 0.75) * budget, this.#share);
  }

  /** The count of steps at which the next workgroup is cut short; none if it should not begin. */
  cutoffAfter(spent: number, begun: number, finished: number): number | undefined {
    const after = (steps: number): number => Math.max(steps, spent + LEAST_STEPS);
    // If the first workgroup is too long, it leaves some steps for the last.
    if (begun === 0 && this.#total > 1) return after(0.6 * this.#most);
    if (begun < 2) return after(this.#most);
    // A dispatch that can finish may borrow, since it leaves the later ones nothing unknown.
    const allowed = spent * this.#total < this.#most * finished ? this.#most : this.#share;
    return spent > allowed ? undefined : after(Math.min(2 * allowed, 1.1 * this.#most));
  }
}
