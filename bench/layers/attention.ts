import { type AttentionDescriptor, planAttention } from "../../kernels/layers/mod.ts";
import { InputError, sizeOf } from "../../kernels/runtime/mod.ts";
import * as reference from "../../references/layers.ts";
import type { Input } from "../cases/case.ts";
import type { Operation, Options } from "../cases/operation.ts";
import { layer, overSlices, summed, widened } from "./layer.ts";
import { attentionOfRepeats, withRepeatedQueries } from "./repeated_queries.ts";
import element from "./starters/attention.wgsl" with { type: "text" };

/** Under a mask, query t sees the keys from 0 to t plus this. */
function keysAhead(
  { causal, causalEnd }: Options,
  queries: number,
  keys: number,
): number | undefined {
  if (!causalEnd) return causal ? 0 : undefined;
  if (queries <= keys) return keys - queries;
  throw new InputError(
    `--causal-end needs no more queries than keys, but has ${queries} and ${keys}`,
  );
}

/** The pairs of a query and a key that a mask leaves. */
function pairsSeen(queries: number, keys: number, ahead = keys): number {
  const masked = Math.max(Math.min(queries, keys - ahead), 0);
  return masked * ahead + masked * (masked + 1) / 2 + (queries - masked) * keys;
}

/** Scaled dot-product attention of T queries over S keys, in H heads of D values. */
export const attention: Operation = layer({
  name: "attention",
  inputs: ["q", "k", "v"],
  options: {
    causal: { description: "query t sees the keys from 0 to t", default: false },
    causalEnd: {
      description: "the queries end a cache: t sees the keys from 0 to t + S − T",
      default: false,
    },
    kvHeads: { description: "the heads of k and v, which must divide H; 0 means H", default: 0 },
  },
  computesFactors: true,
  axes: ["H", "T", "S", "D"],
  defaultShapes: {
    everywhere: [[2, 16, 16, 32], [4, 3, 7, 130], [2, 1, 277, 64], [2, 131, 133, 6]],
    onGpu: [[8, 256, 256, 64]],
  },
  sizes: ({ q: { shape: [H, T, D] }, k }) => ({ H, Hkv: k.shape[0], T, S: k.shape[1], D }),
  plan(gpu, { q, k, v, y }, options, kernel) {
    const causal = options.causalEnd ? "end" : options.causal;
    return planAttention(gpu, { q, k, v, y, causal, ...kernel } as AttentionDescriptor);
  },
  reference({ q, k, v }, options, rows) {
    const [keyHeads, keys, depth] = k.shape.slice(-3);
    const ahead = keysAhead(options, q.shape.at(-2)!, keys);
    return overSlices(q, 2, rows, (queries, head) => {
      const keyHead = Math.floor(head * keyHeads / q.shape.at(-3)!);
      const tensors = { q: queries, k: widened(k, 2, keyHead), v: widened(v, 2, keyHead) };
      return attentionOfRepeats(tensors, depth, ahead) ??
        reference.attention(tensors, depth, ahead);
    });
  },
  problem([H, T, S, D], dtype, options) {
    const keyHeads = Number(options.kvHeads || H);
    if (!Number.isInteger(keyHeads) || keyHeads < 0 || H % keyHeads > 0) {
      throw new InputError(`--kv-heads must divide the ${H} heads, but is ${keyHeads}`);
    }
    // Scores of a few units make the weights uneven, so that a wrong scale or mask shows.
    const rows = (heads: number, count: number): Input => ({
      dtype,
      shape: [heads, count, D],
      fill: { range: [-2, 2] },
    });
    const ahead = keysAhead(options, T, S);
    const flops = 4 * H * D * pairsSeen(T, S, ahead);
    const keysRead = Math.min(S, T + (ahead ?? S));
    const y = summed(dtype, [H, T, D], S);
    // A query that sees few keys has large answers, and as large an error from weights in f16.
    const rowLength = dtype === "f16" && ahead !== undefined ? D : undefined;
    return {
      inputs: {
        q: withRepeatedQueries(rows(H, T), flops),
        k: rows(keyHeads, S),
        v: rows(keyHeads, S),
      },
      outputs: { y: { ...y, tolerance: { ...y.tolerance, rowLength } } },
      flops,
      bytes: 2 * (H * T + keyHeads * keysRead) * D * sizeOf(dtype),
    };
  },
}, element);
