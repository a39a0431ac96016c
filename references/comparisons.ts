/**
 * Comparisons with NumPy's broadcasting. JavaScript's own operators follow IEEE 754 on numbers,
 * and are exact on bigints.
 *
 * @module
 */

type Comparand = number | bigint;

/** A row-major tensor. */
export interface Values {
  shape: readonly number[];
  /** The elements: bigints for i64. */
  values: ArrayLike<Comparand>;
}

const COMPARE = {
  eq: (a: Comparand, b: Comparand): boolean => a === b,
  ne: (a: Comparand, b: Comparand): boolean => a !== b,
  lt: (a: Comparand, b: Comparand): boolean => a < b,
  le: (a: Comparand, b: Comparand): boolean => a <= b,
  gt: (a: Comparand, b: Comparand): boolean => a > b,
  ge: (a: Comparand, b: Comparand): boolean => a >= b,
} as const;

/** Compares two tensors whose shapes broadcast, giving 0 or 1 for each element of the result. */
export function compare(operation: keyof typeof COMPARE, a: Values, b: Values): Uint8Array {
  const test = COMPARE[operation];
  // Shapes line up on the right. A leading 1 gives even two scalars a dimension to walk.
  const rank = Math.max(a.shape.length, b.shape.length, 1);
  const [aShape, bShape] = [a, b].map(({ shape }) => [
    ...new Array<number>(rank - shape.length).fill(1),
    ...shape,
  ]);
  const shape = aShape.map((size, axis) => size === 1 ? bShape[axis] : size);
  const y = new Uint8Array(shape.reduce((count, size) => count * size));

  let next = 0;
  const walk = (axis: number, aIndex: number, bIndex: number): void => {
    for (let i = 0; i < shape[axis]; i++) {
      const inA = aIndex * aShape[axis] + (aShape[axis] === 1 ? 0 : i);
      const inB = bIndex * bShape[axis] + (bShape[axis] === 1 ? 0 : i);
      if (axis < rank - 1) walk(axis + 1, inA, inB);
      else y[next++] = test(a.values[inA], b.values[inB]) ? 1 : 0;
    }
  };
  walk(0, 0, 0);
  return y;
}
