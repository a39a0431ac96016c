// What the checks for races share. They find a race whatever the schedule, since two accesses are
// ordered only within an invocation, by a barrier of their workgroup, or between dispatches.

import type { Cells } from "../run/cells.ts";
import { BARRIERS, type Site } from "../run/compile/program.ts";
import { pathTo } from "../run/describe.ts";
import type { DispatchRun } from "../run/dispatch_run.ts";
import type { MemoryView } from "../run/view.ts";

/** An accessor is one integer: a site, and in these low bits an invocation's index. */
const INVOCATION_BITS = 10;
const INVOCATION_MASK = (1 << INVOCATION_BITS) - 1;

/** The integers of a shadow that keep a set of accessors: a time, and two of them. */
export const SET_WIDTH = 3;

/** The access that another is not ordered with. */
export interface RivalAccess {
  site: Site;
  invocation: number;
  workgroup: number;
  /** A barrier between the two, which can only be one for another address space. */
  barrier?: Site;
}

/** Orders the accesses at one site with the earlier ones that a shadow of their memory keeps. */
export class Ordering {
  readonly #clock: { readonly time: number };
  readonly #outlastsWorkgroup: boolean;

  constructor(
    readonly dispatch: DispatchRun,
    readonly site: Site,
    readonly view: MemoryView,
    readonly shadow: Cells,
  ) {
    this.#clock = dispatch.orderedAt[view.variable.space];
    this.#outlastsWorkgroup = view.variable.space !== "workgroup";
  }

  /** The time of the last barrier that orders it. */
  get since(): number {
    return this.#clock.time;
  }

  /** The accessor for the access that is under way. */
  get accessor(): number {
    return this.site.id << INVOCATION_BITS | this.dispatch.current.index;
  }

  /** Whether nothing orders an earlier access, if there was one, with the one under way. */
  isUnordered(time: number, accessor: number): boolean {
    if (accessor === 0) return false;
    return time >= this.since
      ? (accessor & INVOCATION_MASK) !== this.dispatch.current.index
      : this.#isOfEarlierWorkgroup(time);
  }

  /**
   * Adds an access to the set at `page[at]`. One from an earlier workgroup is unordered with all
   * that follow, so it stays. Otherwise two invocations are kept, of which one is not the next.
   */
  keep(page: Int32Array, at: number, time: number, accessor: number): void {
    const kept = page[at];
    const since = this.#clock.time;
    if (kept >= since && time >= since) {
      if ((page[at + 1] ^ accessor) & INVOCATION_MASK) page[at + 2] = accessor;
    } else if (kept === 0 || !this.#isOfEarlierWorkgroup(kept)) {
      page[at] = time;
      page[at + 1] = accessor;
      page[at + 2] = 0;
    }
  }

  /** An access in the set at `page[at]` that is unordered with the one under way. */
  rivalIn(page: Int32Array, at: number): RivalAccess | undefined {
    const time = page[at];
    if (this.isUnordered(time, page[at + 1])) return this.rivalOf(time, page[at + 1]);
    return this.isUnordered(time, page[at + 2]) ? this.rivalOf(time, page[at + 2]) : undefined;
  }

  /** An earlier access, in full. */
  rivalOf(time: number, accessor: number): RivalAccess {
    const { dispatch } = this;
    return {
      site: dispatch.program.sites[accessor >> INVOCATION_BITS],
      invocation: accessor & INVOCATION_MASK,
      workgroup: dispatch.workgroupAt(time).index,
      barrier: time < dispatch.now ? dispatch.lastBarrier : undefined,
    };
  }

  /** The access under way, as the rival of an earlier one. */
  asRivalOf({ barrier }: RivalAccess): RivalAccess {
    const { current, workgroup } = this.dispatch;
    return { site: this.site, invocation: current.index, workgroup: workgroup.index, barrier };
  }

  /** A race in words, from the side of the access under way, or else of `own`. */
  describe(offset: number, rival: RivalAccess, object = "it", own = this.asRivalOf(rival)): string {
    const [{ dispatch }, { name, type, space }] = [this, this.view.variable];
    const does = ({ access, text }: Site, what: string): string => {
      if (access === "read" || access === "write") return `${access}s ${what}`;
      return `${access === "atomic load" ? "reads" : "changes"} ${what} with ${text}`;
    };
    const [needed, { barrier }] = [BARRIERS[space], rival];
    const cause = rival.workgroup !== own.workgroup
      ? "nothing can order two workgroups of one dispatch"
      : barrier
      ? `the ${barrier.text} at line ${barrier.line} is between them, but it is for another ` +
        `address space, and ${name} needs a ${needed}`
      : `no ${needed} is between them`;
    const isPart = own.site.vector || rival.site.vector;
    return `${dispatch.nameOf(own.invocation, own.workgroup)} ` +
      `${does(own.site, name + pathTo(type, offset))}, and ` +
      `${dispatch.nameOf(rival.invocation, rival.workgroup)} ${does(rival.site, object)} at line ` +
      `${rival.site.line}; ${cause}` +
      (isPart ? " (a write to one component may touch the whole vector)" : "");
  }

  /** The same, from the side of an `earlier` access. */
  describeEarlier(offset: number, earlier: RivalAccess): string {
    return this.describe(offset, this.asRivalOf(earlier), "it", earlier);
  }

  #isOfEarlierWorkgroup(time: number): boolean {
    return this.#outlastsWorkgroup && time < this.dispatch.workgroup.time;
  }
}
