import type { Plan } from "../../../kernels/runtime/mod.ts";
import { type AnyCase, type Kernel, planOf } from "../../cases/case.ts";
import type { MemoryModel } from "../../results/results.ts";
import { type Assessment, changedInputs, judgeOutputs, readOutputs, variation } from "./faults.ts";
import type { Fixture } from "./fixture.ts";
import { POISON } from "./judge.ts";
import { letEventsRun } from "./pause.ts";
import type { TensorSet } from "./tensor_set.ts";

/** The outputs' bytes before each further run. A kernel that reads them gives varying results. */
const RERUN_FILLS = [POISON, POISON, 0x00, 0xff];

/** Judging this many takes about 50 ms. */
const MANY_ELEMENTS = 8e6;

/** How a kernel is verified. */
export interface VerifyOptions {
  /** The seed of the inputs. Default 1. */
  seed?: number;
  /** Also demands that inputs stay unchanged, and that further runs give the same bits. */
  thorough?: boolean;
  /** Also fails on warnings, on excused misses, and where a check could not be made. */
  strict?: boolean;
  /** How much of each launch also runs on the CPU. By default `sample` if `thorough`, else `off`. */
  sanitize?: "sample" | "full" | "off";
  /** The invocation whose values the sanitizer traces. */
  print?: { workgroup: number; invocation: number };
  /** Counts memory traffic and arithmetic, for this model of a GPU. `{}` is the default model. */
  explain?: Partial<MemoryModel>;
  /** Stops the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A kernel with its plan, and the tensors that it is tried on. */
export interface PlannedKernel extends Kernel {
  /** The case's inputs and answers. */
  fixture: Fixture;
  plan: Plan;
  /** The fingerprint of its outputs, once they are verified. */
  fingerprint?: string;
}

/** What a kernel's first launch gave. */
export interface FirstLaunch extends Assessment {
  /** The fingerprint of its outputs. */
  fingerprint: string;
  changedInput: boolean;
}

/**
 * Runs a plan on poisoned outputs and compares every one with the reference. Outputs with the bits
 * of ones that were judged before are not downloaded again.
 */
export async function launchAndJudge(
  { declared, fixture, plan }: PlannedKernel,
  { thorough, signal }: VerifyOptions,
  beforeLongWork?: () => void,
): Promise<FirstLaunch> {
  const expectation = await fixture.expectation();
  await letEventsRun(signal);
  const launch = await fixture.launch(plan);
  const key = launch.fingerprint + JSON.stringify(declared.outputs);
  const known = fixture.judged.get(key);
  if (known && known.excuse === declared.excuse) return { ...known, ...launch };

  const results = await readOutputs(declared, fixture.set, expectation.sampled);
  if (results.some(({ length }) => length > MANY_ELEMENTS)) beforeLongWork?.();
  await letEventsRun(signal);
  const judged = { ...judgeOutputs(declared, results, expectation), excuse: declared.excuse };
  // Outputs are large, so at most one launch's are kept.
  if (thorough) fixture.judged.clear();
  else judged.results = [];
  fixture.judged.set(key, judged);
  return { ...judged, ...launch };
}

/** Judges a launch whose outputs lack the fingerprint of an earlier one on the same inputs. */
export async function faultsOfOtherBits(
  declared: AnyCase,
  fixture: Fixture,
  set: TensorSet,
  { thorough, strict }: VerifyOptions,
): Promise<string[]> {
  const expectation = await fixture.expectation();
  const results = await readOutputs(declared, set, expectation.sampled);
  const { faults, excused } = judgeOutputs(declared, results, expectation);
  if (strict) faults.push(...excused);
  if (faults.length > 0 || !thorough || declared.varies) return faults;
  return [`${Object.keys(declared.outputs).join(" or ")} varies between runs on the same inputs`];
}

/** What a thorough check adds: inputs that were changed, and results that depend on old memory. */
export async function furtherFaults(
  kernel: PlannedKernel,
  first: FirstLaunch,
  options: VerifyOptions,
): Promise<string[]> {
  const { declared, fixture, plan } = kernel;
  const expectation = await fixture.expectation();
  if (first.changedInput) return await changedInputs(declared, fixture.set, fixture.buffers);
  if (first.faults.length > 0) return [];
  for (const fill of RERUN_FILLS) {
    await letEventsRun(options.signal);
    const { fingerprint, changedInput } = await fixture.launch(plan, fill);
    if (changedInput) return await changedInputs(declared, fixture.set, fixture.buffers);
    if (fingerprint === first.fingerprint) continue;
    const again = await readOutputs(declared, fixture.set, expectation.sampled);
    const faults = declared.varies
      ? judgeOutputs(declared, again, expectation).faults
      : variation(declared, [first.results, again], fill, expectation.sampled);
    if (faults.length > 0) return faults;
  }

  // A kernel must not rely on what its scratch memory held before.
  const { other, decoy = other } = plan.scratchBytes > 0 ? fixture.companions() : {};
  if (!decoy) return [];
  using fresh = planOf(fixture.gpu, kernel);
  await decoy.launch(fresh);
  if ((await fixture.launch(fresh)).fingerprint === first.fingerprint) return [];
  return (await faultsOfOtherBits(declared, fixture, fixture.set, options))
    .map((fault) => `over the scratch memory that a launch on other inputs left, ${fault}`);
}
