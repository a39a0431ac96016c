/**
 * The layers of a transformer, in float64, as PyTorch defines them. Tensors are row-major.
 *
 * @module
 */

// A typed array's own `map` and `reduce` take several times as long as these loops.

function mapped(values: Float64Array, of: (value: number, i: number) => number): Float64Array {
  const results = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) results[i] = of(values[i], i);
  return results;
}

function total(values: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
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
  let highest = -Infinity;
  for (let i = 0; i < row.length; i++) highest = Math.max(highest, row[i]);
  const powers = mapped(row, (value) => Math.exp(value - highest));
  const sum = total(powers);
  return mapped(powers, (power) => power / sum);
}

/** A row's sum, as a row of one. */
export function sum(row: Float64Array): Float64Array {
  return Float64Array.of(total(row));
}

/** The inclusive prefix sums. */
export function cumsum(row: Float64Array): Float64Array {
  let running = 0;
  return mapped(row, (value) => running += value);
}

/** x / √(mean(x²) + eps) · weight. */
export function rmsNorm(row: Float64Array, weight: Float64Array, eps: number): Float64Array {
  const norm = Math.sqrt(total(mapped(row, (value) => value * value)) / row.length + eps);
  return mapped(row, (value, i) => value / norm * weight[i]);
}

/** (x − mean) / √(variance + eps) · weight + bias, with the biased variance. */
export function layerNorm(
  row: Float64Array,
  weight: Float64Array,
  bias: Float64Array,
  eps: number,
): Float64Array {
  const mean = total(row) / row.length;
  const normalised = rmsNorm(mapped(row, (value) => value - mean), weight, eps);
  return mapped(normalised, (value, i) => value + bias[i]);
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
