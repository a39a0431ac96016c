import { timesColumns, timesRows } from "../../references/layers.ts";
import type { Operation } from "../cases/operation.ts";
import { affordableRows, layer, overSlices, summed, widened } from "./layer.ts";
import element from "./starters/matmul.wgsl" with { type: "text" };

/** y = a·b. With M = 1 it is a matrix-vector product. */
export const matmul: Operation = layer({
  name: "matmul",
  inputs: ["a", "b"],
  options: { transposeB: { description: "b is [N, K], as weights are stored", default: false } },
  axes: ["M", "K", "N"],
  defaultShapes: {
    everywhere: [[32, 64, 32], [27, 37, 19], [1, 515, 129], [130, 257, 67]],
    onGpu: [[1024, 1024, 1024]],
  },
  sizes: ({ a, y }) => ({ M: a.shape[0], K: a.shape.at(-1)!, N: y.shape.at(-1)! }),
  reference({ a, b }, { transposeB }, rows) {
    const [product, matrix] = [transposeB ? timesRows : timesColumns, widened(b)];
    return overSlices(a, 1, rows, (row) => product(row, matrix));
  },
  problem([M, K, N], dtype, { transposeB }) {
    const flops = 2 * M * K * N;
    return {
      inputs: { a: { dtype, shape: [M, K] }, b: { dtype, shape: transposeB ? [N, K] : [K, N] } },
      outputs: { y: summed(dtype, [M, N], K) },
      flops,
      sampledRows: affordableRows(M, flops),
    };
  },
}, element);
