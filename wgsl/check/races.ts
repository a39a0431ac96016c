import { cached } from "../read/lookup.ts";
import type { Site } from "../run/compile/program.ts";
import type { AccessListener } from "../run/watcher.ts";
import { Ordering, type RivalAccess, SET_WIDTH } from "./accessors.ts";
import type { Check, Reporter } from "./check.ts";

// A cell's shadow: its last write, and the set of its readers.
const [WRITE_TIME, WRITER, READERS] = [0, 1, 2];

/** The most late writes that are kept for one read in the source. */
const MOST_LATE_WRITES = 2 ** 16;

/**
 * Writes that came after a read that they race with. The read's value has gone its way by then, so
 * they are kept for the next execution, in which the read is tainted as it happens.
 */
class LateWrites {
  /** By variable, by the time of the last barrier or 0 between workgroups, and by offset. */
  readonly #writes: Map<number, Map<number, RivalAccess>>[] = [];
  readonly #counts = new Map<number, number>();

  of(variable: number): Map<number, Map<number, RivalAccess>> {
    return this.#writes[variable] ??= new Map();
  }

  /** Returns whether it is news. */
  add(read: Site, time: number, offset: number, write: RivalAccess): boolean {
    const [byTime, place] = [this.of(read.variable!), read.line * 2 ** 22 + read.column];
    const count = this.#counts.get(place) ?? 0;
    if (count >= MOST_LATE_WRITES || byTime.get(time)?.has(offset)) return false;
    this.#counts.set(place, count + 1);
    cached(byTime, time, () => new Map()).set(offset, write);
    return true;
  }
}

function onRead(ordering: Ordering, reporter: Reporter, writes: LateWrites): AccessListener {
  const { dispatch, site, view, shadow } = ordering;
  const late = writes.of(site.variable!);
  const looksAhead = reporter.isFollowing && late.size > 0;
  const keyOf = (): string => keyOfRace(ordering);
  const suspect = reporter.suspect(site, {
    kind: "race",
    keyOf,
    harmless: "note",
    unsure: "error",
  });
  // This is apart from the loop below, which would be slower with a closure in it.
  const taint = (offset: number, rival: RivalAccess | undefined): void => {
    if (!reporter.isFollowing) return reporter.runAgain();
    if (rival) view.taintNext(offset, suspect.taint(() => ordering.describe(offset, rival)));
  };
  const lateWriteTo = (at: number): RivalAccess | undefined => {
    const near = late.get(ordering.since - dispatch.startTime)?.get(at);
    if (near && near.invocation !== dispatch.current.index) return near;
    const far = late.get(0)?.get(at);
    return far?.workgroup === dispatch.workgroup.index ? undefined : far;
  };
  return (start, size) => {
    const { accessor } = ordering;
    for (let offset = start; offset < start + size; offset += shadow.grain) {
      const at = view.start + offset;
      const page = shadow.pageAt(at);
      const cell = shadow.cellAt(at);
      const time = page[cell + WRITE_TIME];
      const writer = page[cell + WRITER];
      if (ordering.isUnordered(time, writer)) taint(offset, ordering.rivalOf(time, writer));
      else if (looksAhead) taint(offset, lateWriteTo(at));
      ordering.keep(page, cell + READERS, dispatch.now, accessor);
    }
  };
}

function onWrite(ordering: Ordering, reporter: Reporter, late: LateWrites): AccessListener {
  const { dispatch, site, site: { vector }, view, shadow } = ordering;
  const reported = new Set<boolean>();
  const conflict = (offset: number, rival: RivalAccess, stored: number): void => {
    if (rival.site.access === "read") {
      const isNear = rival.workgroup === dispatch.workgroup.index;
      const since = isNear ? ordering.since - dispatch.startTime : 0;
      const write = ordering.asRivalOf(rival);
      if (late.add(rival.site, since, view.start + offset, write)) reporter.runAgain();
      return;
    }
    const isChanged = view.wasChanged(vector ? stored : offset);
    if (reported.has(isChanged)) return;
    reported.add(isChanged);
    reporter.add({
      kind: "race",
      severity: isChanged ? "error" : "warning",
      place: site,
      key: keyOfRace(ordering),
      message: ordering.describe(offset, rival, isChanged ? "it" : "the same bits"),
    });
  };
  return (stored, size) => {
    const { accessor } = ordering;
    // WGSL lets a write to one component of a vector touch all of them.
    const start = vector ? stored - stored % vector.align : stored;
    const end = start + (vector ? vector.size : size);
    for (let offset = start; offset < end; offset += shadow.grain) {
      const page = shadow.pageAt(view.start + offset);
      const cell = shadow.cellAt(view.start + offset);
      const time = page[cell + WRITE_TIME];
      const writer = page[cell + WRITER];
      if (ordering.isUnordered(time, writer)) {
        conflict(offset, ordering.rivalOf(time, writer), stored);
        // The displaced writer is kept as a reader, so that a later, different write meets it.
        ordering.keep(page, cell + READERS, time, writer);
      } else {
        const reader = ordering.rivalIn(page, cell + READERS);
        if (reader) conflict(offset, reader, stored);
      }
      page[cell + WRITE_TIME] = dispatch.now;
      page[cell + WRITER] = accessor;
    }
  };
}

/** One missing barrier often spoils every access on a line, which is then one finding. */
function keyOfRace({ site, view }: Ordering): string {
  return `${site.line} ${view.variable.space}`;
}

/** Plain reads and writes that nothing orders. A read is blamed for its race with a write. */
export const RACES: Check = {
  watch(dispatch, reporter) {
    const late = reporter.remember(() => new LateWrites());
    return {
      access(site, view) {
        if (!view.variable.isWritten || site.access !== "read" && site.access !== "write") return;
        const shadow = dispatch.shadowOf(view, READERS + SET_WIDTH, RACES);
        const ordering = new Ordering(dispatch, site, view, shadow);
        return (site.access === "read" ? onRead : onWrite)(ordering, reporter, late);
      },
    };
  },
};
