// What counting a launch gives. docs/explain.md defines each count.

import type { Place } from "../../read/syntax/error.ts";

/** The bytes that storage moves at a time, and those of one word of a bank. */
export const [SECTOR_BYTES, WORD_BYTES] = [32, 4];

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
  /** The distinct bytes that it reads, plus those that it writes. */
  neededBytes: number;
  /** The 128-byte lines of storage that its requests touch, each as often as it is requested. */
  cacheLines: number;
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
