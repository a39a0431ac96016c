/**
 * What comparing a GPU's outputs cannot show: a kernel is run on the CPU, with its memory watched.
 *
 * @module
 */

import { interfaceOf } from "../../../../wgsl/read/shader_interface.ts";
import { type Dispatch, type Gpu, type HostArray, numel } from "../../../../kernels/runtime/mod.ts";
import { type Launches, type Place, sanitizeAsync, type Sanitized } from "../../../../wgsl/mod.ts";
import type { Finding, Result } from "../../../results/results.ts";
import { compilerOf, faultsMetBy } from "../known_faults.ts";
import type { Expectation } from "../expectation.ts";
import { judgeOutputs } from "../faults.ts";
import { answersOf, firstMiss } from "./cpu_answers.ts";
import { type CpuOptions, launchesOf, outputsOf, runQuickly, type Specimen } from "./cpu_run.ts";
import { limitFindings } from "./limits.ts";
import { subgroupFindings } from "./subgroup_widths.ts";
import { weakCaseFindings } from "./weak_case.ts";

/** The values that `print` shows. */
export const MOST_TRACED = 1000;

const RIGHT_ON_CPU = "the same shader is right on the CPU, and nothing was found in it";

/** A kernel to examine, and how closely. */
export interface Examination extends Specimen {
  gpu: Gpu;
  expectation?: Expectation;
  options: {
    sanitize: "sample" | "full" | "off";
    seed: number;
    print?: { workgroup: number; invocation: number };
    signal?: AbortSignal;
  };
}

/** What the CPU saw, which is known before the GPU runs. */
export interface CpuReport extends Pick<Result, "sanitized" | "trace"> {
  findings: Finding[];
  /** What comparing with the GPU's first launch adds. `read` gives each of its outputs, whole. */
  compare(launch: { isWrong: boolean; read(): Promise<HostArray[]> }): Promise<Finding[]>;
  /** The kernel could hang a GPU, and must not be given to one. */
  hangs: boolean;
}

interface Seen extends Pick<Result, "sanitized" | "trace"> {
  findings: Finding[];
  /** Whether the CPU ran all of it, and got every answer. */
  isRight?(): boolean;
}

function placed(
  { shader }: Dispatch,
  { line, column }: Place,
): Required<Pick<Finding, "file" | "line" | "column" | "source">> {
  return {
    file: shader.label,
    line,
    column,
    source: shader.code.split("\n", line)[line - 1] ?? "",
  };
}

/** `print` follows every dispatch; or if some lack that invocation, the last that has it. */
function traceOf({ plan, options: { print } }: Examination): CpuOptions["trace"] {
  if (!print) return undefined;
  const has = plan.program.dispatches.map(({ grid, shader }) =>
    print.workgroup < numel(grid) && print.invocation < interfaceOf(shader).workgroupSize
  );
  if (!has.includes(true)) return undefined;
  return {
    ...print,
    limit: MOST_TRACED,
    dispatch: has.includes(false) ? has.lastIndexOf(true) : undefined,
  };
}

/** WGSL lets a GPU do as it likes with infinities and NaNs. */
function areFinite(values: ArrayLike<number>): boolean {
  return Array.prototype.every.call(values, Number.isFinite);
}

async function runWatched(examination: Examination, launches: Launches): Promise<Seen> {
  const { gpu, declared, plan, expectation, options: { sanitize, seed, signal } } = examination;
  const { dispatches } = plan.program;
  const { minSubgroupSize, maxSubgroupSize } = gpu.limits;
  const subgroupSize = minSubgroupSize === maxSubgroupSize && minSubgroupSize >= 4
    ? minSubgroupSize
    : 32;
  const options = { seed, signal, subgroupSize, trace: traceOf(examination) };
  const isFull = sanitize === "full";
  const run = isFull
    ? await sanitizeAsync(launches, options)
    : await runQuickly(launches, { ...options, glanceOnly: declared.sanitize === "glance" });
  if (!run.ran) {
    const of = dispatches.reduce((sum, { grid }) => sum + numel(grid), 0);
    return { findings: [], sanitized: { workgroups: 0, of, reason: run.reason } };
  }
  const known = expectation?.answers && { answers: expectation.answers, rows: expectation.rows };
  const findings: Finding[] = run.findings.map((
    { kind, severity, message, dispatch, ...place },
  ) => (
    { kind, severity, message, ...placed(dispatches[dispatch], place) }
  ));
  if (run.usesSubgroups) {
    const wanted = known ?? answersOf(declared, run);
    const found = await subgroupFindings(declared, launches, run, wanted, { ...options, isFull });
    findings.push(...found.map((finding) => ({ ...finding, file: plan.label })));
  }
  return {
    findings,
    sanitized: { workgroups: run.coverage.run, of: run.coverage.total },
    trace: options.trace && stepsOf(run, dispatches),
    isRight: () =>
      run.coverage.whole && known !== undefined && Object.values(known.answers).every(areFinite) &&
      Object.values(expectation!.inputs).every(({ values }) => areFinite(values)) &&
      (expectation!.sampled
        ? !firstMiss(declared, run, known)
        : judgeOutputs(declared, outputsOf(declared, run), expectation!).faults.length === 0),
  };
}

function stepsOf({ trace }: Sanitized, dispatches: readonly Dispatch[]): Result["trace"] {
  return trace.map(({ dispatch, target, value, ...place }) => {
    const { file, line, source } = placed(dispatches[dispatch], place);
    return { file, line, source, target, value };
  });
}

/** The known faults that the kernel's text meets; failing those, what is left to say. */
function compilerFindings({ gpu, plan }: Examination): Finding[] {
  const compiler = compilerOf(gpu);
  const found = { kind: "compiler-fault", severity: "error" } as const;
  const known = plan.program.dispatches.flatMap((dispatch) =>
    faultsMetBy(dispatch.shader.code, compiler).map(({ fault, ...place }) => ({
      ...found,
      message: `${RIGHT_ON_CPU}. The likely cause is a known fault of the compiler, ${compiler}: ` +
        `${fault.symptom} (${fault.upstream[compiler!]}). To avoid it, ${fault.wayRound}`,
      ...placed(dispatch, place),
    }))
  );
  const message = `${RIGHT_ON_CPU}. Either the ` +
    "compiler or the driver is at fault, or it needs more accuracy than WGSL promises" +
    (gpu.info.software ? ". lavapipe ends an invocation's loops after 65,535 turns in all" : "");
  return known.length > 0 ? known : [{ ...found, message, file: plan.label }];
}

/** Examines a kernel on the CPU. With `sanitize: "off"`, it looks only at the case and the limits. */
export async function runOnCpu(examination: Examination): Promise<CpuReport> {
  const { declared, plan, expectation, options: { sanitize } } = examination;
  const { dispatches } = plan.program;
  const { findings, isRight, ...seen }: Seen = sanitize === "off" || dispatches.length === 0
    ? { findings: [] }
    : await runWatched(examination, launchesOf(examination));
  const doubts = [
    ...declared.adapts ? [] : dispatches.flatMap(limitFindings),
    ...expectation ? weakCaseFindings(declared, expectation) : [],
  ];
  return {
    ...seen,
    findings: [...findings, ...doubts],
    compare: ({ isWrong }) =>
      Promise.resolve(
        isWrong && findings.length === 0 && isRight?.() ? compilerFindings(examination) : [],
      ),
    hangs: findings.some(({ kind, severity }) =>
      severity === "error" && (kind === "endless-loop" || kind === "non-uniform")
    ),
  };
}
