/**
 * The layers of a transformer, in float64, as PyTorch defines them. Tensors are row-major.
 *
 * @module
 */

function total(values: Float64Array): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** The dot product of `vector` with each row of `matrix`. */
export function timesRows(vector: Float64Array, matrix: Float64Array): Float64Array {
  const { length } = vector;
  const products = new Float64Array(matrix.length / length);
  for (let row = 0; row < products.length; row++) {
    let sum = 0;
    for (let i = 0, at = row * length; i < length; i++) sum += vector[i] * matrix[at++];
    products[row] = sum;
  }
  return products;
}

/** The dot product of `vector` with each column of `matrix`. */
export function timesColumns(vector: Float64Array, matrix: Float64Array): Float64Array {
  const products = new Float64Array(matrix.length / vector.length);
  for (let row = 0, at = 0; row < vector.length; row++) {
    const factor = vector[row];
    for (let i = 0; i < products.length; i++) products[i] += factor * matrix[at++];
  }
  return products;
}

/** eˣ over its sum. */
export function softmax(row: Float64Array): Float64Array {
  const highest = row.reduce((most, value) => Math.max(most, value), -Infinity);
  const powers = row.map((value) => Math.exp(value - highest));
  const sum = total(powers);
  return powers.map((power) => power / sum);
}

/** A row's sum, as a row of one. */
export function sum(row: Float64Array): Float64Array {
  return Float64Array.of(total(row));
}

/** The inclusive prefix sums. */
export function cumsum(row: Float64Array): Float64Array {
  let running = 0;
  return row.map((value) => running += value);
}

/** x / √(mean(x²) + eps) · weight. */
export function rmsNorm(row: Float64Array, weight: Float64Array, eps: number): Float64Array {
  const norm = Math.sqrt(total(row.map((value) => value * value)) / row.length + eps);
  return row.map((value, i) => value / norm * weight[i]);
}

/** (x − mean) / √(variance + eps) · weight + bias, with the biased variance. */
export function layerNorm(
  row: Float64Array,
  weight: Float64Array,
  bias: Float64Array,
  eps: number,
): Float64Array {
  const mean = total(row) / row.length;
  return rmsNorm(row.map((value) => value - mean), weight, eps).map((value, i) => value + bias[i]);
}

/** softmax(q·kᵀ / √D)·v for one head. With `ahead`, query t sees the keys 0 to t + ahead. */
export function attention(
  { q, k, v }: Record<"q" | "k" | "v", Float64Array>,
  depth: number,
  ahead?: number,
): Float64Array {
  const mixed = new Float64Array(q.length);
  for (let start = 0; start < q.length; start += depth) {
    const seen = ahead === undefined ? k.length : start + (ahead + 1) * depth;
    const scores = timesRows(q.subarray(start, start + depth), k.subarray(0, seen));
    const weights = softmax(scores.map((score) => score / Math.sqrt(depth)));
    mixed.set(timesColumns(weights, v.subarray(0, seen)), start);
  }
  return mixed;
}
