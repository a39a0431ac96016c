import type { Plan } from "../../../kernels/runtime/mod.ts";
import type { Result } from "../../results/results.ts";
import type { AnyCase } from "../../cases/case.ts";
import { changedInputs, type Judgement, judgeOutputs, readOutputs, variation } from "./faults.ts";
import type { Fixture } from "./fixture.ts";
import { POISON } from "./judge.ts";
import { breathe } from "./pause.ts";
import type { TensorSet } from "./tensor_set.ts";

export type { Expectation } from "./expectation.ts";

/** The outputs' bytes before each further run. A kernel that reads them gives varying results. */
const RERUN_FILLS = [POISON, POISON, 0x00, 0xff];

/** Judging this many takes about 50 ms. */
const MANY_ELEMENTS = 8e6;

/** How much verifying demands. */
export interface Rigour {
  /** Also demands that inputs stay unchanged, and that further runs give the same bits. */
  thorough?: boolean;
  /** Fails on the misses that a case excuses, too. */
  strict?: boolean;
  /** Stops the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The part of a result that verifying gives. */
export interface Verification
  extends Pick<Result, "status" | "reason" | "error" | "sampled" | "findings" | "sanitized"> {
  /** A line for each kind of miss that the case excused. */
  excused?: string[];
  /** What the invocation that `print` names computed, line by line. */
  trace?: { file: string; line: number; source: string; target: string; value: string }[];
}

/** A plan, and the tensors that it is tried on. */
export interface Candidate {
  declared: AnyCase;
  /** The case's inputs and answers. */
  fixture: Fixture;
  plan: Plan;
  /** Makes the same plan again, with untouched scratch memory. */
  replan(): Plan;
}

export interface Verified {
  verification: Verification;
  /** Whether the very first launch gave wrong values. */
  isFirstRunWrong: boolean;
  /** The fingerprint of that launch's outputs. */
  print: string;
}

/** Judges a launch whose outputs lack the fingerprint of an earlier one on the same inputs. */
export async function faultsOfOtherBits(
  declared: AnyCase,
  fixture: Fixture,
  set: TensorSet,
  { thorough, strict }: Rigour,
): Promise<string[]> {
  const expectation = await fixture.expectation();
  const results = await readOutputs(declared, set, expectation.rows);
  const { faults, excused } = judgeOutputs(declared, results, expectation);
  if (strict) faults.push(...excused);
  if (faults.length > 0 || !thorough || declared.varies) return faults;
  return [`${Object.keys(declared.outputs).join(" or ")} varies between runs on the same inputs`];
}

/** Runs the plan after a launch on other inputs, to catch reliance on stale scratch memory. */
async function faultsAfterOtherInputs(
  { declared, fixture, replan }: Candidate,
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

/**
 * Runs a plan on poisoned outputs and compares every one with the reference. Outputs with the bits
 * of ones that were judged before are not downloaded again.
 */
export async function verify(
  candidate: Candidate,
  rigour: Rigour,
  beforeLongWork?: () => void,
): Promise<Verified> {
  const { declared, fixture, plan } = candidate;
  const { thorough, strict, signal } = rigour;
  const expectation = await fixture.expectation();
  const { buffers, rows } = expectation;
  await breathe(signal);
  await fixture.restore();
  const { print, changedInput } = await fixture.launch(plan);

  let known = fixture.recall(declared, print);
  if (!known) {
    const results = await readOutputs(declared, fixture.set, rows);
    if (results.some(({ length }) => length > MANY_ELEMENTS)) beforeLongWork?.();
    await breathe(signal);
    known = { ...judgeOutputs(declared, results, expectation), results: thorough ? results : [] };
    fixture.remember(declared, print, known);
  }
  const { faults, excused, error }: Judgement = structuredClone({ ...known, results: undefined });
  const isFirstRunWrong = faults.length > 0;
  if (thorough && changedInput) faults.push(...await changedInputs(declared, fixture.set, buffers));

  for (const fill of thorough ? RERUN_FILLS : []) {
    if (faults.length > 0) break;
    await breathe(signal);
    if ((await fixture.launch(plan, fill)).print === print) continue;
    const again = await readOutputs(declared, fixture.set, rows);
    faults.push(
      ...declared.varies
        ? judgeOutputs(declared, again, expectation).faults
        : variation(declared, [known.results, again], fill, rows),
    );
  }
  if (strict) faults.push(...excused.splice(0));
  if (thorough && faults.length === 0 && plan.scratchBytes > 0) {
    faults.push(...await faultsAfterOtherInputs(candidate, print, rigour));
  }

  const apart = excused.length > 0 ? { excused } : {};
  const sampled = rows && { rows: rows.length, of: Object.values(declared.outputs)[0].shape[0] };
  const verification: Verification = faults.length > 0
    ? { status: "fail", reason: faults.join("; "), ...apart }
    : expectation.answers
    ? { status: "pass", error, sampled, ...apart }
    : { status: "unchecked" };
  return { verification, isFirstRunWrong, print };
}
