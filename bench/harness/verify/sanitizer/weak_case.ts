import { fromNumbers, numel } from "../../../../kernels/runtime/mod.ts";
import type { AnyCase, Output } from "../../../cases/case.ts";
import { resolveTolerance } from "../../../cases/tolerance.ts";
import type { Finding } from "../../../results/results.ts";
import type { Expectation } from "../expectation.ts";
import { wholeIndex } from "../faults.ts";
import { judge } from "../judge.ts";

/** Nearly every case is sound, and its first answers show it. */
const FIRST_LOOK = 256;

function passes(
  { dtype, tolerance }: Output,
  answers: ArrayLike<number>,
  guess: (index: number) => number,
): boolean {
  const resolved = resolveTolerance(tolerance, answers);
  return [Math.min(FIRST_LOOK, answers.length), answers.length].every((length) => {
    const got = fromNumbers(Float64Array.from({ length }, (_, index) => guess(index)), dtype);
    const want = Float64Array.from({ length }, (_, index) => answers[index]);
    return judge(got, dtype, want, resolved).mismatches === 0;
  });
}

/** A warning for each output that a kernel could get right without computing anything. */
export function weakCaseFindings(
  { outputs }: AnyCase,
  { inputs, answers, rows }: Expectation,
): Finding[] {
  return Object.entries(outputs).flatMap(([name, output]) => {
    const want = answers?.[name];
    if (!want?.length) return [];
    const copied = Object.keys(inputs).find((input) => {
      const { shape, data, dtype } = inputs[input];
      return numel(shape) === numel(output.shape) && dtype === output.dtype && data.length > 0 &&
        passes(
          output,
          want,
          (index) => inputs[input].values[wholeIndex(index, output.shape, rows)],
        );
    });
    const guess = passes(output, want, () => 0) ? "zeros" : copied && `a copy of ${copied}`;
    if (!guess) return [];
    const message = `${guess} would pass for ${name}; use other inputs or a tighter tolerance`;
    return { kind: "weak-case", severity: "warning", message };
  });
}
