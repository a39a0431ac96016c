import { assertList } from "../device/assertions.ts";
import { InputError } from "../device/errors.ts";
import { formatList, isContiguous, type Layout, numel, toLayout } from "./layout.ts";

function resolveAxis({ shape }: Layout, axis: number): number {
  if (!Number.isInteger(axis) || axis < -shape.length || axis >= shape.length) {
    throw new InputError(`shape ${formatList(shape)} has no axis ${axis}`);
  }
  return axis < 0 ? axis + shape.length : axis;
}

/** The layout with its dimensions in the order `axes`. */
export function permuted<L extends Layout>(layout: L, axes: readonly number[]): L {
  assertList("the axes", axes);
  const order = axes.map((axis) => resolveAxis(layout, axis));
  if (order.length !== layout.shape.length || new Set(order).size !== order.length) {
    throw new InputError(
      `${formatList(axes)} must name each axis of shape ${formatList(layout.shape)} once`,
    );
  }
  const shape = order.map((axis) => layout.shape[axis]);
  return { ...layout, shape, strides: order.map((axis) => layout.strides[axis]) };
}

export function transposed(layout: Layout, first: number, second: number): Layout {
  const [left, right] = [resolveAxis(layout, first), resolveAxis(layout, second)];
  return permuted(layout, [...layout.shape.keys()].with(left, right).with(right, left));
}

/** Every `step`th index of one dimension, with bounds as in `Array.prototype.slice`. */
export function sliced<L extends Layout>(
  layout: L,
  axis: number,
  start: number,
  end: number,
  step = 1,
): L {
  const index = resolveAxis(layout, axis);
  const isBound = (bound: number): boolean => Math.trunc(bound) === bound;
  if (!isBound(start) || !isBound(end) || !Number.isInteger(step) || step < 1) {
    throw new InputError(
      `a slice needs whole bounds and a step of 1 or more, but got ${start}:${end}:${step}`,
    );
  }
  const size = layout.shape[index];
  const [from, to] = [start, end].map((bound) =>
    bound < 0 ? Math.max(size + bound, 0) : Math.min(bound, size)
  );
  const count = Math.ceil(Math.max(to - from, 0) / step);
  return {
    ...layout,
    shape: layout.shape.with(index, count),
    strides: layout.strides.with(index, layout.strides[index] * step),
    offset: layout.offset + (count > 0 ? from * layout.strides[index] : 0),
  };
}

/** The shape to which NumPy's rules broadcast two others. */
export function broadcastShapes(left: readonly number[], right: readonly number[]): number[] {
  const rank = Math.max(left.length, right.length);
  return Array.from({ length: rank }, (_, axis) => {
    const [a, b] = [left.at(axis - rank) ?? 1, right.at(axis - rank) ?? 1];
    if (a !== b && a !== 1 && b !== 1) {
      throw new InputError(
        `shapes ${formatList(left)} and ${formatList(right)} do not broadcast: ` +
          `counted from the right, sizes must match or be 1, but ${a} meets ${b}`,
      );
    }
    return a === 1 ? b : a;
  });
}

/** The layout repeated to fill `shape`, through zero strides. */
export function broadcast(layout: Layout, shape: readonly number[]): Layout {
  assertList("the shape", shape);
  const added = shape.length - layout.shape.length;
  if (added < 0 || layout.shape.some((size, axis) => size !== 1 && size !== shape[axis + added])) {
    throw new InputError(
      `shape ${formatList(layout.shape)} does not broadcast to ${formatList(shape)}`,
    );
  }
  const strides = shape.map((size, axis) =>
    layout.shape[axis - added] === size ? layout.strides[axis - added] : 0
  );
  return toLayout({ dtype: layout.dtype, shape, strides, offset: layout.offset });
}

/** A contiguous layout's elements under another shape. */
export function reshaped(layout: Layout, shape: readonly number[]): Layout {
  const result = toLayout({ dtype: layout.dtype, shape, offset: layout.offset });
  if (numel(shape) !== numel(layout.shape)) {
    throw new InputError(
      `shape ${formatList(layout.shape)} cannot become ${formatList(shape)}: the counts differ`,
    );
  }
  if (!isContiguous(layout)) {
    throw new InputError(
      `a view with strides ${formatList(layout.strides)} cannot be reshaped; copy() it first`,
    );
  }
  return result;
}
