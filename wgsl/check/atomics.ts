import { tokenize } from "../read/syntax/tokens.ts";
import { ATOMIC_ORDER, type Site } from "../run/compile/program.ts";
import type { BegunWorkgroup, DispatchRun } from "../run/dispatch_run.ts";
import type { MemoryView } from "../run/view.ts";
import type { AccessListener } from "../run/watcher.ts";
import { Ordering, type RivalAccess, SET_WIDTH } from "./accessors.ts";
import type { Check, Reporter, Suspect, Suspicion } from "./check.ts";

// A cell's shadow is three sets of accessors.
const [UPDATES, STORES, LOADS] = [0, SET_WIDTH, 2 * SET_WIDTH];

const RACY_STORE: Suspicion = { kind: "race" };
const LOAD_AMONG_UPDATES: Suspicion = { kind: "race", mayBeFlag: true };
/** A load that races with a mere store may be a look at a flag, so that is only a warning. */
const LOAD_AMONG_STORES: Suspicion = { ...LOAD_AMONG_UPDATES, reaching: "warning" };

const LOST_UPDATE = "; an atomicLoad and then an atomicStore are two steps, and can lose an update";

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

class AtomicWatcher {
  readonly #dispatch: DispatchRun;
  readonly #reporter: Reporter;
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

  constructor(dispatch: DispatchRun, reporter: Reporter) {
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

    const shadow = this.#dispatch.shadowOf(view, 3 * SET_WIDTH, this);
    const ordering = new Ordering(this.#dispatch, site, view, shadow);
    const listener = site.access === "update"
      ? this.#onUpdate(ordering, isSwap)
      : site.access === "atomic load"
      ? this.#onLoad(ordering)
      : this.#onStore(ordering);
    return (offset, _size, taint, control) => {
      if (this.#poller === this.#dispatch.workgroup) return;
      const at = view.start + offset;
      listener(shadow.pageAt(at), shadow.cellAt(at), offset, taint, control);
    };
  }

  #onLoad(ordering: Ordering): CellListener {
    const { dispatch, site, view } = ordering;
    const overtaken = this.#reporter.isFollowing ? this.#overtaken.get(placeKey(site)) : undefined;
    return (page, cell, offset, _taint, control) => {
      this.#lastLoaded[dispatch.current.index] = this.#cellKey(site, offset);
      // It is made because of what another atomic gave, as by the last workgroup to finish.
      if (control & ATOMIC_ORDER) return view.taintNext(offset, ATOMIC_ORDER);
      ordering.keep(page, cell + LOADS, dispatch.now, ordering.accessor);
      const store = ordering.rivalIn(page, cell + STORES);
      if (store) view.taintNext(offset, ATOMIC_ORDER);
      const rival = ordering.rivalIn(page, cell + UPDATES) ?? (isLocal(view) ? store : undefined);
      if (!rival && !overtaken) return;
      const isStore = (rival?.site ?? overtaken!.by).access === "atomic store";
      const suspicion = isStore ? LOAD_AMONG_STORES : LOAD_AMONG_UPDATES;
      const suspect = this.#reporter.suspect(site, suspicion);
      this.#racyLoads.set(suspect, site);
      const describe = (): string => rival ? ordering.describe(offset, rival) : overtaken!.message;
      view.taintNext(offset, suspect.taint(describe));
    };
  }

  #onStore(ordering: Ordering): CellListener {
    const { dispatch, site, view } = ordering;
    return (page, cell, offset, taint, control) => {
      const [{ index }, key] = [dispatch.current, this.#cellKey(site, offset)];
      const store = ordering.rivalIn(page, cell + STORES);
      const blame = (rival: RivalAccess, why = ""): void => {
        const suspect = this.#reporter.suspect(site, RACY_STORE);
        view.taintStored(offset, suspect.taint(() => ordering.describe(offset, rival) + why));
      };
      const wasLoaded = this.#lastLoaded[index] === key;
      if (wasLoaded) this.#acquitGuesses(site, taint, control);
      const isLocked = this.#held[index]?.startsWith(`${dispatch.workgroup.index} `);
      if (store && wasLoaded && !isLocked && view.wasChanged(offset)) blame(store, LOST_UPDATE);
      if (control & ATOMIC_ORDER || this.#held[index] === key) return;
      if (store) view.taintStored(offset, ATOMIC_ORDER);
      ordering.keep(page, cell + STORES, dispatch.now, ordering.accessor);
      const update = ordering.rivalIn(page, cell + UPDATES);
      if (update) blame(update);
      if (isLocal(view)) this.#overtake(ordering, offset, ordering.rivalIn(page, cell + LOADS));
    };
  }

  #onUpdate(ordering: Ordering, isSwap: boolean): CellListener {
    const { dispatch, site, view } = ordering;
    return (page, cell, offset, taint, control) => {
      if (isSwap) this.#held[dispatch.current.index] = this.#cellKey(site, offset);
      this.#acquitGuesses(site, taint, control, isSwap);
      ordering.keep(page, cell + UPDATES, dispatch.now, ordering.accessor);
      const store = ordering.rivalIn(page, cell + STORES);
      if (store) {
        const suspect = this.#reporter.suspect(store.site, RACY_STORE);
        view.taintNext(offset, suspect.taint(() => ordering.describeEarlier(offset, store)));
      }
      this.#overtake(ordering, offset, ordering.rivalIn(page, cell + LOADS));
    };
  }

  /** A load that feeds a change of its own variable, or decides on a swap, is only a first guess. */
  #acquitGuesses(change: Site, taint: number, control: number, isSwap = false): void {
    for (const [suspect, load] of taint | control ? this.#racyLoads : []) {
      const feeds = load.variable === change.variable ? taint | control : isSwap ? control : 0;
      suspect.acquitIfIn(feeds);
    }
  }

  /** Keeps an earlier load that a change races with, so that the next execution taints it. */
  #overtake(ordering: Ordering, offset: number, load?: RivalAccess): void {
    if (!load || this.#overtaken.has(placeKey(load.site))) return;
    // Until values are followed, it cannot be told from a load that another atomic led to.
    if (this.#reporter.isFollowing) {
      const message = ordering.describeEarlier(offset, load);
      this.#overtaken.set(placeKey(load.site), { by: ordering.site, message });
    }
    this.#reporter.runAgain();
  }

  #cellKey({ variable }: Site, offset: number): string {
    return `${this.#dispatch.workgroup.index} ${variable} ${offset}`;
  }
}

/** A compare-and-swap may fail though it finds the value that it expects. Only `exchanged` tells. */
function reportBlindSwap({ program, shader }: DispatchRun, reporter: Reporter): void {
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
