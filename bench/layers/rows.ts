// The operations that work along each row of x[R, C].

import { planRows, type RowOperationName, type RowsDescriptor } from "../../kernels/layers/mod.ts";
import { numel } from "../../kernels/runtime/mod.ts";
import * as reference from "../../references/layers.ts";
import type { RandomFill } from "../cases/case.ts";
import type { Operation } from "../cases/operation.ts";
import { layer, overSlices, summed, widened } from "./layer.ts";
import cumsum from "./starters/cumsum.wgsl" with { type: "text" };
import layerNorm from "./starters/layer_norm.wgsl" with { type: "text" };
import rmsNorm from "./starters/rms_norm.wgsl" with { type: "text" };
import softmax from "./starters/softmax.wgsl" with { type: "text" };
import sum from "./starters/sum.wgsl" with { type: "text" };

interface RowFormula {
  name: RowOperationName;
  element: string;
  /** The values of x, and of each vector of C values that follows it. */
  ranges: Readonly<Record<string, RandomFill["range"]>>;
  evaluate(row: Float64Array, vectors: Float64Array[], eps: number): Float64Array;
  /** For each element of x. */
  flops: number;
  eps?: number;
  /** Whether a row gives one value. */
  reduces?: boolean;
}

const FORMULAS: readonly RowFormula[] = [
  {
    name: "softmax",
    element: softmax,
    ranges: { x: [-8, 8] },
    evaluate: reference.softmax,
    flops: 5,
  },
  {
    name: "sum",
    element: sum,
    ranges: { x: [-1, 1] },
    evaluate: reference.sum,
    flops: 1,
    reduces: true,
  },
  { name: "cumsum", element: cumsum, ranges: { x: [-1, 1] }, evaluate: reference.cumsum, flops: 1 },
  {
    name: "rms-norm",
    element: rmsNorm,
    // A mean other than zero tells the two norms apart.
    ranges: { x: [-1, 3], weight: [0.5, 1.5] },
    evaluate: (row, [weight], eps) => reference.rmsNorm(row, weight, eps),
    flops: 4,
    eps: 1e-6,
  },
  {
    name: "layer-norm",
    element: layerNorm,
    ranges: { x: [-1, 3], weight: [0.5, 1.5], bias: [-0.5, 0.5] },
    evaluate: (row, [weight, bias], eps) => reference.layerNorm(row, weight, bias, eps),
    flops: 7,
    eps: 1e-5,
  },
];

function rowOperation(
  { name, element, ranges, evaluate, flops, eps, reduces }: RowFormula,
): Operation {
  const inputs = Object.keys(ranges);
  return layer({
    name,
    inputs,
    rowInputs: ["x"],
    options: eps ? { eps: { description: "added under the root", default: eps } } : {},
    axes: ["R", "C"],
    defaultShapes: {
      everywhere: [[8, 64], [27, 37], [5, 1031], [261, 131]],
      onGpu: [[4000, 1024]],
    },
    sizes: ({ x: { shape } }) => ({ R: numel(shape.slice(0, -1)), C: shape.at(-1)! }),
    plan: (gpu, layouts, options, kernel) =>
      planRows(gpu, { ...options, ...layouts, ...kernel, operation: name } as RowsDescriptor),
    reference(tensors, options, rows) {
      const vectors = inputs.slice(1).map((input) => widened(tensors[input]));
      return overSlices(tensors.x, 1, rows, (row) => evaluate(row, vectors, Number(options.eps)));
    },
    problem: ([R, C], dtype) => ({
      inputs: Object.fromEntries(inputs.map((input) => [
        input,
        { dtype, shape: input === "x" ? [R, C] : [C], fill: { range: ranges[input] } },
      ])),
      outputs: { y: summed(dtype, reduces ? [R] : [R, C], C) },
      flops: flops * R * C,
    }),
  }, element);
}

/** Softmax, the sums and the norms. */
export const ROW_OPERATIONS: readonly Operation[] = FORMULAS.map(rowOperation);
