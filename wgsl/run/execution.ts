import type { PreparedDispatch } from "./bindings.ts";
import type { Instrumentation } from "./compile/program.ts";
import { countOf, type TraceEntry } from "./describe.ts";
import { DispatchRun } from "./dispatch_run.ts";
import { Memory } from "./memory.ts";
import { bySample, cutoffAfter, inOrder, seededRandom } from "./sampling.ts";
import { type Pausing, Scheduler } from "./scheduler.ts";
import type { LaneOrder } from "./subgroups.ts";
import { Stop, type Watcher } from "./watcher.ts";

/** No further workgroup starts once the memories and their shadows take this many bytes. */
const MOST_FOOTPRINT = 2 ** 30;
/** The steps that one workgroup of a trial run may take. */
const TRIAL_STEPS = 2 ** 26;

/** The invocation whose values are wanted. Both indices are flat, with x fastest. */
export interface TraceRequest {
  workgroup: number;
  invocation: number;
  /** By default, every dispatch that has such an invocation. */
  dispatch?: number;
}

/** How dispatches are run. */
export interface ExecutionOptions {
  /**
   * About how many steps all the dispatches may take, a step being one operation on a scalar. If they
   * need more, the first, the last and seeded workgroups run. With no budget, every workgroup runs.
   */
  stepBudget?: number;
  /** The steps to spend on such a sample, if fewer than `stepBudget`. */
  sampleSteps?: number;
  /** Chooses the sample, and shuffles lanes. Default 1. */
  seed?: number;
  /** A power of two from 4 to 128: by default 32. A shader's `@subgroup_size` comes first. */
  subgroupSize?: number;
  /** By default `linear`. */
  laneOrder?: LaneOrder;
  /** The iterations and calls that one invocation may make: by default 2²⁴. */
  loopLimit?: number;
  /** Its workgroup runs whatever the budget. */
  trace?: TraceRequest;
}

/** Some workgroups, run on a copy of the memory. Their watcher may throw a `Stop` to hold one back. */
export interface TrialRun {
  workgroups: readonly number[];
  loopLimit: number;
  watch(dispatch: DispatchRun): Watcher;
}

/** A watcher, with any trial runs that it wants before its dispatch. */
export type WatcherWithTrials = Watcher & { trials?: Iterable<TrialRun> };

/** How many workgroups ran to their end. */
export interface WorkgroupCount {
  run: number;
  total: number;
}

/** Whether a dispatch has the invocation that is to be traced. */
export function canTrace({ index, grid, shader }: PreparedDispatch, trace: TraceRequest): boolean {
  const { dispatch = index, workgroup, invocation } = trace;
  const isIn = (sizes: readonly number[], it: number): boolean =>
    Number.isInteger(it) && it >= 0 && it < countOf(sizes);
  const size = shader.scope.workgroupSize(shader.entry);
  return dispatch === index && isIn(grid, workgroup) && isIn(size, invocation);
}

/** One run of a sequence of dispatches, from their first bytes. The same options give the same. */
export class Execution {
  readonly trace: TraceEntry[] = [];
  /** For each dispatch that has ended. */
  readonly counts: WorkgroupCount[] = [];
  steps = 0;
  readonly #options: ExecutionOptions & Instrumentation;
  #time = 0;

  constructor(
    readonly memories: ReadonlyMap<string, Memory>,
    options: ExecutionOptions & Instrumentation,
  ) {
    this.#options = options;
  }

  *run(
    dispatches: readonly PreparedDispatch[],
    watch: (dispatch: DispatchRun) => WatcherWithTrials[],
  ): Pausing<void> {
    for (const prepared of dispatches) {
      const { trace } = this.#options;
      const traced = trace && canTrace(prepared, trace) ? trace : undefined;
      const dispatch = this.#open(prepared, this.memories, { traces: traced !== undefined });
      const watchers = watch(dispatch);
      dispatch.attach(watchers);
      for (const { trials = [] } of watchers) {
        for (const trial of trials) yield* this.#runTrial(prepared, trial);
      }
      const left = dispatches.length - prepared.index;
      const count = yield* this.#runWorkgroups(dispatch, left, traced);
      for (const watcher of watchers) watcher.end?.();
      if (count.run < count.total) doubtWrites(dispatch);
      this.counts.push(count);
      this.trace.push(...dispatch.traced);
      this.steps += dispatch.steps;
      this.#time = dispatch.now;
    }
  }

  #open(
    prepared: PreparedDispatch,
    buffers: ReadonlyMap<string, Memory>,
    changes: ExecutionOptions & Instrumentation,
  ): DispatchRun {
    const options = { ...this.#options, ...changes };
    const memories = prepared.variables.map(({ variable: { grain }, buffer, size }) =>
      buffer === undefined ? new Memory({ size, grain }) : buffers.get(buffer)!
    );
    options.taints ||= memories.some((it) => it.isTainted);
    const program = prepared.shader.program(options);
    return new DispatchRun(prepared, program, memories, this.#time, options);
  }

  #schedulerOf(dispatch: DispatchRun): Scheduler {
    const { seed = 1, laneOrder = "linear" } = this.#options;
    return new Scheduler(dispatch, laneOrder, seededRandom(seed));
  }

  *#runTrial(prepared: PreparedDispatch, trial: TrialRun): Pausing<void> {
    const copies = new Map(Array.from(this.memories, ([name, memory]) => [name, memory.fork()]));
    const dispatch = this.#open(prepared, copies, { loopLimit: trial.loopLimit });
    dispatch.attach([trial.watch(dispatch)]);
    const scheduler = this.#schedulerOf(dispatch);
    for (const workgroup of trial.workgroups) {
      if (!(yield* attempt(scheduler, workgroup, dispatch.steps + TRIAL_STEPS))) break;
    }
  }

  *#runWorkgroups(
    dispatch: DispatchRun,
    left: number,
    traced?: TraceRequest,
  ): Pausing<WorkgroupCount> {
    const { stepBudget = Infinity, sampleSteps = stepBudget, seed = 1 } = this.#options;
    const { grid, begun, program } = dispatch;
    const [scheduler, total] = [this.#schedulerOf(dispatch), countOf(grid)];
    const steps = { budget: stepBudget - this.steps, sample: sampleSteps - this.steps, left };
    // A workgroup that waits for an earlier one can end only if that one has run.
    const mayWait = program.sites.some(({ polls, variable }) =>
      polls && program.variables[variable!].space === "storage"
    );
    const order = stepBudget === Infinity || mayWait
      ? inOrder(grid)
      : bySample(grid, seededRandom(seed));
    let run = 0;
    for (const workgroup of order) {
      const cutoff = cutoffAfter(dispatch.steps, steps, { total, begun: begun.length, run });
      if (cutoff === undefined || this.#isFull(dispatch)) break;
      const invocation = workgroup === traced?.workgroup ? traced.invocation : undefined;
      if (invocation !== undefined) traced = undefined;
      const goesOn = yield* attempt(scheduler, workgroup, cutoff, invocation);
      if (dispatch.workgroup.isFinished) run++;
      if (!goesOn) break;
    }
    if (traced) {
      yield* attempt(scheduler, traced.workgroup, Infinity, traced.invocation);
      if (dispatch.workgroup.isFinished) run++;
    }
    return { run, total };
  }

  #isFull({ shadows }: DispatchRun): boolean {
    let footprint = 0;
    for (const { cells } of this.memories.values()) footprint += cells.footprint;
    for (const { cells } of shadows) footprint += cells.footprint;
    return footprint > MOST_FOOTPRINT;
  }
}

/** Runs a workgroup, to its end if it is traced. Returns whether the dispatch may go on. */
function* attempt(
  scheduler: Scheduler,
  workgroup: number,
  cutoff: number,
  traced?: number,
): Pausing<boolean> {
  try {
    yield* scheduler.run(workgroup, traced === undefined ? cutoff : Infinity, traced);
    return true;
  } catch (error) {
    if (!(error instanceof Stop) || error.scope === "execution") throw error;
    return error.scope === "workgroup";
  }
}

/** Marks what the workgroups that did not finish might have written. */
function doubtWrites(dispatch: DispatchRun): void {
  const isFinished = (time: number): boolean => dispatch.workgroupAt(time).isFinished;
  for (const { variable, memory, start, size } of dispatch.views) {
    if (!variable.isWritten || variable.space === "workgroup") continue;
    memory.doubt([start, start + size], dispatch.startTime + 1, isFinished);
  }
}
