// A kernel's verdict: what the CPU found in it, joined with what the GPU made of it.

import type { Gpu } from "../../kernels/runtime/mod.ts";
import type { HardCase } from "../cases/case.ts";
import type { Finding, MemoryModel, Result } from "../results/results.ts";
import { readOutputs, withoutAdvice } from "./verify/faults.ts";
import { roundingFindings } from "./verify/rounding.ts";
import { type CpuReport, runOnCpu } from "./verify/sanitizer/mod.ts";
import {
  furtherFaults,
  launchAndJudge,
  type PlannedKernel,
  type Strictness,
} from "./verify/verify.ts";

/** How a kernel is verified. */
export interface VerifyOptions extends Strictness {
  /** The seed of the inputs. Default 1. */
  seed?: number;
  /** How much of each launch also runs on the CPU. By default `sample` if `thorough`, else `off`. */
  sanitize?: "sample" | "full" | "off";
  /** The invocation whose values the sanitizer traces. */
  print?: { workgroup: number; invocation: number };
  /** Counts memory traffic and arithmetic, for this model of a GPU. `{}` is the default model. */
  explain?: Partial<MemoryModel>;
}

const UNSPECIFIED = ". WGSL lets a driver mishandle such values";

/** What a miss on each tier of hard inputs counts as, and how its message ends. */
const HARD_MISSES: Readonly<Record<HardCase["tier"], Finding>> = {
  finite: { kind: "hard-input", severity: "error", message: "" },
  masked: { kind: "special-input", severity: "warning", message: UNSPECIFIED },
  padding: {
    kind: "special-input",
    severity: "note",
    message: ". Padding can give such rows; start the maximum from the row's first value",
  },
  special: { kind: "special-input", severity: "note", message: UNSPECIFIED },
};

const ONLY_FINDINGS: VerifyOptions = { print: undefined, explain: undefined };

/** All that was seen of a kernel. */
export interface Evidence
  extends Pick<Result, "error" | "sampled" | "excused" | "sanitized" | "trace"> {
  explanation?: Pick<Result, "accesses" | "counts">;
  /** What is wrong with its outputs, in words. */
  faults: string[];
  findings: Finding[];
  hasReference: boolean;
}

async function reportOfCpu(
  gpu: Gpu,
  { declared, plan, fixture }: PlannedKernel,
  { thorough, sanitize = thorough ? "sample" : "off", seed = 1, ...others }: VerifyOptions,
): Promise<CpuReport | undefined> {
  if (declared.sanitize === false || sanitize === "off" && !thorough) return undefined;
  const [{ buffers }, expectation] = [fixture, await fixture.expectation()];
  const options = { ...others, sanitize, seed };
  return await runOnCpu({ gpu, declared, plan, buffers, expectation, options });
}

/** Runs a kernel on the CPU and then, unless it could hang one, on the GPU. Sets its `fingerprint`. */
export async function examine(
  gpu: Gpu,
  kernel: PlannedKernel,
  options: VerifyOptions,
  beforeLongWork?: () => void,
): Promise<Evidence> {
  const { declared, fixture } = kernel;
  const { answers, sampled } = await fixture.expectation();
  const cpu = await reportOfCpu(gpu, kernel, options);
  const { findings = [], sanitized, trace, accesses, counts } = cpu ?? {};
  const explanation = counts && { accesses, counts };
  const seen = { findings, sanitized, trace, explanation, hasReference: answers !== undefined };
  if (cpu?.hangs) return { ...seen, faults: [] };

  const first = await launchAndJudge(kernel, options, beforeLongWork);
  kernel.fingerprint = first.fingerprint;
  const differences = await cpu?.compare({
    isWrong: first.faults.length > 0,
    read: () => readOutputs(declared, fixture.set),
  });
  const isRight = answers && first.faults.length === 0;
  const bias = isRight && options.thorough && roundingFindings(declared, first.results, answers);
  return {
    ...seen,
    findings: [...findings, ...differences ?? [], ...bias || []],
    faults: [
      ...first.faults,
      ...options.thorough ? await furtherFaults(kernel, first, options) : [],
    ],
    excused: first.excused,
    error: first.error,
    sampled: sampled && { rows: sampled.length, of: Object.values(declared.outputs)[0].shape[0] },
  };
}

/** Puts all the misses of one tier into a finding. Each is a kind of input, a colon and details. */
function hardFinding(tier: HardCase["tier"], misses: readonly string[], file: string): Finding {
  const [, ...others] = new Set(misses.map((miss) => miss.split(/:| \(/)[0]));
  const message = `it is wrong on ${misses[0]}` +
    (others.length > 0 ? `. It is also wrong on ${others.join("; ")}` : "") +
    HARD_MISSES[tier].message;
  return { ...HARD_MISSES[tier], message, file };
}

/** What a kernel's hard cases show beyond the `known` findings. `planOn` plans it for one. */
export async function hardFindings(
  gpu: Gpu,
  { declared: { hardCases = [] }, plan: { label } }: PlannedKernel,
  known: readonly Finding[],
  options: VerifyOptions,
  planOn: (declared: HardCase) => Promise<PlannedKernel>,
): Promise<Finding[]> {
  const findings = [...known];
  const misses = new Map<HardCase["tier"], string[]>();
  const sanitize = options.sanitize === "full" ? "sample" : options.sanitize;
  for (const declared of hardCases) {
    if (declared.tier !== "finite" && misses.has("finite")) break;
    const kernel = await planOn(declared);
    using _plan = kernel.plan;
    const cpu = await reportOfCpu(gpu, kernel, { ...options, sanitize, ...ONLY_FINDINGS });
    // Findings with no line judge values, and know nothing of the rows' own tolerances.
    for (const found of cpu?.findings.filter(({ line }) => line) ?? []) {
      const isKnown = findings.some(({ kind, severity, file, line }) =>
        kind === found.kind && severity === found.severity && file === found.file &&
        line === found.line
      );
      if (!isKnown) findings.push({ ...found, message: `${found.message} (on hard inputs)` });
    }
    if (cpu?.hangs) break;
    const { excused, faults } = await launchAndJudge(kernel, { signal: options.signal });
    const own = [...excused, ...faults.map((fault) => `hard inputs: ${withoutAdvice(fault)}`)];
    if (own.length > 0) misses.set(declared.tier, [...misses.get(declared.tier) ?? [], ...own]);
  }
  return [
    ...findings.slice(known.length),
    ...Array.from(misses, ([tier, all]) => hardFinding(tier, all, label)),
  ];
}

/** The status that the evidence gives, with the reason for a failure. */
export function verdictOn(evidence: Evidence, { strict }: Strictness): Omit<Result, "id"> {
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
    strict && !hasReference && "--strict needs a reference, and it has none",
    strict && sanitized?.reason &&
    `--strict needs the sanitizer, which could not run it: ${sanitized.reason}`,
  ].filter(Boolean);
  const seen = {
    ...findings.length > 0 && { findings },
    ...excused.length > 0 && !strict && { excused },
    ...sanitized && { sanitized },
    ...trace && { trace },
    ...evidence.explanation,
  };
  if (reasons.length > 0) return { status: "fail", reason: reasons.join("; "), ...seen };
  return hasReference
    ? { status: "pass", error, sampled, ...seen }
    : { status: "unchecked", ...seen };
}
