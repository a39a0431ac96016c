import type { Wants } from "../want.ts";

/** The operands of every language check: three unsigned 32-bit words. */
export interface Triple {
  a: number;
  b: number;
  c: number;
}

/** One lane's answers. They are written as closed forms, not as the shader's statements. */
export type LaneAnswer = (own: Triple) => Wants;

/** The digest of values that a shader noted in this order. */
export function traceOf(...notes: number[]): number {
  return notes.reduce((trace, value) => trace * 31 + value >>> 0, 0);
}

/** Whether a word has the bit of value 2^`index`. */
export function hasBit(word: number, index: number): boolean {
  return Math.floor(word / 2 ** index) % 2 === 1;
}

/** The whole numbers from `first` up to, but without, `end`. */
export function span(first: number, end: number): number[] {
  return Array.from({ length: end - first }, (_, index) => first + index);
}
