// A kernel's verdict: what the CPU found in it, joined with what the GPU made of it.

import type { Gpu } from "../../kernels/runtime/mod.ts";
import type { Finding, Result } from "../results/results.ts";
import { readOutputs, withoutAdvice } from "./verify/faults.ts";
import { type CpuReport, runOnCpu } from "./verify/sanitizer/mod.ts";
import { furtherFaults, launchAndJudge, type PlannedKernel, type Rigour } from "./verify/verify.ts";

/** How a kernel is verified. */
export interface VerifyOptions extends Rigour {
  /** The seed of the inputs. Default 1. */
  seed?: number;
  /** How much of each launch also runs on the CPU. By default `sample` if `thorough`, else `off`. */
  sanitize?: "sample" | "full" | "off";
  /** The invocation whose values the sanitizer traces. */
  print?: { workgroup: number; invocation: number };
}

/** All that was seen of a kernel. */
export interface Evidence
  extends Pick<Result, "error" | "sampled" | "excused" | "sanitized" | "trace"> {
  /** What is wrong with its outputs, in words. */
  faults: string[];
  findings: Finding[];
  hasReference: boolean;
}

async function reportOfCpu(
  gpu: Gpu,
  { declared, plan, fixture }: PlannedKernel,
  { thorough, sanitize = thorough ? "sample" : "off", seed = 1, print, signal }: VerifyOptions,
): Promise<CpuReport | undefined> {
  if (declared.sanitize === false || sanitize === "off" && !thorough) return undefined;
  const [{ buffers }, expectation] = [fixture, await fixture.expectation()];
  const options = { sanitize, seed, print, signal };
  return await runOnCpu({ gpu, declared, plan, buffers, expectation, options });
}

/** Runs a kernel on the CPU and then, unless it could hang one, on the GPU. Sets its `print`. */
export async function examine(
  gpu: Gpu,
  kernel: PlannedKernel,
  options: VerifyOptions,
  beforeLongWork?: () => void,
): Promise<Evidence> {
  const { declared, fixture } = kernel;
  const { answers, rows } = await fixture.expectation();
  const cpu = await reportOfCpu(gpu, kernel, options);
  const { findings = [], sanitized, trace } = cpu ?? {};
  const seen = { findings, sanitized, trace, hasReference: answers !== undefined };
  if (cpu?.hangs) return { ...seen, faults: [] };

  const first = await launchAndJudge(kernel, options, beforeLongWork);
  kernel.print = first.print;
  const differences = await cpu?.compare({
    isWrong: first.faults.length > 0,
    read: () => readOutputs(declared, fixture.set),
  });
  return {
    ...seen,
    findings: [...findings, ...differences ?? []],
    faults: [
      ...first.faults,
      ...options.thorough ? await furtherFaults(kernel, first, options) : [],
    ],
    excused: first.excused,
    error: first.error,
    sampled: rows && { rows: rows.length, of: Object.values(declared.outputs)[0].shape[0] },
  };
}

/** The status that the evidence gives, with the reason for a failure. */
export function verdictOn(evidence: Evidence, { strict }: Rigour): Omit<Result, "id"> {
  const { hasReference, error, sampled, sanitized, trace, excused = [] } = evidence;
  const findings = evidence.findings.map((finding): Finding =>
    strict && finding.severity === "warning" ? { ...finding, severity: "error" } : finding
  );
  const errors = findings.filter(({ severity }) => severity === "error");
  const reasons = [
    [...new Set(errors.map(({ kind }) => kind))].join(" and "),
    // No tolerance would mend a shader with such an error.
    ...errors.length > 0 ? evidence.faults.map(withoutAdvice) : evidence.faults,
    ...strict ? excused : [],
  ].filter(Boolean);
  const seen = {
    ...findings.length > 0 && { findings },
    ...excused.length > 0 && !strict && { excused },
    ...sanitized && { sanitized },
    ...trace && { trace },
  };
  if (reasons.length > 0) return { status: "fail", reason: reasons.join("; "), ...seen };
  return hasReference
    ? { status: "pass", error, sampled, ...seen }
    : { status: "unchecked", ...seen };
}
