import { type Site, UNKNOWN } from "./compile/program.ts";
import type { Numeric } from "../read/values/operation.ts";
import { describeValue } from "./describe.ts";
import type { Findings, TraceEntry } from "./findings.ts";
import { Invocation } from "./invocation.ts";
import { type ReportedDispatch, Reporter, type Who } from "./reporter.ts";
import {
  type AccessClock,
  type Conflict,
  INVOCATION_BITS,
  type MemoryView,
  type Observer,
} from "./view.ts";

/** What the dispatches of one run share. */
export interface RunSession {
  findings: Findings;
  trace: TraceEntry[];
  traceLimit: number;
  traceIsCut: boolean;
  stepBudget: number;
  /** Whether reads out of bounds are followed. */
  followsReads: boolean;
  /** The last time that any clock has shown. */
  time: number;
}

/** Thrown through compiled code to stop it: its `scope` says how much is given up. */
export class Stop {
  readonly scope: "workgroup" | "dispatch" | "run";

  constructor(scope: Stop["scope"]) {
    this.scope = scope;
  }
}

/** A loop's state at some iteration. */
interface Snapshot {
  changes: number;
  variables: readonly Numeric[];
  memory: Int32Array;
}

/** The steps between two looks at the clock. */
const TANK = 1024;
/** A workgroup of fewer steps always ends, so that a busy machine does not change small results. */
const GRACE = 2 ** 15;
/** A whole workgroup may take this many times the steps of one invocation. */
const WORKGROUP_FACTOR = 16;

/** The state of one dispatch, and what its compiled code calls. */
export class DispatchRun implements Observer {
  readonly session: RunSession;
  readonly subject: ReportedDispatch;
  readonly sites: readonly Site[];
  readonly reporter: Reporter;
  readonly clocks: Readonly<Record<"storage" | "workgroup", AccessClock>>;
  /** One for each invocation, or one for all if none ever waits. */
  readonly invocations: readonly Invocation[];
  /** The workgroups that have begun, in that order. */
  readonly begun: { workgroup: number; time: number; isFinished: boolean }[] = [];
  views: readonly MemoryView[] = [];
  current: Invocation;
  running = 0;
  changes = 0;
  /** The steps that the workgroup under way has been granted, and about how many it has used. */
  workgroupSteps = 0;
  effort = 0;
  /** When the workgroup under way is cut short, in the time of `performance.now`. */
  deadline = Infinity;
  /** Whether an invocation has run for long since the scheduler last let its caller in. */
  isLate = false;
  readonly #lastOutside = new Map<number, [index: number, length: number]>();
  /** The taint of each read out of bounds, and under other keys what else has been reported. */
  readonly #reported = new Map<number, number>();

  constructor(session: RunSession, subject: ReportedDispatch) {
    const { sites, slots, isResumable, workgroupSize: [x, y, z] } = subject.program;
    this.session = session;
    this.subject = subject;
    this.sites = sites;
    this.reporter = new Reporter(session.findings, subject);
    const clock = (): AccessClock => ({
      dispatchStart: session.time + 1,
      workgroupStart: 0,
      now: 0,
    });
    this.clocks = { storage: clock(), workgroup: clock() };
    const length = isResumable ? x * y * z : 1;
    this.invocations = Array.from({ length }, () => new Invocation(this, slots));
    this.current = this.invocations[0];
  }

  get who(): Who {
    return { workgroup: this.begun.at(-1)!.workgroup, invocation: this.running };
  }

  /** The workgroup that was running at `time`. */
  begunAt(time: number): DispatchRun["begun"][number] {
    let [low, high] = [0, this.begun.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.begun[middle].time <= time) low = middle;
      else high = middle - 1;
    }
    return this.begun[low];
  }

  /** Gives the offset for an index out of bounds. That is no fault until it is used. */
  outside(site: number, index: number, length: number, base: number): number {
    if (base < 0) return base;
    this.#lastOutside.set(site, [index, length]);
    return -site;
  }

  readOutside(site: number): number {
    if (!this.session.followsReads) throw new Stop("run");
    return this.#reported.get(site) ?? this.#reportOutside(site, site, "read");
  }

  writeOutside(site: number): void {
    if (!this.#reported.has(-site)) this.#reportOutside(-site, site, "write");
  }

  race(conflict: Conflict): void {
    const { site, accessor, isBenign, time } = conflict;
    const pair = (accessor >> INVOCATION_BITS) * this.sites.length + site;
    const key = isBenign ? -pair : pair;
    if (this.#reported.has(key)) return;
    this.#reported.set(key, 0);
    this.reporter.race(conflict, this.who, this.begunAt(time).workgroup);
  }

  unwritten(view: MemoryView, offset: number, site: number): void {
    if (this.#reported.has(site)) return;
    this.#reported.set(site, 0);
    this.reporter.unwritten(view, offset, this.sites[site], this.who);
  }

  /** Gives up on a workgroup whose course depends on an unknown value. */
  abandon(): never {
    throw new Stop("workgroup");
  }

  /** Grants the running invocation more steps, the first of which it has just taken. */
  refuel(site: number): void {
    const { current, session: { stepBudget } } = this;
    const isAlone = current.steps >= stepBudget;
    if (isAlone || this.workgroupSteps >= WORKGROUP_FACTOR * stepBudget + TANK ** 2) {
      const what = isAlone
        ? `is still running after the budget of ${stepBudget} steps`
        : `is still running after its workgroup's budget of ${WORKGROUP_FACTOR * stepBudget} steps`;
      this.reporter.endless(this.sites[site], "warning", this.who, what);
      throw new Stop("dispatch");
    }
    const granted = Math.min(TANK, stepBudget - current.steps);
    current.fuel = granted - 1;
    this.workgroupSteps += granted;
    if ((current.steps += granted) === granted) return;
    this.isLate = true;
    this.spend(granted);
  }

  /** Counts work done, in steps, and stops the workgroup if it is long and time is up. */
  spend(steps: number): void {
    this.effort += steps;
    if (this.effort > GRACE && performance.now() > this.deadline) throw new Stop("workgroup");
  }

  /** Looks for a cycle in a loop's states, as Brent's method does. Returns the state to keep. */
  watch(
    site: number,
    kept: Snapshot | undefined,
    count: number,
    variables: Numeric[],
  ): Snapshot | undefined {
    const { changes, current } = this;
    const memory = (): Int32Array => new Int32Array(current.values.buffer);
    const isRepeated = kept?.changes === changes &&
      variables.every((it, i) => Object.is(it, kept.variables[i])) &&
      memory().every((word, i) => word === kept.memory[i]);
    if (isRepeated) {
      current.repeated = { changes, count };
      this.#judgeRepeat(this.sites[site], count);
    }
    return (count & count - 1) === 0 ? { changes, variables, memory: memory().slice() } : kept;
  }

  trace(site: number, scalars: Numeric[], taint: number): void {
    const { session } = this;
    if (session.trace.length >= session.traceLimit) {
      session.traceIsCut = true;
      this.current.isTraced = false;
      return;
    }
    const { line, column, text: target, type } = this.sites[site];
    const value = taint & UNKNOWN
      ? "unknown: it depends on a workgroup that was skipped"
      : describeValue(type!, scalars) + (taint ? " (from a read out of bounds)" : "");
    session.trace.push({ line, column, dispatch: this.subject.index, target, value });
  }

  /** A loop that repeats itself is endless unless another invocation can still change its course. */
  #judgeRepeat(site: Site, count: number): void {
    const { collectives, atomics, otherWorkgroups } = site.awaits!;
    const isStuck = ({ state, repeated }: Invocation): boolean => {
      if (state === "done" || state === "at barrier" && !collectives) return true;
      return repeated?.changes === this.changes && (!collectives || repeated.count === count);
    };
    if ((collectives || atomics) && !this.invocations.every(isStuck)) return;
    if (!otherWorkgroups || this.subject.grid.every((size) => size === 1)) {
      this.reporter.endless(
        site,
        "error",
        this.who,
        "repeats a state of this loop, so it never leaves",
      );
      throw new Stop("dispatch");
    }
    const isInOrder = this.begun.every((it, i, { length }) =>
      it.workgroup === i && (it.isFinished || i === length - 1)
    );
    if (!isInOrder) throw new Stop("workgroup");
    const what = "waits in this loop for a later workgroup, which WGSL does not promise to start";
    this.reporter.endless(site, "warning", this.who, what);
    throw new Stop("dispatch");
  }

  #reportOutside(key: number, site: number, access: "read" | "write"): number {
    const [index, length] = this.#lastOutside.get(site)!;
    const taint = this.reporter.outside(this.sites[site], access, index, length, this.who);
    this.#reported.set(key, taint);
    return taint;
  }
}
