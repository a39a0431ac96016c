import type { Plan } from "../../../kernels/runtime/mod.ts";
import type { AnyCase, Kernel } from "../../cases/case.ts";
import { changedInputs, judgeOutputs, readOutputs, variation } from "./faults.ts";
import type { Fixture, Judged } from "./fixture.ts";
import { POISON } from "./judge.ts";
import { letEventsRun } from "./pause.ts";
import type { TensorSet } from "./tensor_set.ts";

/** The outputs' bytes before each further run. A kernel that reads them gives varying results. */
const RERUN_FILLS = [POISON, POISON, 0x00, 0xff];

/** Judging this many takes about 50 ms. */
const MANY_ELEMENTS = 8e6;

/** How much verifying demands. */
export interface Strictness {
  /** Also demands that inputs stay unchanged, and that further runs give the same bits. */
  thorough?: boolean;
  /** Also fails on warnings, on excused misses, and where a check could not be made. */
  strict?: boolean;
  /** Stops the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A kernel with its plan, and the tensors that it is tried on. */
export interface PlannedKernel extends Kernel {
  /** The case's inputs and answers. */
  fixture: Fixture;
  plan: Plan;
  /** Makes the same plan again, with untouched scratch memory. */
  replan(): Plan;
  /** The fingerprint of its outputs, once they are verified. */
  fingerprint?: string;
}

/** What a kernel's first launch gave. */
export interface FirstLaunch extends Judged {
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
  { thorough, signal }: Strictness,
  beforeLongWork?: () => void,
): Promise<FirstLaunch> {
  const expectation = await fixture.expectation();
  await letEventsRun(signal);
  await fixture.restore();
  const launch = await fixture.launch(plan);
  let judged = fixture.recall(declared, launch.fingerprint);
  if (!judged) {
    const results = await readOutputs(declared, fixture.set, expectation.sampled);
    if (results.some(({ length }) => length > MANY_ELEMENTS)) beforeLongWork?.();
    await letEventsRun(signal);
    judged = { ...judgeOutputs(declared, results, expectation), results: thorough ? results : [] };
    fixture.remember(declared, launch.fingerprint, judged);
  }
  return { ...judged, ...launch };
}

/** Judges a launch whose outputs lack the fingerprint of an earlier one on the same inputs. */
export async function faultsOfOtherBits(
  declared: AnyCase,
  fixture: Fixture,
  set: TensorSet,
  { thorough, strict }: Strictness,
): Promise<string[]> {
  const expectation = await fixture.expectation();
  const results = await readOutputs(declared, set, expectation.sampled);
  const { faults, excused } = judgeOutputs(declared, results, expectation);
  if (strict) faults.push(...excused);
  if (faults.length > 0 || !thorough || declared.varies) return faults;
  return [`${Object.keys(declared.outputs).join(" or ")} varies between runs on the same inputs`];
}

/** Runs the plan after a launch on other inputs, to catch reliance on stale scratch memory. */
async function faultsAfterOtherInputs(
  { declared, fixture, replan }: PlannedKernel,
  fingerprint: string,
  strictness: Strictness,
): Promise<string[]> {
  const other = fixture.other ?? fixture.decoy;
  if (!other) return [];
  using plan = replan();
  await other.restore();
  await other.launch(plan);
  if ((await fixture.launch(plan)).fingerprint === fingerprint) return [];
  return (await faultsOfOtherBits(declared, fixture, fixture.set, strictness))
    .map((fault) => `over the scratch memory that a launch on other inputs left, ${fault}`);
}

/** What a thorough check adds: inputs that were changed, and results that depend on old memory. */
export async function furtherFaults(
  kernel: PlannedKernel,
  first: FirstLaunch,
  strictness: Strictness,
): Promise<string[]> {
  const { declared, fixture, plan } = kernel;
  const expectation = await fixture.expectation();
  if (first.changedInput) return await changedInputs(declared, fixture.set, fixture.buffers);
  if (first.faults.length > 0) return [];
  for (const fill of RERUN_FILLS) {
    await letEventsRun(strictness.signal);
    if ((await fixture.launch(plan, fill)).fingerprint === first.fingerprint) continue;
    const again = await readOutputs(declared, fixture.set, expectation.sampled);
    const faults = declared.varies
      ? judgeOutputs(declared, again, expectation).faults
      : variation(declared, [first.results, again], fill, expectation.sampled);
    if (faults.length > 0) return faults;
  }
  return plan.scratchBytes > 0
    ? await faultsAfterOtherInputs(kernel, first.fingerprint, strictness)
    : [];
}
