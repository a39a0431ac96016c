import { quantile } from "simple-statistics";
import type { Tolerance } from "./case.ts";

const SAMPLE = 1024;

/** A prime stride, so that a sample does not keep to a few columns of a matrix. */
const STRIDE = 1_000_003;

/** A tolerance whose `scaled` part has been added to `atol`. */
export type ResolvedTolerance = Required<Pick<Tolerance, "atol" | "rtol" | "ulps">>;

/** The upper quartile of the nonzero finite |answers|, from a sample of them; 0 if there is none. */
function scaleOfAnswers(answers: ArrayLike<number>): number {
  const { length } = answers;
  const stride = length % STRIDE === 0 ? 1 : STRIDE % length;
  const sizes: number[] = [];
  // The walk reaches every index, so even a single nonzero answer is found.
  for (let step = 0, index = 0; step < length && sizes.length < SAMPLE; step++) {
    const size = Math.abs(answers[index]);
    if (size > 0 && size < Infinity) sizes.push(size);
    index = (index + stride) % length;
  }
  return sizes.length > 0 ? quantile(sizes, 0.75) : 0;
}

/** The tolerance that is in force for these answers. */
export function resolveTolerance(
  { atol = 0, scaled = 0, scaledUpTo = Infinity, rtol = 0, ulps = 0 }: Tolerance = {},
  answers: ArrayLike<number>,
): ResolvedTolerance {
  const part = scaled > 0 ? Math.min(scaled * scaleOfAnswers(answers), scaledUpTo) : 0;
  return { atol: atol + part, rtol, ulps };
}

/** Gives the absolute part of the tolerance at an index of the answers. */
export function atolByIndex(
  tolerance: Tolerance = {},
  answers: ArrayLike<number>,
): (index: number) => number {
  const { atol } = resolveTolerance(tolerance, answers);
  const { rowLength } = tolerance;
  if (!rowLength) return () => atol;
  const ofRows: number[] = [];
  return (index) => {
    const row = Math.floor(index / rowLength);
    ofRows[row] ??= resolveTolerance(
      tolerance,
      Array.from({ length: rowLength }, (_, at) => answers[row * rowLength + at]),
    ).atol;
    return Math.max(atol, ofRows[row]);
  };
}
