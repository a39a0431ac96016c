// The one interface between the executor and the checks. docs/executor.md explains it.

import type { Cells } from "./cells.ts";
import type { CpuProgram, SharedVariable, Site } from "./compile/program.ts";
import type { Invocation } from "./invocation.ts";
import type { ExecutionLog } from "./log.ts";
import type { CachedShader } from "./shader_cache.ts";
import type { MemoryView } from "./view.ts";

/** A workgroup that has begun. */
export interface BegunWorkgroup {
  /** Its flat index, with x fastest. */
  readonly index: number;
  readonly time: number;
  isFinished: boolean;
}

/** A dispatch as a check sees it. Time moves on with each workgroup, and with each barrier. */
export interface RunningDispatch {
  /** Its place in the sequence. */
  readonly index: number;
  readonly shader: CachedShader;
  readonly program: CpuProgram;
  readonly grid: readonly number[];
  readonly workgroup: BegunWorkgroup;
  /** The invocation that is running. */
  readonly current: Invocation;
  /** The time, and what it was before the first workgroup. */
  readonly now: number;
  readonly startTime: number;
  /** For each address space, the time of the workgroup's last barrier for it, or of its start. */
  readonly orderedAt: Readonly<Record<SharedVariable["space"], { readonly time: number }>>;
  /** What the workgroup has executed, if a check needs `logs`. It is cleared after `begin`. */
  readonly log?: ExecutionLog;
  /** The barrier that was passed last. */
  readonly lastBarrier?: Site;
  /** The workgroup that was running at a time. */
  workgroupAt(time: number): BegunWorkgroup;
  /** Such as "invocation 3 of workgroup (1, 2)". By default, the one that is running. */
  nameOf(invocation?: number, workgroup?: number): string;
  /** New room for `width` integers for each cell of a view's memory. */
  shadowOf(view: MemoryView, width: number): Cells;
}

/**
 * Hears of an access to `size` bytes of a variable: after a write or an `atomicStore`, and before
 * any other.
 * `taint` is that of its address and of an atomic's operands, and `control` that of the conditions
 * that led to it.
 */
export type AccessListener = (offset: number, size: number, taint: number, control: number) => void;

/**
 * Why a loop is given up: it `repeats` a state; it `waits`, repeating a state that only another
 * workgroup can change; or it `overruns` the limit on iterations.
 */
export type StuckCause = "repeats" | "waits" | "overruns";

/** Watches one dispatch. A number that a method returns is added to the taint of the value. */
export interface Watcher {
  /** Called once for each access in the source. An access with no listener costs nothing. */
  access?(site: Site, view: MemoryView): AccessListener | undefined;
  /** A workgroup is about to run. */
  begin?(): void;
  /** An index is out of bounds. `index` and `length` have a number for each axis. */
  outside?(site: Site, isWrite: boolean, index: number[], length: readonly number[]): number | void;
  /** An operation gave a NaN, and none of its operands was one or had a doubtful taint. */
  nan?(site: Site, operands: number[]): number | void;
  /** A subgroup function read a lane that is not active. */
  inactiveLane?(site: Site, lane: number): number | void;
  /** An `if` tests a value with a doubtful taint. Returning true sends it the other way. */
  branch?(site: Site, taint: number): boolean;
  /** `arrived` carry out a barrier or a subgroup function, of all that are in `group`. */
  meet?(site: Site, arrived: readonly Invocation[], group: readonly Invocation[]): void;
  stuck?(site: Site, cause: StuckCause): void;
  /** The last workgroup that will run has ended. */
  end?(): void;
  /** Trial runs to make before the dispatch, each on a copy of the memory. */
  trials?(): Iterable<TrialRun>;
}

/** Some workgroups, run with a watcher of their own. It may throw a `Stop` to hold one back. */
export interface TrialRun {
  workgroups: readonly number[];
  /** The iterations and calls that one invocation may make. */
  loopLimit: number;
  watch(dispatch: RunningDispatch): Watcher;
}

/** Thrown through compiled code to stop it. `scope` says how much is given up. */
export class Stop {
  readonly scope: "workgroup" | "dispatch" | "execution";

  constructor(scope: Stop["scope"]) {
    this.scope = scope;
  }
}
