import { tokenize } from "../read/syntax/tokens.ts";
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

/** Whether a barrier can order all of a variable's accesses, so that none needs to be unordered. */
const isLocal = ({ variable }: MemoryView): boolean => variable.space === "workgroup";

/** An access in the set at `page[at]` that is unordered with the one under way. */
function rivalAt(ordering: Ordering, page: Int32Array, at: number): RivalAccess | undefined {
  const accessor = ordering.rivalIn(page, at);
  return accessor === 0 ? undefined : ordering.rivalOf(page[at], accessor);
}

class AtomicWatcher {
  readonly #dispatch: RunningDispatch;
  readonly #reporter: Reporter;
  readonly #shadows = new Map<Memory, Cells>();
  readonly #suspects = { error: new Map<Site, Suspect>(), warning: new Map<Site, Suspect>() };
  /** The loads that have given a suspect value. */
  readonly #racyLoads = new Map<Suspect, Site>();
  /** The loads that a change came after, too late to taint them, each with that race in words. */
  readonly #overtaken: Map<string, { by: Site; message: string }>;
  /** For each invocation, the place that it last exchanged, as in taking a lock. */
  readonly #held: (string | undefined)[] = [];
  /** For each invocation, the place that it last loaded. */
  readonly #lastLoaded: (string | undefined)[] = [];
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
    const dispatch = this.#dispatch;
    const overtaken = this.#reporter.isFollowing ? this.#overtaken.get(placeKey(site)) : undefined;
    return (page, cell, offset, _taint, control) => {
      this.#lastLoaded[dispatch.current.index] = this.#cellKey(site, offset);
      // It is made because of what another atomic gave, as by the last workgroup to finish.
      if (control & ATOMIC_ORDER) return view.taintNext(offset, ATOMIC_ORDER);
      ordering.keep(page, cell + LOADS, dispatch.now, ordering.accessorAt(site));
      const store = rivalAt(ordering, page, cell + STORES);
      if (store) view.taintNext(offset, ATOMIC_ORDER);
      const rival = rivalAt(ordering, page, cell + UPDATES) ?? (isLocal(view) ? store : undefined);
      if (!rival && !overtaken) return;
      const suspect = this.#suspectAt(site, rival?.site ?? overtaken!.by);
      this.#racyLoads.set(suspect, site);
      view.taintNext(
        offset,
        suspect.taint(() => rival ? ordering.describe(site, offset, rival) : overtaken!.message),
      );
    };
  }

  #onStore(site: Site, view: MemoryView, ordering: Ordering): CellListener {
    const dispatch = this.#dispatch;
    return (page, cell, offset, taint, control) => {
      const [{ index }, key] = [dispatch.current, this.#cellKey(site, offset)];
      const store = rivalAt(ordering, page, cell + STORES);
      const blame = (rival: RivalAccess, why = ""): void =>
        view.taintStored(
          offset,
          this.#suspectAt(site).taint(() => ordering.describe(site, offset, rival) + why),
        );
      const wasLoaded = this.#lastLoaded[index] === key;
      if (wasLoaded) this.#acquitGuesses(site, taint, control);
      const isLocked = this.#held[index]?.startsWith(`${dispatch.workgroup.index} `);
      if (store && wasLoaded && !isLocked && view.wasChanged(offset)) {
        blame(
          store,
          "; an atomicLoad and then an atomicStore are two steps, and can lose an update",
        );
      }
      if (control & ATOMIC_ORDER || this.#held[index] === key) return;
      if (store) view.taintStored(offset, ATOMIC_ORDER);
      ordering.keep(page, cell + STORES, dispatch.now, ordering.accessorAt(site));
      const update = rivalAt(ordering, page, cell + UPDATES);
      if (update) blame(update);
      if (isLocal(view)) {
        this.#overtake(site, ordering, offset, rivalAt(ordering, page, cell + LOADS));
      }
    };
  }

  #onUpdate(site: Site, view: MemoryView, ordering: Ordering, isSwap: boolean): CellListener {
    const dispatch = this.#dispatch;
    return (page, cell, offset, taint, control) => {
      if (isSwap) this.#held[dispatch.current.index] = this.#cellKey(site, offset);
      this.#acquitGuesses(site, taint, control, isSwap);
      ordering.keep(page, cell + UPDATES, dispatch.now, ordering.accessorAt(site));
      const store = rivalAt(ordering, page, cell + STORES);
      if (store) {
        const describe = (): string => ordering.describeEarlier(store, offset, site);
        view.taintNext(offset, this.#suspectAt(store.site).taint(describe));
      }
      this.#overtake(site, ordering, offset, rivalAt(ordering, page, cell + LOADS));
    };
  }

  /** A load that feeds a change of its own variable, or decides on a swap, is only a first guess. */
  #acquitGuesses(change: Site, taint: number, control: number, isSwap = false): void {
    for (const [suspect, load] of taint | control ? this.#racyLoads : []) {
      const feeds = load.variable === change.variable ? taint | control : isSwap ? control : 0;
      if (feeds & suspect.bit) suspect.acquit();
    }
  }

  /** Keeps an earlier load that a change races with, so that the next execution taints it. */
  #overtake(by: Site, ordering: Ordering, offset: number, load?: RivalAccess): void {
    if (!load || this.#overtaken.has(placeKey(load.site))) return;
    // Until values are followed, it cannot be told from a load that another atomic led to.
    if (this.#reporter.isFollowing) {
      const message = ordering.describeEarlier(load, offset, by);
      this.#overtaken.set(placeKey(load.site), { by, message });
    }
    this.#reporter.runAgain();
  }

  #cellKey({ variable }: Site, offset: number): string {
    return `${this.#dispatch.workgroup.index} ${variable} ${offset}`;
  }

  /** A load that races with a mere store may be a look at a flag, so that is only a warning. */
  #suspectAt(site: Site, rival?: Site): Suspect {
    const isLoad = site.access === "atomic load";
    const reaching = isLoad && rival?.access === "atomic store" ? "warning" : "error";
    const suspects = this.#suspects[reaching];
    if (!suspects.has(site)) {
      const suspicion = { kind: "race", site, reaching, mayBeFlag: isLoad } as const;
      suspects.set(site, this.#reporter.suspect(suspicion));
    }
    return suspects.get(site)!;
  }
}

/** A compare-and-swap may fail though it finds the value that it expects. Only `exchanged` tells. */
function reportBlindSwap({ program, shader }: RunningDispatch, reporter: Reporter): void {
  const place = program.sites.find(({ text }) => text === "atomicCompareExchangeWeak");
  if (!place || tokenize(shader.scope.module.code).some(({ text }) => text === "exchanged")) return;
  const message = `this ${place.text} may fail even where old_value is the value expected, and ` +
    "nothing tests its exchanged, so an update can be lost";
  reporter.add({ kind: "race", severity: "warning", place, message });
}

/**
 * An `atomicStore` or an `atomicLoad` that nothing orders with another invocation's change of the same
 * place, where an output depends on it: a clear among the adds, a total read early, or a lost update.
 */
export const ATOMICS: Check = {
  watch(dispatch, reporter) {
    reportBlindSwap(dispatch, reporter);
    return new AtomicWatcher(dispatch, reporter);
  },
};
