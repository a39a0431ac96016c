import * as fc from "fast-check";
import { type DType, fromNumbers, type Gpu } from "../../kernels/mod.ts";

/** Where a view lies in a buffer of `length` elements. */
export interface Placement {
  shape: number[];
  strides: number[];
  offset: number;
  length: number;
}

/** What a buffer holds wherever no view should write. Every dtype but bool has it exactly. */
export const NEIGHBOUR = 77;

/** The numbers `of(0)` to `of(length − 1)`. */
export function series(length: number, of = (index: number) => index) {
  return Array.from({ length }, (_, index) => of(index));
}

/** Each element's position in the buffer, in row-major order. */
export function positionsOf({ shape, strides, offset }: Omit<Placement, "length">) {
  return shape.reduce(
    (starts, size, axis) => starts.flatMap((at) => series(size, (i) => at + i * strides[axis])),
    [offset],
  );
}

/** Lays `shape` out with its axes in `order`, finest first, each with a step and a gap after it. */
export function place(
  shape: number[],
  { order = [...shape.keys()].reverse(), steps = [] as number[], gap = 0, lead = 0 } = {},
): Placement {
  const strides = shape.map(() => 0);
  let [extent, offset] = [1, lead];
  for (const axis of order) {
    const stride = strides[axis] = extent * (steps[axis] ?? 1);
    if (stride < 0) offset -= stride * Math.max(shape[axis] - 1, 0);
    if (stride !== 0) extent = Math.abs(stride) * Math.max(shape[axis], 1) + gap;
  }
  return { shape, strides, offset, length: lead + extent + 5 };
}

/** Permuted, padded, reversed and offset layouts. With `repeats`, some strides are zero. */
export function placements(shape: number[], { repeats = false } = {}) {
  const rank = { minLength: shape.length, maxLength: shape.length };
  const step = fc.constantFrom(1, 1, 1, 1, -1, 2, -2, ...repeats ? [0] : []);
  const lead = fc.constantFrom(0, 0, 1, 2, 3, 4, 8, 259);
  return fc.oneof(
    fc.record({ lead }),
    fc.record({ lead, order: fc.shuffledSubarray([...shape.keys()], rank) }),
    fc.record({
      lead,
      order: fc.shuffledSubarray([...shape.keys()], rank),
      steps: fc.array(step, rank),
      gap: fc.constantFrom(0, 1, 4),
    }),
  ).map((choices) => place(shape, choices));
}

/** Shapes of rank 0 to 8, with sizes on both sides of a vector and of a tile. */
export const shapes = fc.oneof(
  fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 8, size: "max" }),
  fc.array(fc.constantFrom(1, 4, 5, 8, 12, 13), { minLength: 3, maxLength: 3 }),
  fc.array(fc.constantFrom(1, 3, 8, 9, 32, 67, 68), { minLength: 1, maxLength: 2 }),
  fc.array(fc.constantFrom(8, 9, 32, 67, 68), { minLength: 2, maxLength: 2 }),
);

/** Uploads a buffer whose element i is `of(i)`, and gives it, a view, and the view's values. */
export function uploadPlaced<D extends DType>(
  gpu: Gpu,
  dtype: D,
  placement: Placement,
  of = (_index: number) => NEIGHBOUR,
) {
  const data = fromNumbers(series(placement.length, of), dtype);
  const buffer = gpu.tensor(data, undefined, { dtype });
  return {
    buffer,
    view: buffer.view(placement),
    values: positionsOf(placement).map((at) => of(at)),
  };
}

/** The buffer that results when `values` go to a view and its neighbours stay intact. */
export function amongNeighbours(placement: Placement, values: ArrayLike<number>) {
  const buffer = series(placement.length, () => NEIGHBOUR);
  positionsOf(placement).forEach((position, index) => buffer[position] = values[index]);
  return buffer;
}

/** Checks a property on seeded examples. Shrinking is off: each step would compile a shader. */
export function forAll<T>(
  examples: fc.Arbitrary<T>,
  numRuns: number,
  check: (example: T) => Promise<void>,
) {
  const settings = { seed: 20260, numRuns, endOnFailure: true };
  return fc.assert(fc.asyncProperty(fc.noBias(examples), check), settings);
}
