import * as reference from "../../references/layers.ts";
import type { Input } from "../cases/case.ts";
import type { Operation } from "../cases/operation.ts";
import { affordableRows, layer, overSlices, summed, widened } from "./layer.ts";
import element from "./starters/attention.wgsl" with { type: "text" };

/** The pairs of a query and a key that a causal mask leaves. */
function causalPairs(queries: number, keys: number): number {
  const side = Math.min(queries, keys);
  return side * (side + 1) / 2 + (queries - side) * keys;
}

/** Scaled dot-product attention of T queries over S keys, in H heads of D values. */
export const attention: Operation = layer({
  name: "attention",
  inputs: ["q", "k", "v"],
  options: { causal: { description: "query t sees the keys from 0 to t", default: false } },
  axes: ["H", "T", "S", "D"],
  defaultShapes: {
    everywhere: [[2, 16, 16, 32], [3, 13, 21, 10], [2, 1, 77, 64], [2, 35, 35, 24]],
    onGpu: [[8, 256, 256, 64]],
  },
  hardRows: { "scores that overflow exp": (value) => 32 * value },
  sizes: ({ q: { shape: [H, T, D] }, k }) => ({ H, T, S: k.shape[1], D }),
  reference({ q, k, v }, { causal }, rows) {
    const [keys, values] = [widened(k), widened(v)];
    const [, count, depth] = k.shape;
    const ofHead = (all: Float64Array, head: number): Float64Array =>
      all.subarray(head * count * depth, (head + 1) * count * depth);
    return overSlices(q, 2, rows, (queries, head) => {
      const tensors = { q: queries, k: ofHead(keys, head), v: ofHead(values, head) };
      return reference.attention(tensors, depth, Boolean(causal));
    });
  },
  problem([H, T, S, D], dtype, { causal }) {
    // Scores of a few units make the weights uneven, so that a wrong scale or mask shows.
    const rows = (count: number): Input => ({
      dtype,
      shape: [H, count, D],
      fill: { range: [-2, 2] },
    });
    const flops = 4 * H * D * (causal ? causalPairs(T, S) : T * S);
    return {
      inputs: { q: rows(T), k: rows(S), v: rows(S) },
      outputs: { y: summed(dtype, [H, T, D], S) },
      flops,
      sampledRows: affordableRows(H, flops),
    };
  },
}, element);
