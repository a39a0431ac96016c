import type { Plan } from "../../../kernels/runtime/mod.ts";
import type { AnyCase, Kernel } from "../../cases/case.ts";
import { changedInputs, judgeOutputs, readOutputs, variation } from "./faults.ts";
import type { Fixture, Judged } from "./fixture.ts";
import { POISON } from "./judge.ts";
import { breathe } from "./pause.ts";
import type { TensorSet } from "./tensor_set.ts";

/** The outputs' bytes before each further run. A kernel that reads them gives varying results. */
const RERUN_FILLS = [POISON, POISON, 0x00, 0xff];

/** Judging this many takes about 50 ms. */
const MANY_ELEMENTS = 8e6;

/** How much verifying demands. */
export interface Rigour {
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
  print?: string;
}

/** What a kernel's first launch gave. */
export interface FirstLaunch extends Judged {
  /** The fingerprint of its outputs. */
  print: string;
  changedInput: boolean;
}

/**
 * Runs a plan on poisoned outputs and compares every one with the reference. Outputs with the bits
 * of ones that were judged before are not downloaded again.
 */
export async function launchAndJudge(
  { declared, fixture, plan }: PlannedKernel,
  { thorough, signal }: Rigour,
  beforeLongWork?: () => void,
): Promise<FirstLaunch> {
  const expectation = await fixture.expectation();
  await breathe(signal);
  await fixture.restore();
  const launch = await fixture.launch(plan);
  let judged = fixture.recall(declared, launch.print);
  if (!judged) {
    const results = await readOutputs(declared, fixture.set, expectation.sampled);
    if (results.some(({ length }) => length > MANY_ELEMENTS)) beforeLongWork?.();
    await breathe(signal);
    judged = { ...judgeOutputs(declared, results, expectation), results: thorough ? results : [] };
    fixture.remember(declared, launch.print, judged);
  }
  return { ...judged, ...launch };
}

/** Judges a launch whose outputs lack the fingerprint of an earlier one on the same inputs. */
export async function faultsOfOtherBits(
  declared: AnyCase,
  fixture: Fixture,
  set: TensorSet,
  { thorough, strict }: Rigour,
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
  print: string,
  rigour: Rigour,
): Promise<string[]> {
  const other = fixture.other ?? fixture.decoy;
  if (!other) return [];
  using plan = replan();
  await other.restore();
  await other.launch(plan);
  if ((await fixture.launch(plan)).print === print) return [];
  return (await faultsOfOtherBits(declared, fixture, fixture.set, rigour))
    .map((fault) => `over the scratch memory that a launch on other inputs left, ${fault}`);
}

/** What a thorough check adds: inputs that were changed, and results that depend on old memory. */
export async function furtherFaults(
  kernel: PlannedKernel,
  first: FirstLaunch,
  rigour: Rigour,
): Promise<string[]> {
  const { declared, fixture, plan } = kernel;
  const expectation = await fixture.expectation();
  if (first.changedInput) return await changedInputs(declared, fixture.set, fixture.buffers);
  if (first.faults.length > 0) return [];
  for (const fill of RERUN_FILLS) {
    await breathe(rigour.signal);
    if ((await fixture.launch(plan, fill)).print === first.print) continue;
    const again = await readOutputs(declared, fixture.set, expectation.sampled);
    const faults = declared.varies
      ? judgeOutputs(declared, again, expectation).faults
      : variation(declared, [first.results, again], fill, expectation.sampled);
    if (faults.length > 0) return faults;
  }
  return plan.scratchBytes > 0 ? await faultsAfterOtherInputs(kernel, first.print, rigour) : [];
}
