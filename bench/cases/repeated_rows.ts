/**
 * A large case's reference would take minutes. So its inputs repeat their first rows, the reference
 * computes only those, and every element of the outputs is still compared with a float64 answer.
 *
 * @module
 */

import { numel } from "../../kernels/runtime/mod.ts";
import type { AnyCase, Input } from "./case.ts";
import { DEFAULT_FILL } from "./host_inputs.ts";

/** About a second of a reference's arithmetic. */
const MOST_FLOPS = 2 ** 30;

/** An answer costs its memory and a draw of inputs, which is like this much arithmetic. */
const FLOPS_PER_ANSWER = 32;

/** Primes, so that a row is unlike those that lie any tile's size away. */
const PERIODS = [127, 61, 31, 13];

/** How many of these rows may differ, if the reference cannot afford them all. */
export function affordablePeriod(rows: number, flops: number): number | undefined {
  if (flops <= MOST_FLOPS) return undefined;
  const period = PERIODS.find((it) => flops * it / rows <= MOST_FLOPS) ?? PERIODS.at(-1)!;
  return period < rows ? period : undefined;
}

/**
 * A case in which the `named` inputs repeat after `count` rows: by default, as many as the
 * reference can afford. It is left as it is unless they are dense and drawn at random.
 */
export function withRepeatedRows<C extends AnyCase>(
  declared: C,
  named: readonly string[],
  count?: number,
): C {
  const outputs = Object.values(declared.outputs);
  const [rows] = outputs[0].shape;
  const answers = outputs.reduce((sum, { shape }) => sum + numel(shape), 0);
  count ??= affordablePeriod(rows, Math.max(declared.flops ?? 0, FLOPS_PER_ANSWER * answers));
  if (count === undefined || count >= rows) return declared;
  const inputs: Record<string, Input> = { ...declared.inputs };
  for (const name of named) {
    const { shape, strides, offset, fill = DEFAULT_FILL } = inputs[name];
    if (strides || offset || typeof fill === "function" || shape[0] !== rows) return declared;
    inputs[name] = { ...inputs[name], fill: { ...fill, period: count * numel(shape.slice(1)) } };
  }
  return { ...declared, inputs, distinctRows: count };
}
