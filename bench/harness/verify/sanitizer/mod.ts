/**
 * What comparing a GPU's outputs cannot show: a kernel is run on the CPU, with its memory watched.
 *
 * @module
 */

import { numel, type Plan } from "../../../../kernels/runtime/mod.ts";
import { DEFAULT_MODEL } from "../../../../wgsl/check/traffic/counts.ts";
import { mismatchWith } from "../../../../wgsl/compare.ts";
import type { TraceRequest } from "../../../../wgsl/mod.ts";
import { interfaceOf } from "../../../../wgsl/read/shader_interface.ts";
import { explanationOf, placed, placedFindings } from "../../../explain/explanation.ts";
import type { Finding, Result } from "../../../results/results.ts";
import type { Expectation } from "../expectation.ts";
import { judgeOutputs, readOutputs } from "../faults.ts";
import { compilerFindings } from "../known_faults.ts";
import type { PlannedKernel, VerifyOptions } from "../verify.ts";
import { firstMiss, gpuContents } from "./cpu_answers.ts";
import { launchesOf, outputsOf, runAsAsked } from "./cpu_run.ts";
import { limitFindings } from "./limits.ts";
import { subgroupFaults } from "./subgroup_widths.ts";
import { weakCaseFindings } from "./weak_case.ts";

/** What the CPU saw, which is known before the GPU runs. */
export interface CpuReport {
  findings: Finding[];
  /** Its part of the result. */
  seen?: Pick<Result, "sanitized" | "trace" | "accesses" | "counts">;
  /** What comparing with the GPU's first launch adds, while the fixture holds its outputs. */
  compare?(isWrong: boolean): Promise<Finding[]>;
  /** The kernel could hang a GPU, and must not be given to one. */
  hangs?: boolean;
}

/** `print` follows every dispatch; or if some lack that invocation, the last that has it. */
function traceOf(plan: Plan, print: VerifyOptions["print"]): TraceRequest | undefined {
  if (!print) return undefined;
  const has = plan.program.dispatches.map(({ grid, shader }) =>
    print.workgroup < numel(grid) && print.invocation < interfaceOf(shader).workgroupSize
  );
  if (!has.includes(true)) return undefined;
  const dispatch = has.includes(false) ? has.lastIndexOf(true) : undefined;
  return { ...print, dispatch };
}

/** WGSL lets a GPU do as it likes with infinities and NaNs. */
function areFinite({ inputs, answers = {} }: Expectation): boolean {
  return [...Object.values(inputs).map(({ values }) => values), ...Object.values(answers)]
    .every((values) => Array.prototype.every.call(values, Number.isFinite));
}

async function runWatched(
  { declared, plan, fixture }: PlannedKernel,
  { sanitize, seed = 1, signal, print, explain }: VerifyOptions,
): Promise<CpuReport> {
  const [{ gpu }, expectation] = [fixture, await fixture.expectation()];
  const input = launchesOf(declared, plan, fixture.buffers);
  const { dispatches } = input;
  const { minSubgroupSize: least, maxSubgroupSize: most } = gpu.limits;
  const ownSize = least >= 4 ? Math.min(Math.max(32, least), most) : 32;
  // One run serves both purposes, unless the shader could tell the model's width from the device's.
  const { lanes = DEFAULT_MODEL.lanes, banks } = explain ?? {};
  const counts = explain !== undefined &&
    (lanes === ownSize || !dispatches.some(({ shader }) => interfaceOf(shader).usesSubgroups));
  const subgroupSize = counts ? lanes : ownSize;
  const request = traceOf(plan, print);
  const options = { seed, signal, subgroupSize, trace: request, explain: counts, banks };
  const run = await runAsAsked(input, options, sanitize === "full" ? "full" : declared.sanitize);
  if (!run.ran) {
    const of = dispatches.reduce((sum, { grid }) => sum + numel(grid), 0);
    return { findings: [], seen: { sanitized: { workgroups: 0, of, reason: run.reason } } };
  }
  const { answers, sampled } = expectation;
  const findings = placedFindings(run, dispatches);
  if (run.usesSubgroups) {
    for (const message of await subgroupFaults(gpu, declared, input, run, expectation)) {
      findings.push({ kind: "subgroup-width", severity: "warning", message, file: plan.label });
    }
  }
  const trace = run.trace.map(({ dispatch, target, value, ...place }) => {
    const { file, line, source } = placed(dispatches[dispatch], place);
    return { file, line, source, target, value };
  });
  const sanitized = { workgroups: run.coverage.run, of: run.coverage.total };
  return {
    findings,
    seen: { sanitized, ...request && { trace }, ...explanationOf(run, dispatches) },
    hangs: findings.some(({ kind, severity }) =>
      severity === "error" && (kind === "endless-loop" || kind === "non-uniform")
    ),
    async compare(isWrong): Promise<Finding[]> {
      // Whatever was found explains a difference already.
      if (findings.some(({ severity }) => severity !== "note")) return [];
      if (isWrong) {
        if (!run.coverage.whole || !answers || !areFinite(expectation)) return [];
        const isRight = sampled
          ? !firstMiss(declared, run, expectation)
          : judgeOutputs(declared, outputsOf(declared, run), expectation).faults.length === 0;
        return isRight ? compilerFindings(gpu, plan) : [];
      }
      const contents = gpuContents(declared, await readOutputs(declared, fixture.set), answers);
      const mismatch = await mismatchWith(contents, run, input, run.options);
      return mismatch && areFinite(expectation) ? [{ ...mismatch, file: plan.label }] : [];
    },
  };
}

/** Runs a kernel on the CPU. A thorough check looks at its case and its limits even without that. */
export async function runOnCpu(kernel: PlannedKernel, options: VerifyOptions): Promise<CpuReport> {
  const { declared, plan: { program: { dispatches } }, fixture } = kernel;
  const { thorough, sanitize = thorough ? "sample" : "off" } = options;
  if (declared.sanitize === false || sanitize === "off" && !thorough) return { findings: [] };
  const runs = sanitize !== "off" && dispatches.length > 0;
  const report = runs ? await runWatched(kernel, options) : { findings: [] };
  const findings = [
    ...report.findings,
    ...declared.adapts ? [] : dispatches.flatMap(limitFindings),
    ...weakCaseFindings(declared, await fixture.expectation()),
  ];
  return { ...report, findings };
}
