// A kernel's verdict: what the CPU found in it, joined with what the GPU made of it.

import type { Plan } from "../../kernels/runtime/mod.ts";
import { type HardCase, type Kernel, planOf } from "../cases/case.ts";
import type { Finding, Result } from "../results/results.ts";
import { type Assessment, withoutAdvice } from "./verify/faults.ts";
import { roundingFindings } from "./verify/rounding.ts";
import { type CpuReport, runOnCpu } from "./verify/sanitizer/mod.ts";
import {
  furtherFaults,
  launchAndJudge,
  type PlannedKernel,
  type VerifyOptions,
} from "./verify/verify.ts";

/** The options, and what verifying asks of the runner. */
export interface VerifyContext extends VerifyOptions {
  /** Gives a plan the tensors of its case. */
  withTensors(kernel: Kernel, plan: Plan): Promise<PlannedKernel>;
  /** Is called before the GPU is left idle for long. */
  beforeLongWork(): void;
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

/** Runs a kernel on the GPU, sets its `fingerprint`, and adds to the CPU's findings. */
async function runOnGpu(
  kernel: PlannedKernel,
  { findings, compare }: CpuReport,
  context: VerifyContext,
): Promise<Assessment> {
  const { answers } = await kernel.fixture.expectation();
  const first = await launchAndJudge(kernel, context, context.beforeLongWork);
  const { faults, results } = first;
  kernel.fingerprint = first.fingerprint;
  findings.push(...await compare?.(faults.length > 0) ?? []);
  if (!context.thorough) return first;
  if (answers && faults.length === 0) {
    findings.push(...roundingFindings(kernel.declared, results, answers));
  }
  return { ...first, faults: [...faults, ...await furtherFaults(kernel, first, context)] };
}

/** Puts all the misses of one tier into a finding. Each is a kind of input, a colon and details. */
function hardFinding(tier: HardCase["tier"], misses: readonly string[], file: string): Finding {
  const [, ...others] = new Set(misses.map((miss) => miss.split(/:| \(/)[0]));
  const message = `it is wrong on ${misses[0]}` +
    (others.length > 0 ? `. It is also wrong on ${others.join("; ")}` : "") +
    HARD_MISSES[tier].message;
  return { ...HARD_MISSES[tier], message, file };
}

/** Adds what a kernel's hard cases show to its `findings`. */
async function addHardFindings(
  findings: Finding[],
  usual: PlannedKernel,
  { withTensors, thorough, sanitize: extent, seed, signal }: VerifyContext,
): Promise<void> {
  const misses = new Map<HardCase["tier"], string[]>();
  const sanitize = extent === "full" ? "sample" : extent;
  for (const declared of usual.declared.hardCases ?? []) {
    if (declared.tier !== "finite" && misses.has("finite")) break;
    using plan = planOf(usual.fixture.gpu, { ...usual, declared });
    const kernel = await withTensors({ ...usual, declared }, plan);
    const cpu = await runOnCpu(kernel, { thorough, sanitize, seed, signal });
    // Findings with no line judge values, and know nothing of the rows' own tolerances.
    for (const found of cpu.findings.filter(({ line }) => line)) {
      const isKnown = findings.some(({ kind, severity, file, line }) =>
        kind === found.kind && severity === found.severity && file === found.file &&
        line === found.line
      );
      if (!isKnown) findings.push({ ...found, message: `${found.message} (on hard inputs)` });
    }
    if (cpu.hangs) break;
    const { excused, faults } = await launchAndJudge(kernel, { signal });
    const own = [...excused, ...faults.map((fault) => `hard inputs: ${withoutAdvice(fault)}`)];
    if (own.length > 0) misses.set(declared.tier, [...misses.get(declared.tier) ?? [], ...own]);
  }
  for (const [tier, all] of misses) findings.push(hardFinding(tier, all, usual.plan.label));
}

/**
 * Runs a kernel on the CPU; then, unless it could hang one, on the GPU; and then, if it is right so
 * far, on its hard inputs.
 */
export async function verdictOn(
  kernel: PlannedKernel,
  context: VerifyContext,
): Promise<Omit<Result, "id">> {
  const { strict } = context;
  const { answers, sampled: rows } = await kernel.fixture.expectation();
  const cpu = await runOnCpu(kernel, context);
  const found = cpu.findings;
  const { faults = [], excused = [], error } = cpu.hangs
    ? {}
    : await runOnGpu(kernel, cpu, context);
  if (answers && faults.length === 0 && !found.some(isError)) {
    await addHardFindings(found, kernel, context);
  }

  const findings = found.map((finding): Finding =>
    strict && finding.severity === "warning" ? { ...finding, severity: "error" } : finding
  );
  const errors = new Set(findings.filter(isError).map(({ kind }) => kind));
  const unsanitized = cpu.seen?.sanitized?.reason;
  const reason = [
    [...errors].join(" and "),
    // No tolerance would mend a shader with such an error.
    ...errors.size > 0 ? faults.map(withoutAdvice) : faults,
    ...strict ? excused : [],
    strict && !answers && "--strict needs a reference, and it has none",
    strict && unsanitized && `--strict needs the sanitizer, which could not run it: ${unsanitized}`,
  ].filter(Boolean).join("; ");
  const seen = {
    ...findings.length > 0 && { findings },
    ...excused.length > 0 && !strict && { excused },
    ...cpu.seen,
  };
  if (reason) return { status: "fail", reason, ...seen };
  if (!answers) return { status: "unchecked", ...seen };
  const [of] = Object.values(kernel.declared.outputs)[0].shape;
  return { status: "pass", error, sampled: rows && { rows: rows.length, of }, ...seen };
}

function isError({ severity }: Finding): boolean {
  return severity === "error";
}
