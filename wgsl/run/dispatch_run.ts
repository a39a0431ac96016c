import { lastAtMost } from "../read/lookup.ts";
import type { Numeric } from "../read/values/operation.ts";
import type { PreparedDispatch } from "./bindings.ts";
import { Cells } from "./cells.ts";
import { type CpuProgram, LOOSE, type SharedVariable, type Site } from "./compile/program.ts";
import { countOf, describeIndex, type TraceEntry, traceEntryOf } from "./describe.ts";
import { Invocation } from "./invocation.ts";
import { ExecutionLog } from "./log.ts";
import type { Memory } from "./memory.ts";
import { BoundTexture } from "./textures.ts";
import { MemoryView } from "./view.ts";
import { type AccessListener, Stop, type StuckCause, type Watcher } from "./watcher.ts";

/** A workgroup that has begun. */
export interface BegunWorkgroup {
  /** Its flat index, with x fastest. */
  readonly index: number;
  readonly time: number;
  isFinished: boolean;
}

/** A loop's state at some iteration. */
interface LoopState {
  changes: number;
  variables: readonly Numeric[];
  memory: Int32Array;
}

/** The iterations and calls between two checkpoints of an invocation. */
const CHECKPOINT_EVERY = 1024;
/** A whole workgroup may make this many times the iterations of one invocation. */
const WORKGROUP_FACTOR = 16;
/** The most values that a trace shows. */
export const MOST_TRACED = 1000;

/** One run of a dispatch. Compiled code calls it, and it tells the watchers. */
export class DispatchRun {
  /** Its place in the sequence. */
  readonly index: number;
  readonly shader: PreparedDispatch["shader"];
  readonly grid: readonly number[];
  readonly subgroupSize: number;
  readonly views: readonly MemoryView[];
  /** One for each invocation, or one for all if none ever waits. */
  readonly invocations: readonly Invocation[];
  readonly begun: BegunWorkgroup[] = [];
  /** For each address space, the time of the workgroup's last barrier for it, or of its start. */
  readonly orderedAt: Record<SharedVariable["space"], { time: number }> = {
    storage: { time: 0 },
    workgroup: { time: 0 },
    uniform: { time: 0 },
    handle: { time: 0 },
  };
  readonly shadows: { owner: object; memory: Memory; cells: Cells }[] = [];
  /** What the workgroup has executed, if a check needs `logs`. It is cleared after `begin`. */
  readonly log?: ExecutionLog;
  /** By site. */
  listeners: readonly (AccessListener | undefined)[] = [];
  watchers: readonly Watcher[] = [];
  /** One more than `MOST_TRACED` shows that the trace was cut. */
  readonly traced: TraceEntry[] = [];
  workgroup: BegunWorkgroup = { index: 0, time: 0, isFinished: false };
  /** The invocation that is running. */
  current: Invocation;
  /** The time, which moves on with each workgroup and each barrier. */
  now: number;
  lastBarrier?: Site = undefined;
  changes = 0;
  /** The steps taken so far, and the count at which the workgroup under way is cut short. */
  steps = 0;
  cutoff = Infinity;
  readonly #loopLimit: number;
  #workgroupIterations = 0;
  /** For each site, the index and the length with which it was last out of bounds. */
  readonly #lastOutside = new Map<number, [index: number, length: number]>();

  /** `memories` has one for each of the program's variables. */
  constructor(
    { index, shader, grid, variables }: PreparedDispatch,
    readonly program: CpuProgram,
    memories: readonly Memory[],
    readonly startTime: number,
    { loopLimit = 2 ** 24, subgroupSize = 32 }: { loopLimit?: number; subgroupSize?: number },
  ) {
    const { slots, isResumable, workgroupSize } = program;
    this.index = index;
    this.shader = shader;
    this.grid = grid;
    this.now = startTime;
    this.#loopLimit = loopLimit;
    this.subgroupSize = program.subgroupSize ?? subgroupSize;
    this.views = variables.map(({ variable, offset, size, binding }, i) => {
      const view = new MemoryView(variable, memories[i], offset, size, this);
      if (binding && "format" in binding) view.resource = new BoundTexture(binding, view, this);
      if (binding && "sampler" in binding) view.resource = binding.sampler;
      return view;
    });
    if (program.rowLayouts.length > 0) this.log = new ExecutionLog(program, this.subgroupSize);
    const length = isResumable ? countOf(workgroupSize) : 1;
    this.invocations = Array.from({ length }, () => new Invocation(this, slots));
    this.current = this.invocations[0];
  }

  attach(watchers: readonly Watcher[]): void {
    this.watchers = watchers;
    this.listeners = this.program.sites.map((site) => {
      if (!site.access) return undefined;
      const all = watchers.flatMap((it) => it.access?.(site, this.views[site.variable!]) ?? []);
      return all.length < 2 ? all[0] : (offset, size, taint, control) => {
        for (const listener of all) listener(offset, size, taint, control);
      };
    });
  }

  /** Starts a workgroup, whose memory is all zeros. */
  begin(index: number): void {
    const time = ++this.now;
    for (const clock of Object.values(this.orderedAt)) clock.time = time;
    this.begun.push(this.workgroup = { index, time, isFinished: false });
    this.#workgroupIterations = 0;
    for (const { variable, memory } of this.views) {
      if (variable.space === "workgroup") memory.cells.clear();
    }
    for (const watcher of this.watchers) watcher.begin?.();
    this.log?.clear();
  }

  /** The workgroup that was running at a time. */
  workgroupAt(time: number): BegunWorkgroup {
    return this.begun[lastAtMost(this.begun, time, (it) => it.time)];
  }

  /** Such as "invocation 3 of workgroup (1, 2)". By default, the one that is running. */
  nameOf(invocation = this.current.index, workgroup = this.workgroup.index): string {
    return `invocation ${describeIndex(invocation, this.program.workgroupSize)} of workgroup ` +
      describeIndex(workgroup, this.grid);
  }

  /** `width` integers for each cell of a view's memory, which are `owner`'s alone. */
  shadowOf({ memory }: MemoryView, width: number, owner: object): Cells {
    const known = this.shadows.find((it) => it.owner === owner && it.memory === memory);
    const cells = known?.cells ?? new Cells(memory.plan.size, memory.plan.grain, width);
    if (!known) this.shadows.push({ owner, memory, cells });
    return cells;
  }

  /** Gives the offset for an index out of bounds. That is no fault until it is used. */
  outside(site: number, index: number, length: number, base: number): number {
    if (base < 0) return base;
    this.#lastOutside.set(site, [index, length]);
    return -site;
  }

  readOutside(site: number): number {
    const [index, length] = this.#lastOutside.get(site)!;
    return this.tellOutside(site, false, [index], [length]);
  }

  writeOutside(site: number): void {
    const [index, length] = this.#lastOutside.get(site)!;
    this.tellOutside(site, true, [index], [length]);
  }

  tellOutside(site: number, isWrite: boolean, index: number[], length: readonly number[]): number {
    return this.#tell((it) => it.outside?.(this.program.sites[site], isWrite, index, length));
  }

  nan(site: number, operands: Numeric[], taint: number): number {
    if (taint & ~LOOSE || operands.some(Number.isNaN)) return 0;
    return this.#tell((it) => it.nan?.(this.program.sites[site], operands.map(Number)));
  }

  inactiveLane(site: Site, reader: Invocation, lane: number): number {
    this.current = reader;
    return this.#tell((it) => it.inactiveLane?.(site, lane));
  }

  /** Gives 1 if a watcher turns an `if` the other way. */
  branch(site: number, taint: number): number {
    return this.#tell((it) => Number(it.branch?.(this.program.sites[site], taint) ?? 0));
  }

  trace(site: number, scalars: Numeric[], taint: number): void {
    this.traced.push(traceEntryOf(this.index, this.program.sites[site], scalars, taint));
    this.current.isTraced = this.traced.length <= MOST_TRACED;
  }

  /** Gives up on a workgroup whose course depends on an unknown value. */
  abandon(): never {
    throw new Stop("workgroup");
  }

  /** Grants the running invocation more iterations, the first of which it has just made. */
  checkpoint(site: number): void {
    const [{ current }, limit] = [this, this.#loopLimit];
    const workgroupLimit = WORKGROUP_FACTOR * limit + CHECKPOINT_EVERY ** 2;
    if (current.iterations >= limit || this.#workgroupIterations >= workgroupLimit) {
      this.#giveUp(site, "overruns");
    }
    const granted = Math.min(CHECKPOINT_EVERY, limit - current.iterations);
    current.countdown = granted - 1;
    current.iterations += granted;
    this.#workgroupIterations += granted;
    if (this.steps > this.cutoff) this.abandon();
  }

  /** Looks for a cycle in a loop's states, as Brent's method does. Returns the state to keep. */
  compareState(
    site: number,
    kept: LoopState | undefined,
    count: number,
    variables: Numeric[],
  ): LoopState | undefined {
    const { changes, current } = this;
    const memory = (): Int32Array => new Int32Array(current.values.buffer);
    const isRepeated = kept?.changes === changes &&
      variables.every((it, i) => Object.is(it, kept.variables[i])) &&
      memory().every((word, i) => word === kept.memory[i]);
    if (isRepeated) {
      current.repeated = { changes, count };
      this.#judgeRepeat(site, count);
    }
    return (count & count - 1) === 0 ? { changes, variables, memory: memory().slice() } : kept;
  }

  /** A loop that repeats itself is endless unless another invocation can still change its course. */
  #judgeRepeat(site: number, count: number): void {
    const { collectives, atomics, otherWorkgroups } = this.program.sites[site].awaits!;
    const isStuck = ({ state, repeated }: Invocation): boolean => {
      if (state === "done" || state === "at barrier" && !collectives) return true;
      return repeated?.changes === this.changes && (!collectives || repeated.count === count);
    };
    if ((collectives || atomics) && !this.invocations.every(isStuck)) return;
    this.#giveUp(site, otherWorkgroups && this.grid.some((size) => size > 1) ? "waits" : "repeats");
  }

  #giveUp(site: number, cause: StuckCause): never {
    this.#tell((it) => it.stuck?.(this.program.sites[site], cause));
    throw new Stop("dispatch");
  }

  #tell(tell: (watcher: Watcher) => number | void): number {
    let taint = 0;
    for (const watcher of this.watchers) taint |= tell(watcher) ?? 0;
    return taint;
  }
}
