import { type LaneAnswer, span, traceOf, type Triple } from "./words.ts";

/** What `loop-variables` gives if a `var` without an initializer is zeroed only once. */
export const loopVariablesKept: LaneAnswer = ({ a, b, c }) => {
  const [scalar, vector, field] = [a, b, c].map((step) => step * turnsOf({ c }) >>> 0);
  return { scalar, vector, element: vector, field, initialized: a };
};

function turnsOf({ c }: Pick<Triple, "c">): number {
  return 2 + c % 4;
}

/** The answers of the checks of variables' lifetimes, names and copies, by shader. */
export const VARIABLES: Readonly<Record<string, LaneAnswer>> = {
  "loop-variables": ({ a, b, c }) => ({
    scalar: a,
    vector: b,
    element: b,
    field: c,
    initialized: a,
  }),
  "call-variables": ({ a, b, c }) => ({
    calls: traceOf(...span(0, turnsOf({ c })).map((turn) => a * (1 + (b + turn) % 4))),
    zeroed: a,
    preset: 77 + b * (c % 2 ? 7 : 11) >>> 0,
  }),
  "shadowing": ({ a, b }) => {
    const outer = a + 5 >>> 0;
    const middle = (outer ^ b) >>> 0;
    return {
      blocks: traceOf(3 * (middle + 1), middle, outer),
      loops: traceOf(...span(outer % 3, 4).flatMap((first) => span(first, 4))),
      module_scope: a + 10 >>> 0,
    };
  },
  "value-copies": ({ a, b, c }) => ({
    snapshot: [a, b, c][c % 3],
    swapped: [b, a],
    rotated: [b, c, a],
    argument: b,
  }),
  "pointers": ({ a, b, c }) => ({
    list: [1, 2, 3, 4].with(c % 4, a).with((c + 1) % 4, a + b >>> 0),
    through_calls: 2 * (a + b) >>> 0,
    in_private: 3 * c >>> 0,
  }),
  "dynamic-indexing": ({ a, b, c }) => {
    const vector = [1, 2, 3, 4].with(a % 4, b);
    return {
      of_private: [2, 3, 5, 7, 11][a % 5],
      of_value: [a, b, c][b % 3],
      of_nested: a % 2 === b % 2 && a % 2 === c % 2 ? a : 0,
      vector: vector.with(c % 4, vector[c % 4] + 10 >>> 0),
      of_matrix: [1, 2, 3, 4, 5, 6].with(a % 3 * 2 + b % 2, 9)[c % 3 * 2 + a % 2],
    };
  },
};
