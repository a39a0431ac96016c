import { INPUTS, PAUSE, type Site } from "./compile/program.ts";
import { coordinatesOf, countOf } from "./describe.ts";
import type { DispatchRun } from "./dispatch_run.ts";
import { hindmost, type Invocation } from "./invocation.ts";
import { applyToMatrices } from "./matrices.ts";
import { dealLanes, exchange, type LaneOrder } from "./subgroups.ts";

/** Work that stops now and then, so that its caller may do something else. */
export type Pausing<T> = Generator<void, T, void>;

/** The steps between two chances for the caller to do something else. */
const PAUSE_EVERY = 2 ** 20;
/** About what it costs to start an invocation. */
const STEPS_TO_START = 64;

/** Runs workgroups. Each invocation goes as far as it can alone, and then waits for the others. */
export class Scheduler {
  readonly #dispatch: DispatchRun;
  /** For each subgroup, the local index of each lane. */
  readonly #lanes: readonly (readonly number[])[];
  /** The built-in values of each invocation that are the same in every workgroup. */
  readonly #inputs: Float64Array[] = [];
  #nextPause = PAUSE_EVERY;

  constructor(dispatch: DispatchRun, laneOrder: LaneOrder, random: () => number) {
    const { grid, subgroupSize, program: { workgroupSize } } = dispatch;
    const lanes = dealLanes(countOf(workgroupSize), subgroupSize, laneOrder, random);
    this.#dispatch = dispatch;
    this.#lanes = lanes;
    lanes.forEach((indices, subgroup) =>
      indices.forEach((index, lane) => {
        const inputs = this.#inputs[index] = new Float64Array(INPUTS.num_subgroups + 1);
        inputs.set(coordinatesOf(index, workgroupSize), INPUTS.local_invocation_id);
        inputs.set(grid, INPUTS.num_workgroups);
        inputs[INPUTS.local_invocation_index] = index;
        inputs[INPUTS.subgroup_invocation_id] = lane;
        inputs[INPUTS.subgroup_size] = subgroupSize;
        inputs[INPUTS.subgroup_id] = subgroup;
        inputs[INPUTS.num_subgroups] = lanes.length;
      })
    );
  }

  /**
   * Runs one workgroup, and traces its invocation `traced`. It throws a `Stop` if the workgroup does
   * not end, or not before the dispatch has taken `cutoff` steps.
   */
  *run(workgroup: number, cutoff: number, traced?: number): Pausing<void> {
    const dispatch = this.#dispatch;
    const { invocations, program, grid } = dispatch;
    dispatch.cutoff = cutoff;
    dispatch.begin(workgroup);
    const id = coordinatesOf(workgroup, grid);
    for (let index = 0; index < this.#inputs.length; index++) {
      const invocation = invocations[program.isResumable ? index : 0];
      this.#prepare(invocation, index, workgroup, id);
      invocation.isTraced = index === traced;
      dispatch.current = invocation;
      dispatch.steps += STEPS_TO_START;
      dispatch.log?.resume(index);
      invocation.resumption = program.entry(invocation, 0, 0);
      if (this.#isDue()) yield;
    }
    while (program.isResumable) {
      for (const invocation of invocations) {
        if (invocation.state !== "ready") continue;
        this.#resume(invocation);
        if (this.#isDue()) yield;
      }
      if (!this.#release()) break;
    }
    dispatch.workgroup.isFinished = true;
  }

  #prepare(invocation: Invocation, index: number, workgroup: number, id: readonly number[]): void {
    const { grid, program: { workgroupSize } } = this.#dispatch;
    const { values } = invocation;
    values.set(this.#inputs[index]);
    let flat = 0;
    for (let axis = 2; axis >= 0; axis--) {
      const global = id[axis] * workgroupSize[axis] + values[INPUTS.local_invocation_id + axis];
      values[INPUTS.workgroup_id + axis] = id[axis];
      values[INPUTS.global_invocation_id + axis] = global;
      flat = flat * grid[axis] * workgroupSize[axis] + global;
    }
    values[INPUTS.global_invocation_index] = flat;
    values[INPUTS.workgroup_index] = workgroup;
    invocation.index = index;
    invocation.countdown = invocation.iterations = 0;
    invocation.state = "ready";
    invocation.repeated = undefined;
  }

  #resume(invocation: Invocation): void {
    const dispatch = this.#dispatch;
    dispatch.current = invocation;
    dispatch.log?.resume(invocation.index);
    const { done, value: site } = invocation.resumption!.next();
    if (done) invocation.state = "done";
    else if (site !== PAUSE) {
      invocation.site = site;
      invocation.state = dispatch.program.sites[site].orders ? "at barrier" : "exchanging";
    }
  }

  /** Lets waiting invocations go on. Returns whether any has more to do. */
  #release(): boolean {
    const dispatch = this.#dispatch;
    const { invocations } = dispatch;
    if (invocations.some(({ state }) => state === "exchanging")) {
      for (const indices of this.#lanes) this.#exchange(indices.map((index) => invocations[index]));
    }
    if (invocations.some(({ state }) => state === "ready")) return true;

    const arrived = hindmost(invocations.filter(({ state }) => state === "at barrier"));
    if (arrived.length === 0) return false;
    const barrier = dispatch.lastBarrier = this.#meet(arrived, invocations);
    dispatch.orderedAt[barrier.orders!].time = ++dispatch.now;
    return true;
  }

  /** Carries out the subgroup function at which a subgroup's hindmost lanes wait. */
  #exchange(lanes: readonly Invocation[]): void {
    const dispatch = this.#dispatch;
    if (lanes.some(({ state }) => state === "ready")) return;
    const active = hindmost(lanes.filter(({ state }) => state === "exchanging"));
    if (active.length === 0) return;
    const site = this.#meet(active, lanes);
    if (site.matrices) applyToMatrices(dispatch, site, active);
    else exchange(site, active, (reader, lane) => dispatch.inactiveLane(site, reader, lane));
  }

  #meet(arrived: readonly Invocation[], group: readonly Invocation[]): Site {
    const site = this.#dispatch.program.sites[arrived[0].site];
    for (const invocation of arrived) invocation.state = "ready";
    for (const watcher of this.#dispatch.watchers) watcher.meet?.(site, arrived, group);
    return site;
  }

  /** Whether it is time to let the caller in. Past the cutoff, it stops the workgroup. */
  #isDue(): boolean {
    const { steps, cutoff } = this.#dispatch;
    if (steps > cutoff) this.#dispatch.abandon();
    if (steps < this.#nextPause) return false;
    this.#nextPause = steps + PAUSE_EVERY;
    return true;
  }
}
