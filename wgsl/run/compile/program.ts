// What the compiler hands to the scheduler and the checks.

import type { Place } from "../../read/syntax/error.ts";
import type { Leaf, MatrixShape, Type } from "../../read/values/types.ts";

// A taint is a set of bits that goes with a value, and says what the value depends on. Suspects get
// the bits above these eight.

/** Memory that a skipped workgroup might have written. */
export const UNKNOWN = 1;
/** The order in which atomics happened to run. */
export const ATOMIC_ORDER = 2;
/** How a texture was filtered. */
export const FILTERING = 4;
/** A float that was turned into bits or a choice. */
export const FLOAT_BITS = 8;
/** The taints of values that are sound, but that a GPU may rightly compute otherwise. */
export const LOOSE: number = ATOMIC_ORDER | FILTERING | FLOAT_BITS;

/** A bit for each byte of a word, from the lowest, that the suspects in the taint may have changed. */
export const BYTES = 0xf0;
const FIRST_BYTE = 0x10;

/** The taint of a value any part of which may depend on one that has `taint`. */
export function widened(taint: number): number {
  return taint & BYTES ? taint | BYTES : taint;
}

/** The bits that may be other in a word that has `taint`. */
export function doubtfulBits(taint: number): number {
  let bits = taint & UNKNOWN ? -1 : 0;
  for (let byte = 0; byte < 4; byte++) if (taint & FIRST_BYTE << byte) bits |= 0xff << 8 * byte;
  return bits;
}

/** `taint` for a word in which only `bits` are in doubt. With none, it has no suspects. */
export function narrowed(taint: number, bits: number): number {
  let bytes = 0;
  for (let byte = 0; byte < 4; byte++) if (bits & 0xff << 8 * byte) bytes |= FIRST_BYTE << byte;
  return bytes ? taint & ~BYTES | bytes : taint & (UNKNOWN | LOOSE);
}

/** The built-in functions that have no value for some finite arguments. They give a NaN here. */
export const PARTIAL_FUNCTIONS: ReadonlySet<string> = new Set(
  "acos acosh asin atan2 atanh inverseSqrt log log2 normalize pow smoothstep sqrt".split(" "),
);

/** The barrier that orders each address space. */
export const BARRIERS: Readonly<Partial<Record<SharedVariable["space"], string>>> = {
  workgroup: "workgroupBarrier",
  storage: "storageBarrier",
  handle: "textureBarrier",
};

/** The operation in the name of an atomic or a subgroup function. */
export const COMBINERS: Readonly<Record<string, string>> = {
  ...{ Add: "+", Sub: "-", Mul: "*", Min: "min", Max: "max" },
  ...{ And: "&", Or: "|", Xor: "^", All: "&", Any: "|" },
};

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

/** An `update` is an atomic read-modify-write. */
export type AccessKind = "read" | "write" | "atomic load" | "atomic store" | "update";

/** Code that lanes enter and leave together: it has no branch, call or wait in it. */
export interface Stretch {
  /** Its operations on scalars, and those that are on floats. */
  operations: number;
  flops: number;
  /** The sites of its accesses to storage and workgroup memory. */
  accesses: number[];
}

/** A place in the shader that a check may have to name. Compiled code knows it by its number. */
export interface Site extends Place {
  id: number;
  /** What is indexed, what is traced, or the function or operator that is applied. */
  text: string;
  /** For an index: what it counts, if not elements. */
  unit?: string;
  /** For an access to shared memory: what it does, and the index of its variable. */
  access?: AccessKind;
  variable?: number;
  /** For a plain or atomic access: its type's alignment, and its runs of bytes. */
  layout?: { align: number; runs: readonly { start: number; end: number }[] };
  /** For a stretch of code. */
  stretch?: Stretch;
  /** For a write to part of a vector: the vector. */
  vector?: Type;
  /** For an atomic load: whether the loop around it may be waiting for another value. */
  polls?: boolean;
  /** For a traced value. */
  type?: Type;
  /** For a barrier: the memory that it orders. */
  orders?: SharedVariable["space"];
  /** For a subgroup function. */
  exchange?: { leaf: Leaf; width: number };
  /** For a function of subgroup matrices: the shapes of its result and operands, in that order. */
  matrices?: { shapes: readonly MatrixShape[]; isColumnMajor?: boolean; stride?: number };
  /** For a loop: what in it depends on other invocations. */
  awaits?: { collectives: boolean; atomics: boolean; otherWorkgroups: boolean };
}

/** A variable that invocations share. A `handle` is a texture or a sampler. */
export interface SharedVariable {
  name: string;
  type: Type;
  space: "storage" | "workgroup" | "uniform" | "handle";
  /** The fewest bytes that any compiled statement accesses alone. */
  grain: number;
  /** Whether it is declared so that it may be written. */
  isWritable: boolean;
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
  /** With `logs`, for each function and loop: the stretch that each entry of its row counts, or 0. */
  rowLayouts: readonly (readonly number[])[];
}

/** What a program does besides computing. Each costs time, so each is compiled only if needed. */
export interface Instrumentation {
  /** Carries a taint with each value, and tells of the NaNs that operators make. */
  taints?: boolean;
  /** Records the values of one invocation. */
  traces?: boolean;
  /** Writes each stretch of code that runs, and its accesses, to an `ExecutionLog`. */
  logs?: boolean;
}
