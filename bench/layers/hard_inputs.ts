// For each layer, the rows that are hard for it, and the textbook's algorithm that sets their
// tolerance.

import {
  type HardRows,
  LARGE_ROWS,
  type Rounding,
  type RowKind,
  rowsAround,
  SMALL_ROWS,
  ZERO_ROWS,
} from "../cases/hard_rows.ts";
import { scramble } from "../cases/random.ts";

/** The largest activations of language models are of this order. */
const OUTLIER = 2000;

/** So many columns of a product show what its sums lose. */
const SAMPLED_COLUMNS = 8;

/** In hard attention every key has the first of these features, and one key each of the others. */
const MARKS = [64, 2, 2, 2];

/** The kinds for any operation whose ordinary values lie within ± `spread`. */
function commonKinds(spread: number): RowKind[] {
  const outlier = (name: string, place: (somewhere: number) => number): RowKind => ({
    name: `rows with an outlier ${name}`,
    make: ({ noise, somewhere }) => noise.map((it) => spread * it).with(place(somewhere), OUTLIER),
  });
  return [
    rowsAround("rows whose mean is far larger than their spread", 1000, spread),
    LARGE_ROWS,
    rowsAround("rows that are all very negative", -20_000, spread),
    ZERO_ROWS,
    // Its sums are exact in any order, so no order is favoured.
    rowsAround("rows of one value", 3, 0),
    outlier("at the start", () => 0),
    outlier("at the end", () => -1),
    outlier("in between", (somewhere) => somewhere),
    {
      name: "rows that span many magnitudes",
      make: ({ noise }) => noise.map((it) => Math.sign(it) * 10 ** (6 * Math.abs(it) - 3)),
    },
  ];
}

/** Padding masks the start of a row, and causality its end. */
function maskedKinds(mask?: number): RowKind[] {
  return ["start", "end"].map((side) => ({
    name: `rows whose ${side} is masked`,
    make({ noise, lowest }): Float64Array {
      const masked = Math.floor(noise.length * 0.75);
      const [from, to] = side === "start" ? [0, masked] : [noise.length - masked, noise.length];
      return noise.map((it) => 8 * it).fill(mask ?? lowest, from, to);
    },
  }));
}

function total(values: Float64Array, round: Rounding): number {
  return values.reduce((sum, value) => round(sum + round(value)), 0);
}

function prefixSums(row: Float64Array, round: Rounding): Float64Array {
  let sum = 0;
  return row.map((value) => sum = round(sum + value));
}

function normalised(row: Float64Array, round: Rounding, eps: unknown): Float64Array {
  const meanSquare = round(total(row.map((value) => value * value), round) / row.length);
  const factor = round(1 / Math.sqrt(round(meanSquare + Number(eps))));
  return row.map((value) => round(value * factor));
}

/** Queries of ordinary values, but for one feature that adds `score` where a key has the mark. */
function queriesScoring(name: string, feature: number, score: number): RowKind {
  return {
    name,
    make: ({ noise }) =>
      noise.map((it, at) =>
        at === feature ? score * Math.sqrt(noise.length) / MARKS[feature] : 2 * it
      ),
  };
}

const NORM_KINDS = [...commonKinds(2.5), SMALL_ROWS];
const SUMS: HardRows = { kinds: commonKinds(1), sums: true, textbook: prefixSums };

/** By the operation's name. */
export const HARD_ROWS: Readonly<Record<string, HardRows>> = {
  "softmax": {
    kinds: [...commonKinds(8), ...maskedKinds()],
    masked: maskedKinds(-Infinity),
    padding: [{
      name: "rows that are wholly masked",
      make: ({ noise, lowest }) => noise.fill(lowest),
    }],
    textbook(row, round) {
      const highest = row.reduce((most, value) => Math.max(most, value));
      const powers = row.map((value) => round(Math.exp(round(value - highest))));
      const sum = total(powers, round);
      return powers.map((power) => round(power / sum));
    },
  },
  "sum": SUMS,
  "cumsum": SUMS,
  "rms-norm": {
    kinds: NORM_KINDS,
    textbook: (row, round, _, { eps }) => normalised(row, round, eps),
  },
  "layer-norm": {
    kinds: NORM_KINDS,
    textbook(row, round, _, { eps }) {
      const mean = round(total(row, round) / row.length);
      return normalised(row.map((value) => round(value - mean)), round, eps);
    },
  },
  "matmul": {
    ...SUMS,
    // Any weights of the usual size will do, and b itself may be stored as blocks.
    textbook: (row, round) =>
      new Float64Array(SAMPLED_COLUMNS).map((_, column) =>
        total(
          row.map((value, k) => value * scramble(k * SAMPLED_COLUMNS + column) / 2 ** 31),
          round,
        )
      ),
  },
  "attention": {
    rank: 1,
    kinds: [
      queriesScoring("queries whose scores are all large", 0, 100),
      queriesScoring("queries whose scores are all negative", 0, -200),
      queriesScoring("queries whose scores are all very negative", 0, -20_000),
      queriesScoring("queries with an outlying score at the start", 1, 120),
      queriesScoring("queries with an outlying score in between", 2, 120),
      queriesScoring("queries with an outlying score at the end", 3, 120),
      rowsAround("queries whose scores spread widely", 0, 32),
      rowsAround("queries of zeros", 0, 0),
    ],
    others: {
      k(value, index, [, keys, depth]) {
        const [key, feature] = [Math.floor(index / depth) % keys, index % depth];
        if (feature >= MARKS.length) return value;
        return key === [key, 0, Math.floor(keys * 0.6), keys - 1][feature] ? MARKS[feature] : 0;
      },
    },
    // An error in a score, beyond one that all share, is the relative error of its key's weight.
    textbook(query, round, { q, k: { values, shape: [, keys, depth] } }) {
      // Kernels in f16 commonly scale the query first, and keep it in f16.
      const keep = q.dtype === "f16" && round === Math.fround ? Math.f16round : round;
      const scaled = query.map((value) => keep(value / Math.sqrt(depth)));
      const scores = new Float64Array(keys)
        .map((_, key) => total(scaled.map((value, at) => value * values[key * depth + at]), round));
      const mean = total(scores, (value) => value) / keys;
      return scores.map((score) => score - mean);
    },
  },
};
