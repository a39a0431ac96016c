/**
 * What comparing a GPU's outputs cannot show: a kernel is run on the CPU, with its memory watched.
 *
 * @module
 */

import { type Gpu, type HostArray, numel } from "../../../../kernels/runtime/mod.ts";
import { DEFAULT_MODEL } from "../../../../wgsl/check/traffic/counts.ts";
import { mismatchWith } from "../../../../wgsl/compare.ts";
import type { TraceRequest } from "../../../../wgsl/mod.ts";
import { interfaceOf } from "../../../../wgsl/read/shader_interface.ts";
import { explanationOf, placed, placedFindings } from "../../../explain/explanation.ts";
import type { Finding, MemoryModel, Result } from "../../../results/results.ts";
import type { Expectation } from "../expectation.ts";
import { judgeOutputs } from "../faults.ts";
import { compilerFindings, gpuContents } from "./against_gpu.ts";
import { answersOf, firstMiss } from "./cpu_answers.ts";
import { launchesOf, outputsOf, type PlanOnInputs, runAsAsked } from "./cpu_run.ts";
import { limitFindings } from "./limits.ts";
import { subgroupFindings } from "./subgroup_widths.ts";
import { weakCaseFindings } from "./weak_case.ts";

/** The values that `print` shows. */
export const MOST_TRACED = 1000;

/** A kernel to run on the CPU, and how much of it. */
export interface CpuRequest extends PlanOnInputs {
  gpu: Gpu;
  expectation?: Expectation;
  options: {
    sanitize: "sample" | "full" | "off";
    seed: number;
    print?: { workgroup: number; invocation: number };
    explain?: Partial<MemoryModel>;
    signal?: AbortSignal;
  };
}

/** What the CPU saw, which is known before the GPU runs. */
export interface CpuReport extends Pick<Result, "sanitized" | "trace" | "accesses" | "counts"> {
  findings: Finding[];
  /** What comparing with the GPU's first launch adds. `read` gives each of its outputs, whole. */
  compare(launch: { isWrong: boolean; read(): Promise<HostArray[]> }): Promise<Finding[]>;
  /** The kernel could hang a GPU, and must not be given to one. */
  hangs: boolean;
}

const NOT_RUN: CpuReport = { findings: [], compare: () => Promise.resolve([]), hangs: false };

/** `print` follows every dispatch; or if some lack that invocation, the last that has it. */
function traceOf({ plan, options: { print } }: CpuRequest): TraceRequest | undefined {
  if (!print) return undefined;
  const has = plan.program.dispatches.map(({ grid, shader }) =>
    print.workgroup < numel(grid) && print.invocation < interfaceOf(shader).workgroupSize
  );
  if (!has.includes(true)) return undefined;
  const dispatch = has.includes(false) ? has.lastIndexOf(true) : undefined;
  return { ...print, limit: MOST_TRACED, dispatch };
}

/** WGSL lets a GPU do as it likes with infinities and NaNs. */
function areFinite({ inputs, answers = {} }: Expectation): boolean {
  return [...Object.values(inputs).map(({ values }) => values), ...Object.values(answers)]
    .every((values) => Array.prototype.every.call(values, Number.isFinite));
}

async function runWatched(request: CpuRequest): Promise<CpuReport> {
  const { gpu, declared, plan, expectation, options: { sanitize, seed, signal, explain } } =
    request;
  const input = launchesOf(request);
  const { dispatches } = input;
  const { minSubgroupSize: least, maxSubgroupSize: most } = gpu.limits;
  const ownSize = least >= 4 ? Math.min(Math.max(32, least), most) : 32;
  // One run serves both purposes, unless the shader could tell the model's width from the device's.
  const { lanes = DEFAULT_MODEL.lanes, banks } = explain ?? {};
  const counts = explain !== undefined &&
    (lanes === ownSize || !dispatches.some(({ shader }) => interfaceOf(shader).usesSubgroups));
  const subgroupSize = counts ? lanes : ownSize;
  const options = { seed, signal, subgroupSize, trace: traceOf(request), explain: counts, banks };
  const run = await runAsAsked(input, options, declared, sanitize);
  if (!run.ran) {
    const of = dispatches.reduce((sum, { grid }) => sum + numel(grid), 0);
    return { ...NOT_RUN, sanitized: { workgroups: 0, of, reason: run.reason } };
  }
  const known = expectation?.answers && { answers: expectation.answers, rows: expectation.rows };
  const findings = placedFindings(run, dispatches);
  if (run.usesSubgroups) {
    const found = await subgroupFindings(
      gpu,
      declared,
      input,
      run,
      known ?? answersOf(declared, run),
    );
    findings.push(...found.map((finding) => ({ ...finding, file: plan.label })));
  }
  return {
    findings,
    ...explanationOf(run, dispatches),
    sanitized: { workgroups: run.coverage.run, of: run.coverage.total },
    trace: options.trace && run.trace.map(({ dispatch, target, value, ...place }) => {
      const { file, line, source } = placed(dispatches[dispatch], place);
      return { file, line, source, target, value };
    }),
    hangs: findings.some(({ kind, severity }) =>
      severity === "error" && (kind === "endless-loop" || kind === "non-uniform")
    ),
    async compare({ isWrong, read }): Promise<Finding[]> {
      // Whatever was found explains a difference already.
      if (findings.some(({ severity }) => severity !== "note")) return [];
      const isFair = (): boolean => !expectation || areFinite(expectation);
      if (isWrong) {
        if (!run.coverage.whole || !known || !isFair()) return [];
        const isRight = expectation.sampled
          ? !firstMiss(declared, run, known)
          : judgeOutputs(declared, outputsOf(declared, run), expectation).faults.length === 0;
        return isRight ? compilerFindings(gpu, plan) : [];
      }
      const contents = gpuContents(declared, await read(), known?.answers);
      const mismatch = await mismatchWith(contents, run, input, run.options);
      return mismatch && isFair() ? [{ ...mismatch, file: plan.label }] : [];
    },
  };
}

/** Runs a kernel on the CPU. With `sanitize: "off"`, it looks only at the case and the limits. */
export async function runOnCpu(request: CpuRequest): Promise<CpuReport> {
  const { declared, plan, expectation, options: { sanitize } } = request;
  const { dispatches } = plan.program;
  const report = sanitize === "off" || dispatches.length === 0
    ? NOT_RUN
    : await runWatched(request);
  const findings = [
    ...report.findings,
    ...declared.adapts ? [] : dispatches.flatMap(limitFindings),
    ...expectation ? weakCaseFindings(declared, expectation) : [],
  ];
  return { ...report, findings };
}
