// The saved format. These types are written out, and not inferred from schema.ts, because a package
// can publish only explicit types, and the schema checks only the fields that kgauge reads back.

import type { Launch, LaunchShape } from "../../kernels/runtime/mod.ts";
import type { AccessCounts, KernelCounts, MemoryModel, SanitizerFinding } from "../../wgsl/mod.ts";

export type { AccessCounts, KernelCounts, MemoryModel };

/** The version of the saved format. */
export const SCHEMA = 1;

/** `unchecked` is a time whose output was not verified; `bypassed`, work the device cannot do. */
export type Status = "pass" | "fail" | "bypassed" | "unchecked";

/** The time of one launch, and how far to trust it. */
export interface Timing {
  /** The median of the samples. */
  medianNs: number;
  /** The fastest sample. */
  minNs: number;
  /** Each sample: the time of a run of launches, divided by their number. */
  samplesNs: number[];
  /** The samples' spread over their median; for normal noise, the relative standard deviation. */
  noise?: number;
  /** Whether the noise is high. With one sample, neither this nor `noise` is present. */
  noisy?: boolean;
  /** The launches in one sample. */
  launchesPerSample: number;
  /** `gpu` for calibrated timestamps, `host` for the host's clock. */
  timer: "gpu" | "host";
  /** Whether launches find their data in the cache. */
  cache: "cold" | "warm";
  /** The bytes that were moved to empty the cache, where the device allowed fewer than usual. */
  coldBytes?: number;
  /** The time of the control kernel, a fixed piece of arithmetic run among the samples. */
  controlNs?: number;
  /** The control kernel's change since the start of the run: 0.1 is 10% slower. */
  drift?: number;
}

/** What the sanitizer and the checks around it can find. */
export type FindingKind =
  | SanitizerFinding["kind"]
  | "subgroup-width"
  | "limits"
  | "weak-case"
  | "compiler-fault"
  | "mismatch"
  | "hard-input"
  | "special-input"
  | "rounding"
  | "excused";

/** An error fails a result, a warning fails it in a strict run, and a note never does. */
export type Severity = "error" | "warning" | "note";

/** A fault or a doubt that comparing outputs alone would not show. */
export interface Finding {
  kind: FindingKind;
  /** A strict run turns warnings into errors. */
  severity: Severity;
  /** What happened, with the variable, the index and the invocations. */
  message: string;
  /** The shader's file, or the label of a library kernel. */
  file?: string;
  /** Counted from 1. */
  line?: number;
  /** Counted from 1. */
  column?: number;
  /** The text of that line. */
  source?: string;
  /** The place in an inspected program's JavaScript that dispatched the shader. */
  caller?: string;
  /** How many of an inspected program's calls showed it. */
  count?: number;
}

/** How much of a launch the sanitizer ran on the CPU. */
export interface Coverage {
  /** The workgroups that it ran, in all dispatches. */
  workgroups: number;
  /** Those that the launch has. */
  of: number;
  /** Why it could not run the shader. */
  reason?: string;
}

/** A load, a store or an atomic in a kernel's source, and what it costs. */
export interface Access extends AccessCounts {
  /** The shader's file, or the label of a library kernel. */
  file?: string;
  /** The text of its line. */
  source?: string;
}

/** What one kernel did on one case. */
export interface Result extends Partial<Timing> {
  /** `family/operation/dtype/case/variant`. */
  id: string;
  /** The outcome. */
  status: Status;
  /** Why it failed or was bypassed. */
  reason?: string;
  /** The suite of its case. */
  group?: string;
  /** The worst errors that verifying saw. */
  error?: { maxAbs: number; maxUlp: number };
  /** Present when only some rows were verified. */
  sampled?: { rows: number; of: number };
  /** What the sanitizer and the checks around it found. */
  findings?: Finding[];
  /** A line for each kind of miss that the case's `excuse` set apart. Each counts as a warning. */
  excused?: string[];
  /** Present when the sanitizer was asked to run. */
  sanitized?: Coverage;
  /** What the invocation that `print` names computed, line by line. */
  trace?: { file: string; line: number; source: string; target: string; value: string }[];
  /** With `explain`: each access to storage or workgroup memory, in the order of the source. */
  accesses?: Access[];
  /** With `explain`: what the kernel does as a whole. */
  counts?: KernelCounts;
  /** What most likely limits its speed, in a sentence. A slow kernel may have it without `explain`. */
  diagnosis?: string;
  /** The kernel that the plan chose. */
  kernel?: string;
  /** Its launch parameters. */
  launch?: Launch;
  /** Its dispatches. */
  dispatches?: LaunchShape[];
  /** Its working memory. */
  scratchBytes?: number;
  /** The fewest bytes that the work must move. */
  bytes?: number;
  /** The arithmetic operations in the work. */
  flops?: number;
  /** Present when its shaders use subgroup matrices, so that theirs is its arithmetic roof. */
  matrices?: true;
  /** Allocating, uploading, running once and downloading, by the host's clock. */
  endToEndNs?: number;
  /** How often an inspected program dispatched the kernel. */
  calls?: number;
  /** The estimated time of those calls together. */
  totalNs?: number;
  /** The place in that program's JavaScript that first dispatched it. */
  caller?: string;
  /** An inspected kernel's WGSL, in which the lines of its findings and accesses are counted. */
  code?: string;
  /** What a peak probe measured, such as 3010 GB/s. */
  rate?: { value: number; unit: string };
  /** The bytes that a working-set probe reads again and again. */
  workingSetBytes?: number;
  /** The title of a self-test check; `group` is then its group's. */
  check?: string;
  /** Whether WGSL has the checked operation, builds it from others, or cannot run it. */
  route?: "native" | "emulated" | "bypassed";
  /** The lanes that a self-test check judged. */
  lanes?: number;
  /** Its whole time by the host's clock, compiling and judging included. */
  elapsedNs?: number;
}

/** The ceilings that a run measured on its device. */
export interface Roofs {
  /** Bytes read plus bytes written by a large copy. */
  copyBytesPerSecond: number;
  /** Operations a second in f32 multiply-adds, each of which counts two. */
  flopsPerSecond?: number;
  /** Likewise in subgroup matrices. It is measured once a timed shader uses them. */
  matrixFlopsPerSecond?: number;
}

/** A WebGPU implementation. `browser` is whichever one opened kgauge's page. */
export type Runtime = "deno" | "dawn" | "chrome" | "firefox" | "browser";

/** A saved run. */
export interface Results {
  /** The version of the format. */
  schema: typeof SCHEMA;
  /** What wrote it: a command's name, or a peer's. */
  command?: string;
  /** When, in ISO 8601. */
  created?: string;
  /** What it ran on. */
  device: {
    name: string;
    software: boolean;
    vendor?: string;
    runtime?: Runtime;
    runtimeVersion?: string;
  };
  /** The seed of the inputs. */
  seed?: number;
  /** The measured ceilings. */
  roofs?: Roofs;
  /** The self-test's configuration. */
  settings?: {
    batchSize: number;
    blockSize: number;
    iterations: number;
    mfmaMode: "both" | "asm" | "builtin";
  };
  /** What the self-test saw the device do where WGSL allows a choice. */
  behaviour?: { name: string; value: string }[];
  /** A sentence for each part of an inspected program that was not checked. */
  gaps?: string[];
  /** How an inspected program itself failed, so that it may not have run all its kernels. */
  failure?: string;
  /** Present when the run was stopped early. */
  interrupted?: true;
  /** One entry for each id. */
  results: Result[];
}
