// Rows that real models produce and that plain formulas get wrong.

import type { HostTensors } from "./case.ts";

/** What a kind of row is made from. */
export interface RowMaterial {
  /** A row of random values from −1 to 1. */
  noise: Float64Array;
  /** A random index of the row. */
  somewhere: number;
  /** The most negative finite value of the row's dtype. */
  lowest: number;
}

/** One way for a row to be hard. */
export interface RowKind {
  /** Completes "it is wrong on…". */
  name: string;
  make(material: RowMaterial): Float64Array;
}

/** Rounds to f32, or else changes nothing. */
export type Rounding = (value: number) => number;

/** How the rows of an operation's first input are made hard. Each gives a row of every output. */
export interface HardRows {
  kinds: readonly RowKind[];
  /** Further kinds, in which −∞ masks some entries. */
  masked?: readonly RowKind[];
  /** Further kinds, in which the lowest finite value masks every entry. */
  padding?: readonly RowKind[];
  /** How many of the input's last dimensions make a row. By default, all but its first. */
  rank?: number;
  /** Changes the values of other inputs to suit the rows. */
  others?: Readonly<
    Record<string, (value: number, index: number, shape: readonly number[]) => number>
  >;
  /** Whether its answers are sums of the row's values, which may cancel by chance. */
  sums?: boolean;
  /**
   * The textbook's stable algorithm on one row, with serial sums and each step rounded. What it
   * loses in f32 sets the row's tolerance, so it need give only enough values to show that.
   */
  textbook?(
    row: Float64Array,
    round: Rounding,
    inputs: HostTensors,
    options: Readonly<Record<string, unknown>>,
  ): Float64Array;
}

/** The kind whose values are `offset` ± `spread`. */
export function rowsAround(name: string, offset: number, spread: number): RowKind {
  return { name, make: ({ noise }) => noise.map((value) => offset + spread * value) };
}

/** Their squares overflow f16, and their powers f32. */
export const LARGE_ROWS: RowKind = rowsAround("rows of large values", 0, 300);

export const ZERO_ROWS: RowKind = rowsAround("rows of zeros", 0, 0);

/** Their values stay normal in f16. */
export const SMALL_ROWS: RowKind = {
  name: "rows so small that eps counts",
  make: ({ noise }) => noise.map((value) => (value + Math.sign(value)) / 1000),
};
