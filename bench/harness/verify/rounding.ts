// WGSL has no bf16, so a shader rounds to it by hand. Dropping the low bits stays within any
// tolerance, but always errs toward zero, and a model's layers compound that.

import { fromNumbers, type HostArray, toNumbers } from "../../../kernels/runtime/mod.ts";
import type { Answers, AnyCase } from "../../cases/case.ts";
import type { Finding } from "../../results/results.ts";

const SAMPLE = 4096;

/** So many answers that should round away from zero show how they were rounded. */
const FEWEST = 32;

/** An error in f32 moves a few values across a boundary. */
const LEAST_SHARE = 0.9;

function isTruncated(output: HostArray, answers: ArrayLike<number>): boolean {
  const length = Math.min(answers.length, SAMPLE);
  const exact = Float32Array.from({ length }, (_, index) => answers[index]);
  const got = toNumbers(output.subarray(0, length), "bf16");
  const nearest = toNumbers(fromNumbers(exact, "bf16"), "bf16");
  const cut = new Float32Array(new Uint32Array(exact.buffer).map((it) => it & 0xffff0000).buffer);
  const telling = [...cut.keys()].filter((at) => Math.abs(cut[at]) < Math.abs(nearest[at]));
  const truncated = telling.filter((at) => got[at] === cut[at]);
  return telling.length >= FEWEST && truncated.length >= LEAST_SHARE * telling.length;
}

/** A warning for each bf16 output that holds its answers cut short, and not rounded. */
export function roundingFindings(
  { outputs }: AnyCase,
  results: readonly HostArray[],
  answers: Answers,
): Finding[] {
  return Object.entries(outputs)
    .filter(([name, { dtype }], at) => dtype === "bf16" && isTruncated(results[at], answers[name]))
    .map(([name]) => ({
      kind: "rounding",
      severity: "warning",
      message: `${name} is rounded toward zero, so it is 0.3% too small on average. To round to ` +
        "the nearest, add 0x7fff + ((bits >> 16) & 1) to the bits before dropping their low half",
    }));
}
