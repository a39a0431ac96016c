import { Allowance } from "./allowance.ts";
import type { BoundVariable, PreparedDispatch } from "./bindings.ts";
import type { Instrumentation } from "./compile/program.ts";
import { DispatchRun } from "./dispatch_run.ts";
import { Memory } from "./memory.ts";
import { bySample, inOrder, seededRandom } from "./sampling.ts";
import { type Pausing, Scheduler } from "./scheduler.ts";
import { dealLanes, type LaneOrder } from "./subgroups.ts";
import { Tracer } from "./tracer.ts";
import { type RunningDispatch, Stop, type TrialRun, type Watcher } from "./watcher.ts";

/** No further workgroup starts once the memories and their shadows take this many bytes. */
const MOST_FOOTPRINT = 2 ** 30;
/** The steps that one workgroup of a trial run may take. */
const TRIAL_STEPS = 2 ** 26;

/** How dispatches are run. */
export interface ExecutionSettings {
  stepBudget: number;
  sampleSteps: number;
  loopLimit: number;
  seed: number;
  subgroupSize: number;
  laneOrder: LaneOrder;
  instruments: Instrumentation;
  /** For each dispatch, the invocation to trace, if any. */
  traced: readonly ({ workgroup: number; invocation: number } | undefined)[];
  traceLimit?: number;
}

/** How many workgroups ran to their end. */
export interface WorkgroupCount {
  run: number;
  total: number;
}

/** One run of a sequence of dispatches, from their first bytes. The same settings give the same. */
export class Execution {
  readonly memories: ReadonlyMap<string, Memory>;
  readonly tracer: Tracer;
  /** For each dispatch that has ended. */
  readonly counts: WorkgroupCount[] = [];
  steps = 0;
  readonly #settings: ExecutionSettings;
  #time = 0;

  constructor(memories: ReadonlyMap<string, Memory>, settings: ExecutionSettings) {
    this.memories = memories;
    this.tracer = new Tracer(settings.traceLimit);
    this.#settings = settings;
  }

  *run(
    dispatches: readonly PreparedDispatch[],
    watch: (dispatch: RunningDispatch) => Watcher[],
  ): Pausing<void> {
    for (const prepared of dispatches) {
      const dispatch = this.#open(prepared, this.memories, this.#settings.loopLimit);
      dispatch.attach(watch(dispatch));
      for (const watcher of dispatch.watchers) {
        for (const trial of watcher.trials?.() ?? []) yield* this.#runTrial(prepared, trial);
      }
      const count = yield* this.#runWorkgroups(dispatch, dispatches.length - prepared.index);
      for (const watcher of dispatch.watchers) watcher.end?.();
      if (count.run < count.total) doubtWrites(dispatch);
      this.counts.push(count);
      this.steps += dispatch.steps;
      this.#time = dispatch.now;
    }
  }

  #open(
    prepared: PreparedDispatch,
    buffers: ReadonlyMap<string, Memory>,
    loopLimit: number,
  ): DispatchRun {
    const { instruments, traced, subgroupSize } = this.#settings;
    const memories = prepared.variables.map(({ variable, buffer, size }: BoundVariable) =>
      buffer === undefined ? new Memory(size, variable.grain) : buffers.get(buffer)!
    );
    const program = prepared.shader.program({
      ...instruments,
      taints: instruments.taints || memories.some((it) => it.isTainted),
      traces: traced[prepared.index] !== undefined,
    });
    const settings = { loopLimit, subgroupSize };
    const dispatch = new DispatchRun(prepared, program, memories, this.#time, settings);
    dispatch.tracer = this.tracer;
    return dispatch;
  }

  #schedulerOf(dispatch: DispatchRun): Scheduler {
    const { seed, laneOrder } = this.#settings;
    const { program: { workgroupSize: [x, y, z] }, subgroupSize } = dispatch;
    const lanes = dealLanes(x * y * z, subgroupSize, laneOrder, seededRandom(seed));
    return new Scheduler(dispatch, lanes, subgroupSize);
  }

  *#runTrial(prepared: PreparedDispatch, trial: TrialRun): Pausing<void> {
    const copies = new Map(Array.from(this.memories, ([name, memory]) => [name, memory.fork()]));
    const dispatch = this.#open(prepared, copies, trial.loopLimit);
    dispatch.attach([trial.watch(dispatch)]);
    const scheduler = this.#schedulerOf(dispatch);
    for (const workgroup of trial.workgroups) {
      if (!(yield* attempt(scheduler, workgroup, dispatch.steps + TRIAL_STEPS))) break;
    }
  }

  *#runWorkgroups(dispatch: DispatchRun, left: number): Pausing<WorkgroupCount> {
    const { stepBudget, sampleSteps, seed } = this.#settings;
    const { grid, begun, program } = dispatch;
    const [scheduler, total] = [this.#schedulerOf(dispatch), grid[0] * grid[1] * grid[2]];
    const allowance = new Allowance(stepBudget - this.steps, sampleSteps - this.steps, left, total);
    // A workgroup that waits for an earlier one can end only if that one has run.
    const mayWait = program.sites.some(({ polls, variable }) =>
      polls && program.variables[variable!].space === "storage"
    );
    const order = stepBudget === Infinity || mayWait
      ? inOrder(grid)
      : bySample(grid, seededRandom(seed));
    let traced = this.#settings.traced[dispatch.index];
    let run = 0;
    for (const workgroup of order) {
      const cutoff = allowance.cutoffAfter(dispatch.steps, begun.length, run);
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
    for (const cells of shadows) footprint += cells.footprint;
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
