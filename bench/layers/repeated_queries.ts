// Large attention is verified on queries that repeat, as other large cases are on rows that do.

import { timesRows } from "../../references/layers.ts";
import type { Input, RandomFill } from "../cases/case.ts";
import { affordablePeriod } from "../cases/repeated_rows.ts";

const LONGEST_PERIOD = 127;

/** Random queries that repeat, if the reference cannot afford all of these `flops`. */
export function withRepeatedQueries(q: Input, flops: number): Input {
  const [queries, depth] = q.shape.slice(-2);
  const period = affordablePeriod(queries, flops);
  return period ? { ...q, fill: { ...q.fill as RandomFill, period: period * depth } } : q;
}

/** After how many queries they repeat, if they do so soon. */
function periodOf(q: Float64Array, depth: number): number | undefined {
  for (let period = 1; period <= LONGEST_PERIOD && period * depth < q.length; period++) {
    if (q.subarray(period * depth).every((value, at) => value === q[at])) return period;
  }
}

/**
 * One head's attention, if its queries repeat. Equal queries differ only in how many keys they see,
 * so one pass over the keys answers them all. Query t sees the keys from 0 to t + `ahead`.
 */
export function attentionOfRepeats(
  { q, k, v }: Record<"q" | "k" | "v", Float64Array>,
  depth: number,
  ahead = Infinity,
): Float64Array | undefined {
  const period = periodOf(q, depth);
  if (period === undefined || ahead < 0) return undefined;
  const mixed = new Float64Array(q.length);
  for (let first = 0; first < period; first++) {
    const products = timesRows(q.subarray(first * depth, (first + 1) * depth), k);
    const sums = new Float64Array(depth);
    let [key, highest, total] = [0, -Infinity, 0];
    for (let query = first; query * depth < q.length; query += period) {
      for (; key < products.length && key <= query + ahead; key++) {
        const score = products[key] / Math.sqrt(depth);
        const shrink = Math.exp(Math.min(highest - score, 0));
        highest = Math.max(highest, score);
        const weight = Math.exp(score - highest);
        total = total * shrink + weight;
        for (let d = 0; d < depth; d++) sums[d] = sums[d] * shrink + weight * v[key * depth + d];
      }
      for (let d = 0; d < depth; d++) mixed[query * depth + d] = sums[d] / total;
    }
  }
  return mixed;
}
