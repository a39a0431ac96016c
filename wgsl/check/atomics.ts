import type { Cells } from "../run/cells.ts";
import { ATOMIC_ORDER, type Site } from "../run/compile/program.ts";
import type { Memory } from "../run/memory.ts";
import type { MemoryView } from "../run/view.ts";
import type { AccessListener, BegunWorkgroup, RunningDispatch } from "../run/watcher.ts";
import { Ordering, type RivalAccess, SET_WIDTH } from "./accessors.ts";
import type { Check, Reporter } from "./check.ts";
import type { Suspect } from "./suspects.ts";

// A cell's shadow is three sets of accessors.
const [UPDATES, STORES, LOADS] = [0, SET_WIDTH, 2 * SET_WIDTH];

/** Hears of an access to the cell at `page[cell]`. */
type CellListener = (
  page: Int32Array,
  cell: number,
  offset: number,
  taint: number,
  control: number,
) => void;

const placeKey = ({ line, column, variable }: Site): string => `${line}:${column} ${variable}`;

class AtomicWatcher {
  readonly #dispatch: RunningDispatch;
  readonly #reporter: Reporter;
  readonly #shadows = new Map<Memory, Cells>();
  readonly #suspects = new Map<Site, Suspect>();
  /** The loads that have given a suspect value. */
  readonly #racyLoads = new Set<Site>();
  /** The loads that an update came after, too late to taint them, each with that race in words. */
  readonly #overtaken: Map<string, string>;
  /** For each invocation, the place that it last exchanged, as in taking a lock. */
  readonly #held: (string | undefined)[] = [];
  /** The last workgroup that polled a flag. What it does afterwards is ordered by that. */
  #poller?: BegunWorkgroup;

  constructor(dispatch: RunningDispatch, reporter: Reporter) {
    this.#dispatch = dispatch;
    this.#reporter = reporter;
    this.#overtaken = reporter.remember(() => new Map());
  }

  access(site: Site, view: MemoryView): AccessListener | undefined {
    if (site.access === "read" || site.access === "write") return undefined;
    if (site.polls) return () => this.#poller = this.#dispatch.workgroup;
    const { sites } = this.#dispatch.program;
    const kinds = new Set(
      sites.filter((it) => it.variable === site.variable).map((it) => it.access),
    );
    // Updates never race with each other. They may still show that a load of another variable is right.
    const isSwap = site.text.includes("Exchange");
    if (!kinds.has("atomic load") && !kinds.has("atomic store") && !isSwap) return undefined;

    const shadow = this.#shadows.get(view.memory) ?? this.#dispatch.shadowOf(view, 3 * SET_WIDTH);
    this.#shadows.set(view.memory, shadow);
    const ordering = new Ordering(this.#dispatch, view);
    const listener = site.access === "update"
      ? this.#onUpdate(site, view, ordering, isSwap)
      : site.access === "atomic load"
      ? this.#onLoad(site, view, ordering)
      : this.#onStore(site, view, ordering);
    return (offset, _size, taint, control) => {
      if (this.#poller === this.#dispatch.workgroup) return;
      const at = view.start + offset;
      listener(shadow.pageAt(at), shadow.cellAt(at), offset, taint, control);
    };
  }

  #onLoad(site: Site, view: MemoryView, ordering: Ordering): CellListener {
    const overtaken = this.#reporter.isFollowing ? this.#overtaken.get(placeKey(site)) : undefined;
    return (page, cell, offset, _taint, control) => {
      // It is made because of what another atomic gave, as by the last workgroup to finish.
      if (control & ATOMIC_ORDER) return view.taintNext(offset, ATOMIC_ORDER);
      ordering.keep(page, cell + LOADS, this.#dispatch.now, ordering.accessorAt(site));
      const update = ordering.rivalIn(page, cell + UPDATES);
      if (ordering.rivalIn(page, cell + STORES) !== 0) view.taintNext(offset, ATOMIC_ORDER);
      if (update === 0 && !overtaken) return;
      this.#racyLoads.add(site);
      const describe = (): string =>
        update === 0
          ? overtaken!
          : ordering.describe(site, offset, ordering.rivalOf(page[cell + UPDATES], update));
      view.taintNext(offset, this.#suspectAt(site).taint(describe));
    };
  }

  #onStore(site: Site, view: MemoryView, ordering: Ordering): CellListener {
    const dispatch = this.#dispatch;
    return (page, cell, offset, _taint, control) => {
      if (control & ATOMIC_ORDER) return;
      if (this.#held[dispatch.current.index] === this.#lockKey(site, offset)) return;
      if (ordering.rivalIn(page, cell + STORES) !== 0) view.taintNext(offset, ATOMIC_ORDER);
      ordering.keep(page, cell + STORES, dispatch.now, ordering.accessorAt(site));
      const update = ordering.rivalIn(page, cell + UPDATES);
      if (update === 0) return;
      const describe = (): string =>
        ordering.describe(site, offset, ordering.rivalOf(page[cell + UPDATES], update));
      view.taintNext(offset, this.#suspectAt(site).taint(describe));
    };
  }

  #onUpdate(site: Site, view: MemoryView, ordering: Ordering, isSwap: boolean): CellListener {
    const dispatch = this.#dispatch;
    const describe = (offset: number, earlier: RivalAccess): string =>
      ordering.describe(earlier.site, offset, ordering.asRival(site, earlier), "it", earlier);
    return (page, cell, offset, taint, control) => {
      if (isSwap) this.#held[dispatch.current.index] = this.#lockKey(site, offset);
      // A load that feeds an update of its own variable, or decides on a swap, is only a first guess.
      for (const load of taint | control ? this.#racyLoads : []) {
        const feeds = load.variable === site.variable ? taint | control : isSwap ? control : 0;
        if (feeds & this.#suspectAt(load).bit) this.#suspectAt(load).acquit();
      }
      ordering.keep(page, cell + UPDATES, dispatch.now, ordering.accessorAt(site));
      const [store, load] = [
        ordering.rivalIn(page, cell + STORES),
        ordering.rivalIn(page, cell + LOADS),
      ];
      if (store !== 0) {
        const earlier = ordering.rivalOf(page[cell + STORES], store);
        view.taintNext(
          offset,
          this.#suspectAt(earlier.site).taint(() => describe(offset, earlier)),
        );
      }
      if (load === 0) return;
      const earlier = ordering.rivalOf(page[cell + LOADS], load);
      if (this.#overtaken.has(placeKey(earlier.site))) return;
      // Until values are followed, it cannot be told from a load that another atomic led to.
      if (this.#reporter.isFollowing) {
        this.#overtaken.set(placeKey(earlier.site), describe(offset, earlier));
      } else this.#suspectAt(earlier.site).taint(() => "");
      this.#reporter.runAgain();
    };
  }

  #lockKey({ variable }: Site, offset: number): string {
    return `${this.#dispatch.workgroup.index} ${variable} ${offset}`;
  }

  #suspectAt(site: Site): Suspect {
    if (!this.#suspects.has(site)) {
      this.#suspects.set(site, this.#reporter.suspect({ kind: "race", site }));
    }
    return this.#suspects.get(site)!;
  }
}

/**
 * An `atomicStore` or an `atomicLoad` that nothing orders with another invocation's read-modify-write
 * of the same place, where an output depends on it: a clear among the adds, or a total read early.
 */
export const ATOMICS: Check = {
  watch: (dispatch, reporter) => new AtomicWatcher(dispatch, reporter),
};
