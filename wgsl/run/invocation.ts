import { INPUTS } from "./compile/program.ts";

/** The state of one invocation. Compiled code uses these fields by name. */
export class Invocation {
  /** Its own memory: built-in values, variables that are indexed, and results of functions. */
  readonly values: Float64Array;
  /** The same memory, for 64-bit integers. */
  readonly longs: BigInt64Array;
  /** The same slots, for subgroup matrices. */
  readonly matrices: unknown[] = [];
  readonly taints: Int32Array;
  /**
   * Where it waits: for each loop around it a site and a count, for each call a site, and last
   * the site of the barrier or subgroup function. The first `depth` entries count.
   */
  readonly path: number[] = [];
  depth = 0;
  /** Its `local_invocation_index`. */
  index = 0;
  isTraced = false;
  /** The iterations and calls that are left until its next checkpoint, and those granted so far. */
  countdown = 0;
  iterations = 0;
  /** What it passes to a function of subgroup matrices, their taint, and what it gets back. */
  operands: readonly unknown[] = [];
  operandTaint = 0;
  result: unknown = 0;
  state: "ready" | "exchanging" | "at barrier" | "done" = "ready";
  /** The site at which it waits. */
  site = 0;
  /** When one of its loops was last seen to repeat a state. */
  repeated: { changes: number; count: number } | undefined = undefined;
  resumption: Iterator<number> | undefined = undefined;

  /** `dispatch` is the `DispatchRun` that it is part of. */
  constructor(readonly dispatch: unknown, slots: number) {
    this.values = new Float64Array(slots);
    this.longs = new BigInt64Array(this.values.buffer);
    this.taints = new Int32Array(slots);
  }

  /** Its place in its subgroup. */
  get lane(): number {
    return this.values[INPUTS.subgroup_invocation_id];
  }
}

/** Negative if `a` waits at an earlier point of the execution than `b`, and 0 at the same. */
function compareProgress(a: Invocation, b: Invocation): number {
  for (let i = 0; i < a.depth && i < b.depth; i++) {
    if (a.path[i] !== b.path[i]) return a.path[i] - b.path[i];
  }
  return a.depth - b.depth;
}

/** Those that wait at the earliest point. The others are ahead, where these may yet join them. */
export function hindmost(waiting: readonly Invocation[]): Invocation[] {
  let found: Invocation[] = [];
  for (const invocation of waiting) {
    const order = found.length === 0 ? 0 : compareProgress(invocation, found[0]);
    if (order < 0) found = [];
    if (order <= 0) found.push(invocation);
  }
  return found;
}
