import { MAX_RANK } from "../../kernels/runtime/mod.ts";

const shape = [16, 32];

/** Outputs that are stored by whole quads, by single elements, and across their rows. */
export const OUTPUTS = {
  contiguous: { shape },
  padded: { shape, strides: [36, 1] },
  ragged: { shape, strides: [33, 1] },
  transposed: { shape, strides: [1, 16] },
};

/** Inputs that between them take every way of loading. */
export const INPUTS = {
  contiguous: OUTPUTS.contiguous,
  shifted: { shape, offset: 1 },
  stepped: { shape, strides: [66, 2] },
  repeated: { shape, strides: [1, 0] },
  transposed: OUTPUTS.transposed,
  raggedTransposed: { shape, strides: [1, 17] },
};

/** Rows that are not whole quads, which a dense output runs across. */
export const ODD = { shape: [16, 33] };

/** Inputs of that shape. */
export const ODD_INPUTS = [[33, 1], [0, 1], [1, 0], [36, 1], [70, 2], [1, 16]]
  .map((strides) => ({ ...ODD, strides }));

/** Layouts of each rank whose dimensions cannot be merged, for rows and for tiles. */
export function* everyRank() {
  for (let rank = 1; rank <= MAX_RANK; rank++) {
    const shape = Array.from({ length: rank }, (_, axis) => axis % (rank - 1) ? 2 : 8);
    const strides = shape.map((_, axis) => axis === 0 ? 1 : 8 * 3 ** axis);
    yield { shape, strides };
    yield { shape, strides: strides.map((stride) => 2 * stride) };
  }
}
