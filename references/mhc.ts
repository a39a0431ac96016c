/**
 * The mHC layer in float64, one token at a time. A token's n streams of width C are one array of
 * K = n·C values; N = 2n + n².
 *
 * @module
 */

/** The weights of a pre step or a head. */
export interface GateWeights {
  /** One row of K values for each logit. */
  fn: Float64Array;
  /** One offset for each logit. */
  base: Float64Array;
  /** The factors of the pre, post and comb logits. */
  scale: Float64Array;
}

/** The constants of a pre step or a head. */
export interface GateConstants {
  /** Sinkhorn iterations. */
  iterations: number;
  /** Keeps gates and sums from zero. */
  eps: number;
  /** Keeps the norm from zero. */
  normEps: number;
}

/** The constants of the GEMM's sigmoid epilogue. */
export interface Epilogue {
  r: number;
  alpha: readonly number[];
  bias: number;
}

function sigmoid(z: number): number {
  return 1 / (1 + Math.exp(-z));
}

function dot(left: Float64Array, right: Float64Array): number {
  let sum = 0;
  for (let k = 0; k < left.length; k++) sum += left[k] * right[k];
  return sum;
}

function sumOf(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value);
}

/** 0 for a pre column, 1 for a post column, 2 for a comb column. */
function partOf(column: number, n: number): number {
  return Math.min(Math.floor(column / n), 2);
}

/** x·phi, where phi is [K, N]. */
export function gemm(x: Float64Array, phi: Float64Array): Float64Array {
  const sums = new Float64Array(phi.length / x.length);
  for (let k = 0; k < x.length; k++) {
    for (let column = 0; column < sums.length; column++) {
      sums[column] += x[k] * phi[k * sums.length + column];
    }
  }
  return sums;
}

/** The sigmoid epilogue of a token's N sums. */
export function sigmoidEpilogue(sums: Float64Array, { r, alpha, bias }: Epilogue): Float64Array {
  const n = Math.sqrt(sums.length + 1) - 1;
  return sums.map((sum, column) => {
    const part = partOf(column, n);
    return alpha[part] / r * [sigmoid(sum), 2 * sigmoid(sum), sum][part] + bias;
  });
}

function logits(
  x: Float64Array,
  n: number,
  { fn, base, scale }: GateWeights,
  normEps: number,
): number[] {
  const rms = Math.sqrt(dot(x, x) / x.length + normEps);
  return Array.from(base, (offset, column) => {
    const row = fn.subarray(column * x.length, (column + 1) * x.length);
    return scale[partOf(column, n)] * dot(row, x) / rms + offset;
  });
}

/** Σᵢ factors[i]·X[i]. */
function weightedSum(x: Float64Array, factors: readonly number[]): Float64Array {
  const y = new Float64Array(x.length / factors.length);
  factors.forEach((factor, i) => {
    for (let c = 0; c < y.length; c++) y[c] += factor * x[i * y.length + c];
  });
  return y;
}

function softmax(row: readonly number[]): number[] {
  const weights = row.map((z) => Math.exp(z - Math.max(...row)));
  return weights.map((weight) => weight / sumOf(weights));
}

/** Brings a matrix of logits towards a doubly stochastic one. */
function sinkhorn(z: number[][], { iterations, eps }: GateConstants): number[][] {
  const byRows = (m: number[][]): number[][] =>
    m.map((row) => row.map((value) => value / (sumOf(row) + eps)));
  const byColumns = (m: number[][]): number[][] =>
    m.map((row) => row.map((value, j) => value / (sumOf(m.map((other) => other[j])) + eps)));

  let matrix = byColumns(z.map((row) => softmax(row).map((value) => value + eps)));
  for (let iteration = 1; iteration < iterations; iteration++) matrix = byColumns(byRows(matrix));
  return matrix;
}

/** All three gates of the streams. `comb` is row-major. */
function gatesOf(
  x: Float64Array,
  n: number,
  weights: GateWeights,
  settings: GateConstants,
): { pre: number[]; post: number[]; comb: number[] } {
  const z = logits(x, n, weights, settings.normEps);
  const comb = Array.from({ length: n }, (_, i) => z.slice((2 + i) * n, (3 + i) * n));
  return {
    pre: z.slice(0, n).map((value) => sigmoid(value) + settings.eps),
    post: z.slice(n, 2 * n).map((value) => 2 * sigmoid(value)),
    comb: sinkhorn(comb, settings).flat(),
  };
}

/** The pre step. */
export function pre(
  x: Float64Array,
  n: number,
  weights: GateWeights,
  settings: GateConstants,
): { y: Float64Array; post: number[]; comb: number[] } {
  const { pre, post, comb } = gatesOf(x, n, weights, settings);
  return { y: weightedSum(x, pre), post, comb };
}

/** The delayed pre step: the blend under the `earlier` step's gates, normalised, and new gates. */
export function preDelayed(
  x: Float64Array,
  earlier: Float64Array,
  gain: Float64Array,
  weights: GateWeights,
  settings: GateConstants,
): { y: Float64Array; nextPre: number[]; nextPost: number[]; nextComb: number[] } {
  const u = weightedSum(x, [...earlier]);
  const rms = Math.sqrt(dot(u, u) / u.length + settings.normEps);
  const { pre, post, comb } = gatesOf(x, earlier.length, weights, settings);
  const y = u.map((value, c) => gain[c] * value / rms);
  return { y, nextPre: pre, nextPost: post, nextComb: comb };
}

/** The head: the pre path alone. */
export function head(
  x: Float64Array,
  n: number,
  weights: GateWeights,
  { eps, normEps }: Omit<GateConstants, "iterations">,
): Float64Array {
  return weightedSum(x, logits(x, n, weights, normEps).map((value) => sigmoid(value) + eps));
}

/** The post step: y[j] = post[j]·f + Σᵢ comb[i, j]·X[i]. */
export function post(
  x: Float64Array,
  f: Float64Array,
  gates: Float64Array,
  comb: Float64Array,
): Float64Array {
  const n = gates.length;
  const y = new Float64Array(x.length);
  for (let j = 0; j < n; j++) {
    const mixed = weightedSum(x, Array.from({ length: n }, (_, i) => comb[i * n + j]));
    for (let c = 0; c < f.length; c++) y[j * f.length + c] = gates[j] * f[c] + mixed[c];
  }
  return y;
}
