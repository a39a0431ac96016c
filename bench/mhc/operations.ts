import {
  MHC_POST_PRE_VARIANTS_WITH_MATRIX,
  MHC_PROJECTION_VARIANTS,
  MHC_VARIANTS,
  planMhcGemm,
  planMhcHead,
  planMhcPost,
  planMhcPostPre,
  planMhcPre,
  STREAM_DTYPES,
} from "../../kernels/mhc/mod.ts";
import type { Gpu, Plan } from "../../kernels/runtime/mod.ts";
import type { Operation } from "../cases/operation.ts";
import { MHC_PROBLEMS } from "./problems.ts";
import * as references from "./reference.ts";
import { gemmSizes, streamSizes } from "./sizes.ts";
import { starter } from "./starters.ts";

const COMMON = {
  family: "mhc",
  dtypes: STREAM_DTYPES,
  variants: MHC_PROJECTION_VARIANTS,
  axes: ["B", "n", "C"],
  defaultShapes: {
    everywhere: [[8, 4, 64], [5, 2, 37], [33, 4, 50], [128, 4, 64]],
    onGpu: [[1024, 4, 1024]],
  },
  sizes: streamSizes,
  starter,
};

const HEAD_OPTIONS = {
  eps: { description: "added to the gates and to Sinkhorn's sums", default: 1e-6 },
  normEps: { description: "added to the mean square of the RMS norm", default: 1e-6 },
};
const PRE_OPTIONS = {
  iterations: { description: "Sinkhorn iterations", default: 20 },
  ...HEAD_OPTIONS,
};

/** Tensors and options have the same names in the descriptors, which validate them. */
function planner<Descriptor>(plan: (gpu: Gpu, descriptor: Descriptor) => Plan): Operation["plan"] {
  return (gpu, layouts, options, kernel) =>
    plan(gpu, { ...options, ...layouts, ...kernel } as Descriptor);
}

export const MHC_OPERATIONS = {
  gemm: {
    ...COMMON,
    name: "mhc-gemm",
    inputs: ["x", "phi"],
    outputs: ["y"],
    options: {
      epilogue: {
        description: "what follows the product",
        default: "none",
        choices: ["none", "sigmoid"],
      },
      r: { description: "the epilogue's divisor", default: 1 },
      alpha: { description: "the epilogue's factors for pre, post and res", default: [1, 1, 1] },
      bias: { description: "the epilogue's offset", default: 0 },
    },
    sizes: gemmSizes,
    plan: planner(planMhcGemm),
    reference: references.gemmReference,
    problem: MHC_PROBLEMS.gemm,
  },
  pre: {
    ...COMMON,
    name: "mhc-pre",
    inputs: ["x", "fn", "base", "scale"],
    outputs: ["y", "post", "comb"],
    options: PRE_OPTIONS,
    plan: planner(planMhcPre),
    reference: references.preReference,
    problem: MHC_PROBLEMS.pre,
  },
  post: {
    ...COMMON,
    name: "mhc-post",
    variants: MHC_VARIANTS,
    inputs: ["x", "f", "post", "comb"],
    outputs: ["y"],
    options: {},
    plan: planner(planMhcPost),
    reference: references.postReference,
    problem: MHC_PROBLEMS.post,
  },
  head: {
    ...COMMON,
    name: "mhc-head",
    inputs: ["x", "fn", "base", "scale"],
    outputs: ["y"],
    options: HEAD_OPTIONS,
    plan: planner(planMhcHead),
    reference: references.headReference,
    problem: MHC_PROBLEMS.head,
  },
  postPre: {
    ...COMMON,
    name: "mhc-post-pre",
    inputs: ["x", "f", "post", "comb", "fn", "base", "scale"],
    outputs: ["streams", "y", "nextPost", "nextComb"],
    variants: MHC_POST_PRE_VARIANTS_WITH_MATRIX,
    options: PRE_OPTIONS,
    plan: planner(planMhcPostPre),
    reference: references.postPreReference,
    problem: MHC_PROBLEMS.postPre,
  },
} as const satisfies Record<string, Operation>;
