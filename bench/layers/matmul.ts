import { BLOCK_VALUES, blockBytes } from "../../kernels/layers/blocks.ts";
import { type BlockFormat, type MatmulDescriptor, planMatmul } from "../../kernels/layers/mod.ts";
import { InputError, type LayoutInit, numel } from "../../kernels/runtime/mod.ts";
import { timesColumns, timesRows } from "../../references/layers.ts";
import type { Operation } from "../cases/operation.ts";
import { layer, overSlices, summed, widened } from "./layer.ts";
import element from "./starters/matmul.wgsl" with { type: "text" };

const FORMATS: readonly BlockFormat[] = ["q4_0", "q8_0"];

/** The format of a b of bytes, which its size tells. */
function formatOf(
  { a, b, y }: Readonly<Record<string, LayoutInit>>,
  isTransposed: boolean,
): BlockFormat | undefined {
  if (b.dtype !== "u8") return undefined;
  const depth = a.shape.at(-1)!;
  const columns = y?.shape.at(-1) ??
    (isTransposed && b.shape.length === 2 ? b.shape[0] : undefined);
  const fitting = FORMATS.filter((format) => {
    const found = numel(b.shape) / blockBytes(format) * BLOCK_VALUES / depth;
    return columns === undefined
      ? found % (isTransposed ? 1 : BLOCK_VALUES) === 0
      : found === columns;
  });
  if (fitting.length === 1) return fitting[0];
  throw new InputError(
    `b is u8, so it must hold q4_0 or q8_0 blocks, but its size suits ${
      fitting.length > 0 ? "both" : "neither"
    }`,
  );
}

/** y = a·b. With M = 1 it is a matrix-vector product. */
export const matmul: Operation = layer({
  name: "matmul",
  inputs: ["a", "b"],
  rowInputs: ["a"],
  options: { transposeB: { description: "b is [N, K], as weights are stored", default: false } },
  axes: ["M", "K", "N"],
  defaultShapes: {
    everywhere: [[32, 64, 32], [27, 37, 19], [1, 515, 129], [131, 67, 133]],
    onGpu: [[1024, 1024, 1024]],
  },
  sizes: ({ a, y }) => ({ M: a.shape[0], K: a.shape.at(-1)!, N: y.shape.at(-1)! }),
  plan(gpu, layouts, options, kernel) {
    const format = formatOf(layouts, Boolean(options.transposeB));
    return planMatmul(gpu, { ...options, ...layouts, ...kernel, format } as MatmulDescriptor);
  },
  reference({ a, b }, { transposeB }, rows) {
    // One row reads b once, which does not repay a copy of it in float64.
    if (transposeB && a.shape.length === 2 && a.shape[0] === 1) {
      const row = widened(a);
      return overSlices(b, 1, undefined, (column) => timesRows(row, column));
    }
    const [product, matrix] = [transposeB ? timesRows : timesColumns, widened(b)];
    return overSlices(a, 1, rows, (row) => product(row, matrix));
  },
  problem([M, K, N], dtype, { transposeB }) {
    const flops = 2 * M * K * N;
    return {
      inputs: { a: { dtype, shape: [M, K] }, b: { dtype, shape: transposeB ? [N, K] : [K, N] } },
      outputs: { y: summed(dtype, [M, N], K) },
      flops,
    };
  },
}, element);
