import { planMhc } from "../../kernels/mhc/plans.ts";
import { type MhcOperation, SIGNATURES, STREAM_DTYPES } from "../../kernels/mhc/signatures.ts";
import { LARGE_ROWS, SMALL_ROWS, ZERO_ROWS } from "../cases/hard_rows.ts";
import type { Operation } from "../cases/operation.ts";
import { problemOf, sizesOf } from "./problems.ts";
import { OF_EACH_TOKEN, referenceOf } from "./reference.ts";
import { starter } from "./starters.ts";

const HEAD_OPTIONS = {
  eps: { description: "added to the gates and to Sinkhorn's sums", default: 1e-6 },
  normEps: { description: "added to the mean square of the RMS norm", default: 1e-6 },
};
const PRE_OPTIONS = {
  iterations: { description: "Sinkhorn iterations", default: 20 },
  ...HEAD_OPTIONS,
};

const GEMM_OPTIONS = {
  epilogue: {
    description: "what follows the product",
    default: "none",
    choices: ["none", "sigmoid"],
  },
  r: { description: "the epilogue's divisor", default: 1 },
  alpha: { description: "the epilogue's factors for pre, post and comb", default: [1, 1, 1] },
  bias: { description: "the epilogue's offset", default: 0 },
};

function operation(name: MhcOperation, options: Operation["options"]): Operation {
  return {
    family: "mhc",
    name,
    ...SIGNATURES[name],
    options,
    dtypes: STREAM_DTYPES,
    axes: ["B", "n", "C"],
    defaultShapes: {
      everywhere: [[8, 4, 64], [5, 2, 37], [33, 4, 50], [2, 2, 517], [131, 4, 64]],
      onGpu: [[1024, 4, 1024]],
    },
    rowInputs: SIGNATURES[name].inputs.filter((tensor) => OF_EACH_TOKEN.includes(tensor)),
    hardRows: { kinds: [LARGE_ROWS, SMALL_ROWS, ZERO_ROWS] },
    sizes: sizesOf,
    starter,
    problem: (shape, dtype) => problemOf(name, shape, dtype),
    reference: referenceOf(name),
    // Tensors and options have the same names in the descriptor, which validates them.
    plan: (gpu, layouts, given, kernel) => planMhc(gpu, name, { ...given, ...layouts, ...kernel }),
  };
}

export const MHC_OPERATIONS = {
  gemm: operation("mhc-gemm", GEMM_OPTIONS),
  pre: operation("mhc-pre", PRE_OPTIONS),
  post: operation("mhc-post", {}),
  head: operation("mhc-head", HEAD_OPTIONS),
  postPre: operation("mhc-post-pre", PRE_OPTIONS),
  preDelayed: operation("mhc-pre-delayed", PRE_OPTIONS),
  postPreDelayed: operation("mhc-post-pre-delayed", PRE_OPTIONS),
};
