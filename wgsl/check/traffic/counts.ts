// What counting a launch gives. docs/explain.md defines each count.

import type { Place } from "../../read/syntax/error.ts";
import type { SharedVariable, Site } from "../../run/compile/program.ts";

/** The bytes that storage moves at a time. */
export const SECTOR_BYTES = 32;
/** The width of a bank of workgroup memory. */
export const WORD_BYTES = 4;

/**
 * The operations of one subgroup that a core does in the cycle that one transaction takes. It issues
 * four instructions, and a compiler makes about one instruction of two operations in the source.
 */
export const OPERATIONS_PER_CYCLE = 8;

/** The numbers of banks that a model may have. */
export const BANK_COUNTS: readonly number[] = [4, 8, 16, 32, 64, 128];

/** The GPU that the counts are for. */
export interface MemoryModel {
  /** The lanes of a subgroup, which is also the `subgroup_size` that the shader sees. */
  lanes: number;
  /** The banks of workgroup memory, each 4 bytes wide. */
  banks: number;
}

/** NVIDIA's GPUs, which is the model on every device unless another is asked for. */
export const DEFAULT_MODEL: Readonly<MemoryModel> = { lanes: 32, banks: 32 };

/** A load, a store or an atomic in the source, with its cost over the whole launch. */
export interface AccessCounts extends Place {
  variable: string;
  space: "storage" | "workgroup";
  access: "load" | "store" | "atomic";
  /** How often a subgroup executed it. */
  requests: number;
  /** What the requests cost: 32-byte sectors of storage, or passes through the banks. */
  transactions: number;
  /** The fewest transactions that could move the same bytes. */
  ideal: number;
}

/** What a kernel does as a whole, in all its dispatches. */
export interface KernelCounts {
  model: MemoryModel;
  /** The workgroups that were counted. If they are fewer than `of`, every count is scaled up. */
  workgroups: number;
  /** Those that the launch has. */
  of: number;
  /** The bytes of storage in all the sectors that it requests. */
  requestedBytes: number;
  /** The distinct bytes that it reads, plus those that it writes, in storage and in textures. */
  neededBytes: number;
  /** Floating-point operations. A multiply-add counts two. */
  flops: number;
  /** The part of `flops` that subgroup matrices do. */
  matrixFlops: number;
  /** Operations on scalars of any type, each counted once for the subgroup that executes it. */
  instructions: number;
  /** The share of a subgroup's lanes that are active in those, on average. */
  activeShare: number;
  /** The barriers that one workgroup of its costliest dispatch passes, on average. */
  barriers: number;
  /** The workgroup memory of that dispatch. */
  workgroupBytes: number;
  /** The size of that dispatch. */
  grid: { workgroups: number; invocations: number };
}

/** What the subgroups did at one site. */
export class Tally {
  requests = 0;
  /** The active lanes of all those requests together. */
  lanes = 0;
  transactions = 0;
  ideal = 0;

  /** Adds another's counts, `times` over. */
  add(other: Tally, times = 1): this {
    this.requests += other.requests * times;
    this.lanes += other.lanes * times;
    this.transactions += other.transactions * times;
    this.ideal += other.ideal * times;
    return this;
  }
}

/** A request that cost more than it need have. */
export interface Example {
  /** By lane. For a subgroup matrix, by row. */
  offsets: Int32Array;
  /** The bytes that each lane moves at a time, and how many such pieces make its value. */
  size: number;
  pieces: number;
  excess: number;
}

/** What happened at one site, over the whole dispatch. */
export interface CountedSite {
  site: Site;
  tally: Tally;
  /** For an access to storage or workgroup memory. */
  variable?: SharedVariable;
  worst?: Example;
}

/** What one dispatch does. */
export interface CountedDispatch {
  index: number;
  /** The same for dispatches that have the same source. */
  code: string;
  model: MemoryModel;
  /** The workgroups that were counted, and those that it has. */
  workgroups: number;
  of: number;
  workgroupSize: number;
  workgroupBytes: number;
  neededBytes: number;
  sites: CountedSite[];
}

/** An access in the source, over all the dispatches that have that source. */
export interface MergedAccess extends CountedSite {
  variable: SharedVariable;
  /** The first of those dispatches. */
  dispatch: CountedDispatch;
}

export function sumOf<T>(items: readonly T[], value: (item: T) => number): number {
  return items.reduce((sum, item) => sum + value(item), 0);
}

/** About the cycles that a core spends on a site. It serves to rank sites, and predicts no time. */
export function costOf({ site, tally }: CountedSite): number {
  return site.stretch
    ? site.stretch.operations * tally.requests / OPERATIONS_PER_CYCLE
    : tally.transactions;
}
