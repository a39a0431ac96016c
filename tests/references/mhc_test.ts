import { gemm, head, post, pre, preDelayed, sigmoidEpilogue } from "../../references/mhc.ts";
import { assertClose } from "../support/assertions.ts";

const of = (...values: number[]) => Float64Array.from(values);
const EXACT = { atol: 1e-14 };
// σ(ln 3) = 3/4, which keeps every answer below a simple fraction.
const LN3 = Math.log(3);

Deno.test("mHC references: the product, and the epilogue's three parts", () => {
  assertClose(gemm(of(1, 2), of(1, 2, 3, 10, 20, 30)), [21, 42, 63], EXACT);
  const y = sigmoidEpilogue(of(0, LN3, 0, -LN3, 1, 2, 3, 4), { r: 2, alpha: [8, 4, 6], bias: 1 });
  assertClose(y, [3, 4, 3, 2, 4, 7, 10, 13], EXACT);
});

Deno.test("mHC references: post uses comb transposed", () => {
  const y = post(of(1, 2, 10, 20), of(100, 200), of(1, 2), of(1, 2, 3, 4));
  assertClose(y, [131, 262, 242, 484], EXACT);
});

// Two streams whose mean square is 5, so that normEps = 4 makes the root 3.
const X = of(3, 1, -1, 3);

/** Weights that give these logits for X, once multiplied by `scales`. */
function rowsFor(logits: number[], scales: number[]) {
  return of(...logits.flatMap((z, row) => [z / scales[row], 0, 0, 0]));
}

Deno.test("mHC references: pre normalises, gates, mixes, and ends on the columns", () => {
  const fn = rowsFor([LN3, 0, -LN3, 0, LN3, 0, 0, 0], [2, 2, 5, 5, 7, 7, 7, 7]);
  const weights = { fn, base: of(0, 0, 0, LN3, 0, 0, 0, 0), scale: of(2, 5, 7) };
  const once = pre(X, 2, weights, { iterations: 1, eps: 0, normEps: 4 });
  assertClose(once.y, [1.75, 2.25], EXACT);
  assertClose(once.post, [0.5, 1.5], EXACT);
  // The rows' softmax is [3/4, 1/4] and [1/2, 1/2].
  assertClose(once.comb, [3 / 5, 1 / 3, 2 / 5, 2 / 3], EXACT);

  // Scaling keeps the cross ratio, 3, so the limit is [p, q; q, p] with p/q = √3.
  const p = Math.sqrt(3) / (1 + Math.sqrt(3));
  const { comb } = pre(X, 2, weights, { iterations: 20, eps: 0, normEps: 4 });
  assertClose(comb, [p, 1 - p, 1 - p, p], EXACT);

  const padded = pre(X, 2, weights, { iterations: 1, eps: 0.25, normEps: 4 });
  assertClose(padded.y, [2.25, 3.25], EXACT);
  assertClose(padded.comb, [1 / 2, 1 / 3, 3 / 8, 1 / 2], EXACT);
});

Deno.test("mHC references: the head is the pre path alone", () => {
  const weights = { fn: rowsFor([LN3, 0], [2, 2]), base: of(0, -LN3), scale: of(2) };
  assertClose(head(X, 2, weights, { eps: 0.25, normEps: 4 }), [2.5, 2.5], EXACT);
});

Deno.test("mHC references: the delayed step blends with the gates given, and returns its own", () => {
  const fn = rowsFor([LN3, 0, -LN3, 0, LN3, 0, 0, 0], [2, 2, 5, 5, 7, 7, 7, 7]);
  const weights = { fn, base: of(0, 0, 0, LN3, 0, 0, 0, 0), scale: of(2, 5, 7) };
  // The blend is (0, 10), and √(50 + 4) = 3√6.
  const got = preDelayed(X, of(1, 3), of(5, 3), weights, { iterations: 1, eps: 0, normEps: 4 });
  assertClose(got.y, [0, 10 / Math.sqrt(6)], EXACT);
  assertClose(got.nextPre, [0.75, 0.5], EXACT);
  assertClose(got.nextPost, [0.5, 1.5], EXACT);
  assertClose(got.nextComb, [3 / 5, 1 / 3, 2 / 5, 2 / 3], EXACT);
});
