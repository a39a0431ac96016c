/** Verifies and times one case in each of its jax-js forms. */

import { jit, type numpy as np, tree } from "@jax-js/jax";
import { sameList } from "../../kernels/runtime/tensor/layout.ts";
import { type DType, type Gpu, UnsupportedError } from "../../kernels/runtime/mod.ts";
import { type Case, caseId } from "../cases/case.ts";
import type { InputMaker } from "../cases/host_inputs.ts";
import { judge } from "../harness/verify/judge.ts";
import { resultId } from "../results/ids.ts";
import type { Result } from "../results/results.ts";
import { type Expectation, expectationOf } from "../harness/verify/expectation.ts";
import { bytesMoved } from "../cases/case.ts";
import { cacheSweepBytes } from "../harness/time/workload.ts";
import { download, placementOf } from "./jax_js_arrays.ts";
import { type Form, formsOf } from "./jax_js_forms.ts";
import type { JaxTimer } from "./jax_js_timer.ts";

/** Absolute plus relative. jax-js does not promise kgauge's relative accuracy in the tails. */
const TOLERANCES: Partial<Record<DType, number>> = { f32: 1e-4, f16: 2 ** -9 };
const GEMM_TOLERANCE = 1e-3;

/** A case too small to sweep the cache with this many sets is marked `warm`. */
const MOST_SETS = 16;

/** What the cases of one run share. */
export interface Bench {
  /** jax-js's device. */
  gpu: Gpu;
  timer: JaxTimer;
  inputs: InputMaker;
  seed: number;
}

function failure(error: unknown): Omit<Result, "id"> {
  const reason = error instanceof Error ? error.message : String(error);
  return { status: error instanceof UnsupportedError ? "bypassed" : "fail", reason };
}

async function verifyOutputs(
  declared: Case,
  outputs: np.Array[],
  { answers, rows }: Expectation,
): Promise<Omit<Result, "id">> {
  const faults: string[] = [];
  const error = { maxAbs: 0, maxUlp: 0 };
  for (const [position, [name, { dtype, shape }]] of Object.entries(declared.outputs).entries()) {
    if (!sameList(outputs[position].shape, shape)) faults.push(`${name} has the wrong shape`);
    const bound = declared.operation === "mhc-gemm" ? GEMM_TOLERANCE : TOLERANCES[dtype];
    const got = await download(outputs[position], rows);
    const { mismatches, first, maxAbs, maxUlp } = judge(got, dtype, answers![name], {
      atol: bound,
      rtol: bound,
    });
    error.maxAbs = Math.max(error.maxAbs, maxAbs);
    error.maxUlp = Math.max(error.maxUlp, maxUlp);
    if (!first) continue;
    faults.push(
      `${name}: ${mismatches} of ${got.length} elements are wrong; the first is at ` +
        `index ${first.index}: got ${first.got}, wanted ${first.want}`,
    );
  }
  if (faults.length > 0) return { status: "fail", reason: faults.join("; ") };
  const sampled = rows && { rows: rows.length, of: Object.values(declared.outputs)[0].shape[0] };
  return { status: "pass", error, sampled };
}

async function evaluateForms(
  { gpu, timer, inputs, seed }: Bench,
  declared: Case,
  forms: Record<string, Form>,
): Promise<Omit<Result, "id">> {
  const placements = Object.values(declared.inputs).map(placementOf);
  if (declared.dtype === "f16") gpu.require("f16 in jax-js", "f16");
  const expectation = await expectationOf(declared, inputs.buffersOf(declared), seed);
  const stored = Object.values(expectation.buffers);
  const bytes = bytesMoved(declared);
  const needed = Math.ceil(cacheSweepBytes(gpu) / bytes) + 1;
  const sets = Array.from(
    { length: Math.min(needed, MOST_SETS) },
    () => placements.map(({ upload }, position) => upload(stored[position])),
  );

  const evaluate = async (form: Form): Promise<Omit<Result, "id">> => {
    const compiled = jit((set: np.Array[]) => form(...set.map((x, i) => placements[i].view(x))));
    const launch = (set: np.Array[]): np.Array[] => compiled(tree.ref(set));
    try {
      const verified = await verifyOutputs(declared, launch(sets[0]), expectation);
      if (verified.status !== "pass") return verified;
      const timing = await timer.measure(() => sets.map(launch));
      const cache = sets.length < needed ? "warm" : "cold";
      return { ...verified, bytes, flops: declared.flops ?? 0, ...timing, cache };
    } finally {
      compiled.dispose();
    }
  };

  const outcomes: Omit<Result, "id">[] = [];
  for (const [kernel, form] of Object.entries(forms)) {
    outcomes.push({ kernel, ...await evaluate(form).catch(failure) });
  }
  tree.dispose(sets);
  const time = ({ medianNs }: Omit<Result, "id">): number => medianNs ?? Infinity;
  const best = outcomes.reduce((best, other) => time(other) < time(best) ? other : best);
  const tried = outcomes.map(({ kernel, medianNs, reason }) => [kernel, medianNs ?? reason]);
  return Object.assign(best, { forms: Object.fromEntries(tried) });
}

/** The fastest form that is right. Whatever goes wrong becomes the result's `reason`. */
export async function evaluateCase(
  bench: Bench,
  declared: Case,
  forms: (declared: Case) => Record<string, Form> = formsOf,
): Promise<Result> {
  const identity = { id: resultId(caseId(declared), "jax-js"), group: declared.group };
  try {
    return { ...identity, ...await evaluateForms(bench, declared, forms(declared)) };
  } catch (error) {
    return { ...identity, ...failure(error) };
  }
}
