/** The `Record` of the layout checks, with offsets worked out from WGSL's rules of alignment. */

import { f32Bits, f32Value } from "../bits.ts";
import { span, type Triple } from "./words.ts";

/** Its size, gaps included. */
export const RECORD_WORDS = 32;

/** The words that hold its matrix, column by column. They are floats, and the rest integers. */
export const MATRIX_WORDS: readonly number[] = span(4, 10);

const FIELD_WORDS = [...span(0, 10), 12, 14, 15, 16, 17, 18, 20, 21, 22, 24];

/** The 20 fields of the record at `index` of a buffer, with the matrix's entries as numbers. */
export function fieldsOf(buffer: readonly number[], index: number): number[] {
  return FIELD_WORDS.map((offset) => {
    const word = buffer[index * RECORD_WORDS + offset];
    return MATRIX_WORDS.includes(offset) ? f32Value(word) : word;
  });
}

/** The words of a record, once the padding check has stored over `before`. */
export function storedOver(before: readonly number[], { a, b, c }: Triple): number[] {
  const fields = [b, c, a, b, ...span(1, 7).map(f32Bits), c, a, b, a, b, c, c, b, a, a];
  return before.map((word, offset) => fields[FIELD_WORDS.indexOf(offset)] ?? word);
}
