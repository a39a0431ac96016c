import { checkLayoutOf } from "../../../kernels/probes/checks/records.ts";
import { checkShader, compileCheck, type RunCheck } from "../../../kernels/probes/mod.ts";
import {
  DeviceLostError,
  type Gpu,
  GpuError,
  type Limits,
  type Shader,
  ShaderError,
  UnsupportedError,
} from "../../../kernels/runtime/mod.ts";
import { randomSource } from "../../cases/random.ts";
import { compilerOf, findingOf, type KnownFault } from "../../harness/verify/known_faults.ts";
import type { Result } from "../../results/results.ts";
import type { CheckSpec } from "./check_spec.ts";
import { type CheckInfo, MATHS_GROUP, MFMA_GROUP } from "./checks.ts";
import { type CheckSize, dispatchGroups } from "./dispatch_groups.ts";
import { type Random, several } from "./draws.ts";
import type { SelfTestSettings } from "./settings.ts";
import { SPECS } from "./specs/mod.ts";
import { CheckTally } from "./tally.ts";

/** The 64-bit atomics feature is not known to promise them in workgroup memory. */
const MAY_BE_REFUSED = "workgroup-atomic-f64";

const NO_ASSEMBLY = "WGSL has no inline assembly; --mfma-mode builtin runs the emulated tile";

/** A check's result, and what else the run must know of it. */
interface CheckRun extends Result {
  lostDevice?: boolean;
  /** That of a maths function, in words. */
  worstError?: string;
}

/** Whether a check failed with exactly the wrong answers of a known fault, and no others. */
export function isKnownFault({ findings = [] }: Result): boolean {
  return findings.some(({ kind }) => kind === "compiler-fault");
}

/**
 * Runs a compiled shader on a spec's operands, and judges all that comes back. There is a `fault`
 * if something was wrong, and every result of every lane was what that fault gives.
 */
export async function judgeCheck(
  { shader, run, spec, limits }: { shader: Shader; run: RunCheck; spec: CheckSpec; limits: Limits },
  size: CheckSize,
  next: Random,
  signal?: AbortSignal,
): Promise<{ tally: CheckTally; fault?: KnownFault }> {
  const layout = checkLayoutOf(shader.code);
  const [tally, asFaulty] = [new CheckTally(layout, spec.kinds), new CheckTally(layout)];
  let { knownFault } = spec;
  // Cells draw apart, so that a seed gives the same operands however the run is cut.
  const nextForCells = randomSource(next() * 2 ** 32);
  for (const group of dispatchGroups(layout, size, spec.edges?.count ?? 0)) {
    signal?.throwIfAborted();
    const batches = await Promise.all(group.map(async (range) => {
      const edges = range.iteration === 0 ? spec.edges : undefined;
      const operands = several(range.lanes, (lane) => {
        const index = range.firstLane + lane;
        return edges && index < edges.count ? edges.at(index, next) : spec.draw(next, index);
      });
      const firstCells = spec.cells?.(range.lanes, nextForCells) ?? [];
      const output = await run(operands, firstCells);
      return { ...range, ...output, operands, firstCells, blockSize: layout.blockSize, limits };
    }));
    for (const batch of batches) {
      tally.add(batch, spec.expect(batch));
      if (knownFault) asFaulty.add(batch, knownFault.expect(batch));
      if (asFaulty.reason) knownFault = undefined;
    }
  }
  return { tally, fault: tally.reason ? knownFault?.fault : undefined };
}

async function outcomeOf(
  gpu: Gpu,
  check: CheckInfo,
  settings: SelfTestSettings,
  signal?: AbortSignal,
): Promise<Omit<CheckRun, "id">> {
  if (!check.shader) return { status: "bypassed", reason: check.reason };
  if (check.group === MFMA_GROUP && settings.mfmaMode === "asm") {
    return { status: "bypassed", reason: NO_ASSEMBLY };
  }
  const shader = checkShader(check.shader, settings.blockSize, gpu);
  const run = await compileCheck(gpu, shader);
  const compiled = { shader, run, spec: SPECS[check.shader], limits: gpu.limits };
  const next = randomSource(settings.seed, check.id);
  const { tally, fault } = await judgeCheck(compiled, settings, next, signal);
  const { reason, lanes, error, worstOperands } = tally;
  const finding = fault && findingOf(fault, compilerOf(gpu));
  if (finding) return { status: "fail", reason, lanes, findings: [finding] };
  const status = reason ? "fail" : "pass";
  if (check.group !== MATHS_GROUP || !error) return { status, reason, lanes };
  const [ulps, x] = [error.maxUlp.toPrecision(3), Number(worstOperands!.x).toPrecision(9)];
  return { status, reason, lanes, error, worstError: `${Number(ulps)} ULP, at x = ${Number(x)}` };
}

/** Runs one check. A GPU's error is a failed result. Once `signal` aborts, this rejects. */
export async function runCheck(
  gpu: Gpu,
  check: CheckInfo,
  settings: SelfTestSettings,
  signal?: AbortSignal,
): Promise<CheckRun> {
  const { id, group, title, route, shader } = check;
  const start = performance.now();
  const outcome = await outcomeOf(gpu, check, settings, signal).catch((error) => {
    if (!(error instanceof GpuError || error instanceof UnsupportedError)) throw error;
    const isAbsent = error instanceof UnsupportedError ||
      error instanceof ShaderError && shader === MAY_BE_REFUSED;
    const lostDevice = error instanceof DeviceLostError;
    return { status: isAbsent ? "bypassed" : "fail", reason: error.message, lostDevice } as const;
  });
  const elapsedNs = Math.round((performance.now() - start) * 1e6);
  return { id, group, check: title, route, ...outcome, elapsedNs };
}
