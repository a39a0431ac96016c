// What the command gives the page, and what the page and its worker say to each other.

import type { Results } from "../../bench/results/results.ts";
import type { DType, Feature, Limits } from "../../kernels/runtime/mod.ts";

/** An operation as the workbench offers it. */
export interface WorkbenchOperation {
  family: string;
  name: string;
  /** What a shape's sizes mean. */
  axes?: readonly string[];
  starters: Partial<Record<DType, string>>;
}

/** What one `case` of a suite offers. */
export interface PackedTensors {
  metadata: Readonly<Record<string, string>>;
  tensors: [name: string, { dtype: DType; shape: readonly number[]; base64: string }][];
}

/** A suite with every file that it reads, by their paths from its own folder. */
export interface PackedSuite {
  /** Its own file, which is among `texts`. */
  name: string;
  texts: [path: string, text: string][];
  /** References, as JavaScript with no imports. */
  modules: [path: string, code: string][];
  tensors: [spec: string, PackedTensors][];
}

/** What `kgauge page` embeds. */
export interface PageData {
  /** The worker's script. */
  worker: string;
  operations: WorkbenchOperation[];
  /** A saved document. */
  sample: unknown;
  suite?: PackedSuite;
}

/** Work that gives a run. */
export type Task =
  | { kind: "selftest" | "peaks" | "bench" }
  | { kind: "suite" | "workbench"; suite: PackedSuite };

/** All that a worker is asked in its life. `from` skips the jobs that another worker finished. */
export type TaskRequest = { kind: "describe" } | { kind: "run"; task: Task; from: number };

export interface DeviceDescription {
  device: Results["device"];
  features: Feature[];
  limits: Limits;
}

/** An error, as plain data. One from the compiler has a place. */
export interface Failure {
  name: string;
  message: string;
  file?: string;
  line?: number;
  column?: number;
}

/** `run` has only the results since the last message. `done` jobs are over, and `next` has begun. */
export interface TaskProgress {
  kind: "progress";
  run: Results;
  done: number;
  total: number;
  next?: string;
}

/** What a worker says. Any but progress is its last word. */
export type WorkerReply =
  | TaskProgress
  | { kind: "described"; description: DeviceDescription }
  | { kind: "finished" }
  | { kind: "failed"; failure: Failure };
