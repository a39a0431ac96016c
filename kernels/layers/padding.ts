// Padding a large product whose rows have odd lengths.

import {
  byteSpan,
  type Gpu,
  type Program,
  roundUp,
  sameList,
  sizeOf,
  withDenseOperands,
} from "../runtime/mod.ts";
import type { Product } from "./matmul_kernels.ts";
import type { Matrix } from "./pieces.ts";

/** The most that one load moves. */
const LOAD_BYTES = 16;

/** Sizes are rounded up to this, which leaves the runs of K whole. */
const WHOLE = 64;

/** A smaller product reads its operands too few times to repay a copy. */
const LEAST_SIZE = 256;

/** A larger operand might not fit the device twice. */
const MOST_BYTES = 2 ** 27;

function isAligned({ dtype, offset, strides, shape }: Matrix): boolean {
  return [offset, strides[0], shape[1]].every((it) => it * sizeOf(dtype) % LOAD_BYTES === 0);
}

/**
 * Rows that start anywhere are read a value at a time, and again for every tile. So a large product
 * of such rows runs on copies in scratch memory, whose zeros fill them out.
 */
export function withPaddedOperands(
  gpu: Gpu,
  product: Product,
  build: (product: Product) => Program,
): Program {
  const { a, b, y, isTransposed } = product;
  const sizes = [...a.shape, y.shape[1]];
  const isWorthIt = !b.format && ![a, b].every(isAligned) && Math.min(...sizes) >= LEAST_SIZE &&
    [a, b, y].every((it) => byteSpan(it).end <= MOST_BYTES);
  if (!isWorthIt) return build(product);

  const [m, k, n] = sizes.map((size) => roundUp(size, WHOLE));
  const shapes = { a: [m, k], b: isTransposed ? [n, k] : [k, n], y: [m, n] };
  const awkward = (["a", "b", "y"] as const)
    .filter((name) => !isAligned(product[name]) || !sameList(product[name].shape, shapes[name]));
  const operands = Object.fromEntries(awkward.map((name) => [name, product[name]]));
  return withDenseOperands(gpu, operands, ["y"], (it) => build({ ...product, ...it }), shapes);
}
