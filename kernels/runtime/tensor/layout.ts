import { assertList } from "../device/assertions.ts";
import { InputError } from "../device/errors.ts";
import { assertDType, type DType, DTYPES, sizeOf } from "./dtype.ts";

export const MAX_RANK = 8;

/** Where a tensor's elements lie in its buffer. Strides and offset count elements. */
export interface Layout {
  readonly dtype: DType;
  /** The size of each dimension; empty for a scalar. */
  readonly shape: readonly number[];
  /** The step along each dimension. Zero repeats an element; a negative step walks backwards. */
  readonly strides: readonly number[];
  /** The position of the element whose indices are all zero. */
  readonly offset: number;
}

/** A layout whose strides default to row-major and whose offset defaults to zero. */
export type LayoutInit = Pick<Layout, "dtype" | "shape"> & Partial<Layout>;

/** A shape or strides as messages show them. */
export function formatList(values: readonly unknown[]): string {
  return `[${values.join(", ")}]`;
}

/** A layout as messages show it. */
export function formatLayout({ dtype, shape, strides, offset }: Layout): string {
  return `${dtype} of shape ${formatList(shape)}, strides ${formatList(strides)}, offset ${offset}`;
}

/** A cache key for all of a layout but its offset. */
export function signatureOf({ dtype, shape, strides }: Layout): string {
  return `${dtype} ${shape} ${strides}`;
}

/** Whether two shapes, or two lists of strides, are equal. */
export function sameList(left: readonly number[], right: readonly number[]): boolean {
  return left.length === right.length && left.every((value, axis) => value === right[axis]);
}

/** The number of elements in a shape. */
export function numel(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function rowMajorStrides(shape: readonly number[]): number[] {
  return shape.map((_, axis) => numel(shape.slice(axis + 1)));
}

/** Validates a layout and fills in its defaults. `name` is the tensor's name in messages. */
export function toLayout(init: LayoutInit, name = "the tensor"): Layout {
  if (!Array.isArray(init?.shape)) throw new InputError(`${name} needs a dtype and a shape`);
  const { dtype, shape, strides = rowMajorStrides(shape), offset = 0 } = init;
  assertDType(`the dtype of ${name}`, dtype, DTYPES);
  assertList(`the strides of ${name}`, strides);
  const fault = (problem: string): InputError =>
    new InputError(`${name} (${formatLayout({ dtype, shape, strides, offset })}) ${problem}`);
  if (shape.length > MAX_RANK) throw fault(`has rank ${shape.length}; the limit is ${MAX_RANK}`);
  if (!shape.every((size) => Number.isSafeInteger(size) && size >= 0)) {
    throw fault("needs sizes that are whole numbers, zero or more");
  }
  if (!Number.isSafeInteger(numel(shape))) throw fault("has more than 2^53 elements");
  if (strides.length !== shape.length || !strides.every(Number.isSafeInteger)) {
    throw fault("needs one whole stride for each dimension");
  }
  const layout = { dtype, shape: [...shape], strides: [...strides], offset };
  if (!Number.isSafeInteger(offset) || offset < 0 || byteSpan(layout).start < 0) {
    throw fault("lies outside its buffer: the offset must be whole and reach no element before 0");
  }
  return layout;
}

/** The layout of a tensor that must have this dtype and shape: `given`, or else row-major. */
export function expectLayout(
  name: string,
  given: LayoutInit | undefined,
  dtype: DType,
  shape: readonly number[],
): Layout {
  const layout = toLayout(given ?? { dtype, shape }, name);
  if (layout.dtype !== dtype || !sameList(layout.shape, shape)) {
    throw new InputError(
      `${name} must be ${dtype} of shape ${formatList(shape)}, ` +
        `but is ${layout.dtype} of shape ${formatList(layout.shape)}`,
    );
  }
  return layout;
}

/** The bytes from a layout's first element to the end of its last. */
export function byteSpan(layout: Layout): { start: number; end: number } {
  if (layout.shape.includes(0)) return { start: 0, end: 0 };
  let low = layout.offset;
  let high = layout.offset;
  layout.shape.forEach((size, axis) => {
    const reach = (size - 1) * layout.strides[axis];
    if (reach < 0) low += reach;
    else high += reach;
  });
  return { start: low * sizeOf(layout.dtype), end: (high + 1) * sizeOf(layout.dtype) };
}

/** Whether two layouts step through their buffers alike. Strides of size-1 dimensions are moot. */
export function sameSteps(left: Layout, right: Layout): boolean {
  return sameList(left.shape, right.shape) &&
    (left.shape.includes(0) ||
      left.shape.every((size, axis) => size === 1 || left.strides[axis] === right.strides[axis]));
}

/** Whether the elements are dense and in row-major order. */
export function isContiguous(layout: Layout): boolean {
  const { dtype, shape, offset } = layout;
  return sameSteps(layout, { dtype, shape, offset, strides: rowMajorStrides(shape) });
}

/** Calls `visit` with each element's position in the buffer, in row-major order. */
export function forEachPosition(layout: Layout, visit: (position: number) => void): void {
  const { shape, strides } = layout;
  const walk = (axis: number, position: number): void => {
    const step = strides[axis];
    const size = shape[axis];
    if (axis === shape.length - 1) { for (let i = 0; i < size; i++) visit(position + i * step); }
    else for (let i = 0; i < size; i++) walk(axis + 1, position + i * step);
  };
  if (shape.length === 0) visit(layout.offset);
  else if (!shape.includes(0)) walk(0, layout.offset);
}

export { roundUp } from "../../../wgsl/read/values/types.ts";
