// The one interface between the executor and the checks. docs/executor.md explains it.

import type { Site } from "./compile/program.ts";
import type { Invocation } from "./invocation.ts";
import type { MemoryView } from "./view.ts";

/**
 * Hears of an access to `size` bytes of a variable: after a write or an `atomicStore`, and before
 * any other. `taint` is that of its address and of an atomic's operands, and `control` that of the
 * conditions that led to it.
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
}

/** Thrown through compiled code to stop it. `scope` says how much is given up. */
export class Stop {
  constructor(readonly scope: "workgroup" | "dispatch" | "execution") {}
}
