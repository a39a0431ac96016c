import {
  MHC_TENSORS,
  type MhcOperation,
  planMhcGemm,
  planMhcHead,
  planMhcPost,
  planMhcPostPre,
  planMhcPostPreDelayed,
  planMhcPre,
  planMhcPreDelayed,
  STREAM_DTYPES,
} from "../../kernels/mhc/plans.ts";
import { FUSED_VARIANTS, POST_VARIANTS, PROJECTION_VARIANTS } from "../../kernels/mhc/settings.ts";
import type { Gpu, Plan } from "../../kernels/runtime/mod.ts";
import { LARGE_ROWS, SMALL_ROWS, ZERO_ROWS } from "../cases/hard_rows.ts";
import type { Operation } from "../cases/operation.ts";
import { problemOf, sizesOf } from "./problems.ts";
import * as references from "./reference.ts";
import { starter } from "./starters.ts";

const OF_EACH_TOKEN = ["x", "f", "post", "comb", "pre"];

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
  alpha: { description: "the epilogue's factors for pre, post and res", default: [1, 1, 1] },
  bias: { description: "the epilogue's offset", default: 0 },
};

function operation(
  name: MhcOperation,
  planner: (gpu: Gpu, descriptor: never) => Plan,
  own: Pick<Operation, "variants" | "options" | "reference">,
): Operation {
  return {
    family: "mhc",
    name,
    ...MHC_TENSORS[name],
    ...own,
    dtypes: STREAM_DTYPES,
    axes: ["B", "n", "C"],
    defaultShapes: {
      everywhere: [[8, 4, 64], [5, 2, 37], [33, 4, 50], [2, 2, 517], [131, 4, 64]],
      onGpu: [[1024, 4, 1024]],
    },
    rowInputs: MHC_TENSORS[name].inputs.filter((tensor) => OF_EACH_TOKEN.includes(tensor)),
    hardRows: { kinds: [LARGE_ROWS, SMALL_ROWS, ZERO_ROWS] },
    sizes: sizesOf,
    starter,
    problem: (shape, dtype) => problemOf(name, shape, dtype),
    // Tensors and options have the same names in the descriptors, which validate them.
    plan: (gpu, layouts, options, kernel) =>
      planner(gpu, { ...options, ...layouts, ...kernel } as never),
  };
}

export const MHC_OPERATIONS = {
  gemm: operation("mhc-gemm", planMhcGemm, {
    variants: PROJECTION_VARIANTS,
    options: GEMM_OPTIONS,
    reference: references.gemmReference,
  }),
  pre: operation("mhc-pre", planMhcPre, {
    variants: PROJECTION_VARIANTS,
    options: PRE_OPTIONS,
    reference: references.preReference,
  }),
  post: operation("mhc-post", planMhcPost, {
    variants: POST_VARIANTS,
    options: {},
    reference: references.postReference,
  }),
  head: operation("mhc-head", planMhcHead, {
    variants: PROJECTION_VARIANTS,
    options: HEAD_OPTIONS,
    reference: references.headReference,
  }),
  postPre: operation("mhc-post-pre", planMhcPostPre, {
    variants: FUSED_VARIANTS,
    options: PRE_OPTIONS,
    reference: references.postPreReference,
  }),
  preDelayed: operation("mhc-pre-delayed", planMhcPreDelayed, {
    variants: PROJECTION_VARIANTS,
    options: PRE_OPTIONS,
    reference: references.preDelayedReference,
  }),
  postPreDelayed: operation("mhc-post-pre-delayed", planMhcPostPreDelayed, {
    variants: FUSED_VARIANTS,
    options: PRE_OPTIONS,
    reference: references.postPreDelayedReference,
  }),
};
