import { Allowance } from "./allowance.ts";
import { type Binding, memoriesFor, workgroupMemory } from "./bindings.ts";
import { DispatchRun, type RunSession, Stop } from "./dispatch.ts";
import { Findings } from "./findings.ts";
import type { BufferState, Launches, RunCoverage, Sanitized, SanitizeOptions } from "./launches.ts";
import type { Memory } from "./memory.ts";
import type { Who } from "./reporter.ts";
import { bySample, inOrder, seededRandom } from "./sampling.ts";
import { type Progress, Scheduler } from "./scheduler.ts";
import type { CachedShader } from "./shader_cache.ts";
import { dealLanes } from "./subgroups.ts";
import { MemoryView } from "./view.ts";

/** The iterations and calls that one invocation may make, unless the options say otherwise. */
export const STEP_BUDGET: number = 2 ** 24;

/** No further workgroup starts once the shadows of the buffers take this many bytes. */
const MOST_FOOTPRINT = 2 ** 30;

/** A dispatch that is known to be able to run. */
export interface Step {
  index: number;
  code: string;
  shader: CachedShader;
  grid: readonly number[];
  bindings: readonly Binding[];
  traced?: Who;
}

/** One pass over all the dispatches. */
export class Run {
  /** The index of the dispatch under way. */
  reached = 0;
  readonly #launches: Launches;
  readonly #steps: readonly Step[];
  readonly #options: SanitizeOptions;
  readonly #session: RunSession;
  readonly #memories: Map<string, Memory>;

  /** Without `followsReads` it is faster, but throws a `Stop` at the first read out of bounds. */
  constructor(
    launches: Launches,
    steps: readonly Step[],
    options: SanitizeOptions,
    followsReads: boolean,
  ) {
    this.#launches = launches;
    this.#steps = steps;
    this.#options = options;
    this.#memories = memoriesFor(launches, steps.flatMap((it) => it.bindings));
    this.#session = {
      findings: new Findings(),
      trace: [],
      traceLimit: options.trace?.limit ?? 1000,
      traceIsCut: false,
      stepBudget: options.stepBudget ?? STEP_BUDGET,
      followsReads,
      time: 0,
    };
  }

  /** Runs until about `deadline`, in the time of `performance.now`. */
  *run(deadline: number): Progress<Sanitized> {
    const dispatches: RunCoverage[] = [];
    for (const step of this.#steps) dispatches.push(yield* this.#dispatch(step, deadline));
    const [run, total] = (["run", "total"] as const)
      .map((key) => dispatches.reduce((sum, it) => sum + it[key], 0));
    const memories = [...this.#memories];
    const taints = memories.filter(([name]) => this.#launches.buffers[name].role !== "scratch")
      .reduce((all, [, memory]) => all | memory.taints(), 0);
    const { findings, trace, traceIsCut } = this.#session;
    return {
      ran: true,
      findings: findings.conclude(taints),
      coverage: { run, total, whole: run === total, dispatches },
      buffers: Object.fromEntries(memories.map(([name, memory]) => [name, stateOf(memory)])),
      usesSubgroups: this.#steps.some(({ shader }) => shader.usesSubgroups),
      trace,
      traceIsCut,
    };
  }

  #prepare({ index, code, shader, grid, bindings, traced }: Step): DispatchRun {
    const memories = bindings.map(({ variable, buffer }) =>
      variable.space === "workgroup" ? workgroupMemory(variable) : this.#memories.get(buffer)!
    );
    const taints = this.#session.followsReads || memories.some((it) => it.isTainted);
    const program = shader.program({ taints, traces: traced !== undefined });
    const dispatch = new DispatchRun(this.#session, { index, code, program, grid });
    dispatch.views = bindings.map(({ variable, offset, size }, i) => {
      const clock = dispatch.clocks[variable.space === "workgroup" ? "workgroup" : "storage"];
      return new MemoryView(variable, memories[i], offset, size, dispatch, clock);
    });
    return dispatch;
  }

  *#dispatch(step: Step, deadline: number): Progress<RunCoverage> {
    const { seed = 1, laneOrder = "linear" } = this.#options;
    const { grid, traced } = step;
    this.reached = step.index;
    const dispatch = this.#prepare(step);
    const { workgroupSize: [x, y, z], waitsForWorkgroups } = dispatch.subject.program;
    const subgroupSize = dispatch.subject.program.subgroupSize ?? this.#options.subgroupSize ?? 32;
    const random = seededRandom(seed);
    const lanes = dealLanes(x * y * z, subgroupSize, laneOrder, random);
    const scheduler = new Scheduler(dispatch, lanes, subgroupSize);
    const total = grid[0] * grid[1] * grid[2];
    const order = deadline === Infinity || waitsForWorkgroups
      ? inOrder(grid)
      : bySample(grid, random);

    const allowance = new Allowance(deadline, this.#steps.length - step.index, total);
    let run = 0;
    let isStopped = false;
    let awaitsTrace = traced !== undefined;
    const attempt = function* (workgroup: number, until: number): Progress<void> {
      const isTraced = workgroup === traced?.workgroup;
      awaitsTrace &&= !isTraced;
      dispatch.deadline = isTraced ? Infinity : until;
      try {
        yield* scheduler.run(workgroup, isTraced ? traced.invocation : undefined);
        run++;
      } catch (error) {
        if (!(error instanceof Stop) || error.scope === "run") throw error;
        isStopped = error.scope === "dispatch";
      }
    };
    for (const workgroup of order) {
      const until = allowance.deadlineAfter(dispatch.begun.length, run);
      if (until === undefined || isStopped || this.#isFull()) break;
      yield* attempt(workgroup, until);
    }
    if (awaitsTrace) yield* attempt(traced!.workgroup, Infinity);
    if (run < total) doubtWrites(dispatch);
    return { run, total };
  }

  #isFull(): boolean {
    let footprint = 0;
    for (const memory of this.#memories.values()) footprint += memory.footprint;
    return footprint > MOST_FOOTPRINT;
  }
}

/** Marks what the workgroups that did not finish might have written. */
function doubtWrites(dispatch: DispatchRun): void {
  const isFinished = (time: number): boolean => dispatch.begunAt(time).isFinished;
  for (const { variable, memory, start, size } of dispatch.views) {
    if (!variable.isWritten || variable.space === "workgroup") continue;
    memory.doubt([start, start + size], dispatch.clocks.storage.dispatchStart, isFinished);
  }
}

function stateOf(memory: Memory): BufferState {
  return {
    size: memory.size,
    read: (offset, size) => memory.read(offset, size),
    written: () => memory.written(false),
    trusted: () => memory.written(true),
  };
}
