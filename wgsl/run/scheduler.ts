import { INPUTS, PAUSE } from "./compile/program.ts";
import { coordinatesOf } from "./describe.ts";
import type { DispatchRun } from "./dispatch.ts";
import { hindmost, type Invocation } from "./invocation.ts";
import { exchange } from "./subgroups.ts";

/** Work that stops now and then, so that its caller may do something else. */
export type Progress<T> = Generator<void, T, void>;

/** How many times invocations are run between two looks at the clock. */
const PATIENCE = 256;
/** About what it costs to run an invocation once, in steps of a loop. */
const STEPS_PER_TURN = 8;

/** Runs workgroups. Each invocation goes as far as it can alone, and then waits for the others. */
export class Scheduler {
  readonly #dispatch: DispatchRun;
  /** For each subgroup, the local index of each lane. */
  readonly #lanes: readonly (readonly number[])[];
  /** The built-in values of each invocation that are the same in every workgroup. */
  readonly #inputs: Float64Array[] = [];
  #turns = 0;

  constructor(dispatch: DispatchRun, lanes: readonly (readonly number[])[], subgroupSize: number) {
    this.#dispatch = dispatch;
    this.#lanes = lanes;
    const { grid, program: { workgroupSize } } = dispatch.subject;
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

  /** Runs one workgroup, and traces its invocation `traced`. It may throw a `Stop`. */
  *run(workgroup: number, traced?: number): Progress<void> {
    const dispatch = this.#dispatch;
    const { session, clocks, invocations, subject: { program, grid } } = dispatch;
    const time = ++session.time;
    const record = { workgroup, time, isFinished: false };
    dispatch.begun.push(record);
    dispatch.workgroupSteps = dispatch.effort = 0;
    for (const clock of [clocks.storage, clocks.workgroup]) clock.workgroupStart = clock.now = time;
    for (const { variable, memory } of dispatch.views) {
      if (variable.space === "workgroup") memory.clear();
    }
    const id = coordinatesOf(workgroup, grid);
    for (let index = 0; index < this.#inputs.length; index++) {
      const invocation = invocations[program.isResumable ? index : 0];
      this.#prepare(invocation, index, workgroup, id);
      invocation.isTraced = index === traced;
      dispatch.current = invocation;
      dispatch.running = index;
      invocation.resumption = program.entry(invocation, 0, 0);
      if (this.#isDue()) yield;
    }
    while (program.isResumable) {
      for (const invocation of invocations) {
        if (invocation.state !== "ready") continue;
        this.#resume(invocation);
        if (this.#isDue()) yield;
      }
      if (!this.#release(workgroup)) break;
    }
    record.isFinished = true;
  }

  #prepare(invocation: Invocation, index: number, workgroup: number, id: readonly number[]): void {
    const { grid, program: { workgroupSize } } = this.#dispatch.subject;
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
    invocation.fuel = invocation.steps = 0;
    invocation.state = "ready";
    invocation.repeated = undefined;
  }

  #resume(invocation: Invocation): void {
    const dispatch = this.#dispatch;
    dispatch.current = invocation;
    dispatch.running = invocation.index;
    const { done, value: site } = invocation.resumption!.next();
    if (done) invocation.state = "done";
    else if (site !== PAUSE) {
      invocation.site = site;
      invocation.state = dispatch.sites[site].orders ? "at barrier" : "exchanging";
    }
  }

  /** Lets waiting invocations go on. Returns whether any has more to do. */
  #release(workgroup: number): boolean {
    const { invocations, sites, clocks, session, reporter } = this.#dispatch;
    if (invocations.some(({ state }) => state === "exchanging")) {
      for (const indices of this.#lanes) {
        const lanes = indices.map((index) => invocations[index]);
        if (lanes.some(({ state }) => state === "ready")) continue;
        const active = hindmost(lanes.filter(({ state }) => state === "exchanging"));
        if (active.length > 0) exchange(sites[active[0].site], active);
        for (const lane of active) lane.state = "ready";
      }
    }
    if (invocations.some(({ state }) => state === "ready")) return true;

    const arrived = hindmost(invocations.filter(({ state }) => state === "at barrier"));
    if (arrived.length === 0) return false;
    for (const invocation of arrived) invocation.state = "ready";
    const absent = invocations.find(({ state }) => state !== "ready");
    if (absent) reporter.nonUniform(arrived, absent, workgroup);
    const { orders } = sites[arrived[0].site];
    if (orders === "storage" || orders === "workgroup") clocks[orders].now = ++session.time;
    return true;
  }

  /** Whether it is time to let the caller in. Past the deadline, it stops the workgroup. */
  #isDue(): boolean {
    const dispatch = this.#dispatch;
    if (++this.#turns % PATIENCE === 0) dispatch.spend(PATIENCE * STEPS_PER_TURN);
    else if (!dispatch.isLate) return false;
    dispatch.isLate = false;
    return true;
  }
}
