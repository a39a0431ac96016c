/** Each kgauge operation as jax-js computes it, in the forms that are worth timing. */

import { nn, numpy as np } from "@jax-js/jax";
import { UnsupportedError } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";

/** Takes a case's inputs and gives its outputs, in declared order. It consumes each input once. */
export type Form = (...inputs: np.Array[]) => np.Array[];

type Multiply = (x: np.Array, weights: np.Array) => np.Array;

interface FormOptions {
  slope: number;
  alpha: number & number[];
  epilogue: string;
  r: number;
  bias: number;
  iterations: number;
  eps: number;
  normEps: number;
  transposeB: boolean;
  causal: boolean;
  causalEnd: boolean;
}

/** The spans of K in the split form. */
const SPANS = 16;

const ACTIVATIONS: Record<string, (x: np.Array, options: FormOptions) => np.Array> = {
  "relu": (x) => nn.relu(x),
  "leaky-relu": (x, { slope }) => nn.leakyRelu(x, slope),
  "elu": (x, { alpha }) => nn.elu(x, alpha),
  "sigmoid": (x) => nn.sigmoid(x),
  "silu": (x) => nn.silu(x),
  "gelu": (x) => nn.gelu(x, { approximate: true }),
  "gelu-erf": (x) => nn.gelu(x, { approximate: false }),
};

const COMPARISONS: Record<string, (a: np.Array, b: np.Array) => np.Array> = {
  eq: np.equal,
  ne: np.notEqual,
  lt: np.less,
  le: np.lessEqual,
  gt: np.greater,
  ge: np.greaterEqual,
};

/** Ways to multiply [B, K] by [K, N]. Splitting K gives a narrow product more threads. */
const PRODUCTS: Record<string, Multiply> = {
  "x·w": (x, weights) => np.matmul(x, weights),
  "(wᵀ·xᵀ)ᵀ": (x, weights) => np.matmul(weights.transpose(), x.transpose()).transpose(),
  "split K": (x, weights) => {
    const [tokens, depth] = x.shape;
    const spans = depth % SPANS === 0 ? SPANS : 1;
    const parts = x.reshape([tokens, spans, depth / spans]).transpose([1, 0, 2]);
    return np.matmul(parts, weights.reshape([spans, depth / spans, -1])).sum(0);
  },
};

function widen(x: np.Array): np.Array {
  return x.astype(np.float32);
}

function gemm(product: Multiply, { epilogue, r, alpha, bias }: FormOptions): Form {
  return (x, phi) => {
    const columns = phi.shape[1];
    const sums = product(widen(x), phi);
    if (epilogue === "none") return [sums];
    const n = Math.sqrt(columns + 1) - 1;
    const isBefore = (end: number): np.Array => np.arange(columns).less(end);
    const gates = nn.sigmoid(sums.ref).mul(np.where(isBefore(n), alpha[0], 2 * alpha[1]));
    return [np.where(isBefore(2 * n), gates, sums.mul(alpha[2])).div(r).add(bias)];
  };
}

function pre(product: Multiply, { iterations, eps, normEps }: FormOptions): Form {
  return (x, fn, base, scale) => {
    const { dtype, shape: [tokens, n] } = x;
    const flat = widen(x.ref).reshape([tokens, -1]);
    const rms = np.sqrt(np.square(flat.ref).mean(-1, { keepdims: true }).add(normEps));
    const z = product(flat, fn.transpose()).div(rms);
    const bounds = [0, n, 2 * n, 2 * n + n * n];
    const [preLogits, postLogits, resLogits] = [0, 1, 2].map((part) => {
      const span: [number, number] = [bounds[part], bounds[part + 1]];
      return z.ref.slice([], span).mul(scale.ref.slice(part)).add(base.ref.slice(span));
    });
    for (const used of [z, scale, base]) used.dispose();

    const normalise = (matrix: np.Array, axis: number): np.Array =>
      matrix.ref.div(matrix.sum(axis, { keepdims: true }).add(eps));
    let comb = normalise(nn.softmax(resLogits.reshape([tokens, n, n]), -1).add(eps), -2);
    for (let i = 1; i < iterations; i++) comb = normalise(normalise(comb, -1), -2);

    const y = nn.sigmoid(preLogits).add(eps).reshape([tokens, n, 1]).mul(widen(x)).sum(1);
    return [y.astype(dtype), nn.sigmoid(postLogits).mul(2), comb];
  };
}

/** Ways to compute Σᵢ comb[i, j]·X[i]. */
const MIXES: Record<string, Multiply> = {
  "matmul": (x, comb) => np.matmul(comb.transpose([0, 2, 1]), x),
  "unrolled": (x, comb) => {
    const [tokens, n] = x.shape;
    const terms = Array.from(
      { length: n },
      (_, i) => comb.ref.slice([], i).reshape([tokens, n, 1]).mul(x.ref.slice([], [i, i + 1])),
    );
    for (const used of [x, comb]) used.dispose();
    return terms.reduce((sum, term) => sum.add(term));
  },
};

function post(mix: Multiply): Form {
  return (x, f, gates, comb) => {
    const { dtype, shape: [tokens, n, width] } = x;
    const spread = gates.reshape([tokens, n, 1]).mul(widen(f).reshape([tokens, 1, width]));
    return [mix(widen(x), comb).add(spread).astype(dtype)];
  };
}

type Layer = (options: FormOptions, ...inputs: np.Array[]) => np.Array;

const LAYERS: Record<string, Layer> = {
  "softmax": (_, x) => nn.softmax(x, -1),
  "sum": (_, x) => x.sum(-1),
  "cumsum": (_, x) => np.cumsum(x, -1),
  "rms-norm": ({ eps }, x, weight) =>
    x.ref.div(np.sqrt(np.square(x).mean(-1, { keepdims: true }).add(eps))).mul(weight),
  "layer-norm": ({ eps }, x, weight, bias) =>
    nn.standardize(x, -1, { epsilon: eps }).mul(weight).add(bias),
  "matmul": ({ transposeB }, a, b) => np.matmul(a, transposeB ? b.transpose() : b),
  "attention": ({ causal, causalEnd }, ...inputs) => {
    if (causalEnd) throw new UnsupportedError("jax-js has no mask that is aligned to the end");
    const [q, k, v] = inputs.map((it) => it.transpose([1, 0, 2]));
    return nn.dotProductAttention(q, k, v, { isCausal: causal }).transpose([1, 0, 2]);
  },
};

/** The forms of a case, by name. Throws an `UnsupportedError` if none is written. */
export function formsOf({ operation, dtype, options: given }: Case): Record<string, Form> {
  const options = given as unknown as FormOptions;
  const each = (ways: Record<string, Multiply>, form: typeof gemm): Record<string, Form> =>
    Object.fromEntries(Object.entries(ways).map(([name, way]) => [name, form(way, options)]));

  if (operation in COMPARISONS) return { jit: (a, b) => [COMPARISONS[operation](a, b)] };
  if (operation in ACTIVATIONS || operation in LAYERS) {
    const apply: Layer = LAYERS[operation] ?? ((it, x) => ACTIVATIONS[operation](x, it));
    const forms: Record<string, Form> = { jit: (...inputs) => [apply(options, ...inputs)] };
    if (dtype === "f16") {
      forms["in f32"] = (...inputs) => [apply(options, ...inputs.map(widen)).astype(np.float16)];
    }
    return forms;
  }
  if (operation === "mhc-gemm") return each(PRODUCTS, gemm);
  if (operation === "mhc-pre") return each(PRODUCTS, pre);
  if (operation === "mhc-post") return each(MIXES, post);
  throw new UnsupportedError(`no jax-js form of ${operation} is written`);
}
