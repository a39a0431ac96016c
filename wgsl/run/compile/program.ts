// What the compiler hands to the machine that runs its code.

import type { Place } from "../../read/syntax/error.ts";
import type { Leaf, Type } from "../../read/values/types.ts";

/**
 * A taint says what a value depends on. This bit stands for memory that a skipped workgroup might
 * have written; each higher one for a read out of bounds.
 */
export const UNKNOWN = 1;

/** What a function yields to let the other invocations run. Any other number is a site. */
export const PAUSE = 0;

/** The built-in values, by their first slot in an invocation's own memory. */
export const INPUTS = {
  local_invocation_id: 0,
  global_invocation_id: 3,
  workgroup_id: 6,
  num_workgroups: 9,
  local_invocation_index: 12,
  global_invocation_index: 13,
  workgroup_index: 14,
  subgroup_invocation_id: 15,
  subgroup_size: 16,
  subgroup_id: 17,
  num_subgroups: 18,
} as const;

/** Where a subgroup function finds its data and leaves its result, and its second argument. */
export const [EXCHANGE_SLOT, LANE_SLOT, FIRST_FREE_SLOT] = [19, 23, 24];

/** A place in the shader that the machine may have to name. Code knows it by its number alone. */
export interface Site extends Place {
  /** What is indexed, what is traced, or the function that is called. */
  text: string;
  /** For an access to shared memory. */
  access?: "read" | "write" | "component write";
  /** For a traced value. */
  type?: Type;
  /** For a barrier: the memory that it orders. */
  orders?: "workgroup" | "storage" | "handle";
  /** For a subgroup function. */
  exchange?: { leaf: Leaf; width: number };
  /** For a loop: what in it depends on other invocations. */
  awaits?: { collectives: boolean; atomics: boolean; otherWorkgroups: boolean };
}

/** A variable that invocations share. */
export interface SharedVariable {
  name: string;
  type: Type;
  space: "storage" | "workgroup" | "uniform";
  /** `GROUP:BINDING`, if it has those. */
  key?: string;
  /** Whether any compiled statement writes it. */
  isWritten: boolean;
}

/** An entry point as JavaScript. It holds no state, so any number of runs may share it. */
export interface CpuProgram {
  /** Runs one invocation. If `isResumable`, it is a generator function. */
  entry: (invocation: unknown, depth: number, control: number) => Iterator<number> | undefined;
  isResumable: boolean;
  workgroupSize: readonly [number, number, number];
  /** The width that its `@subgroup_size` asks for. */
  subgroupSize?: number;
  /** The scalars in an invocation's own memory. */
  slots: number;
  /** Site 0 is unused. */
  sites: readonly Site[];
  variables: readonly SharedVariable[];
  /** Whether a loop may wait on an earlier workgroup, which must then have run. */
  waitsForWorkgroups: boolean;
}

/** What a program does besides computing. Each costs time, so each is compiled only if needed. */
export interface Instrumentation {
  taints: boolean;
  traces: boolean;
}
