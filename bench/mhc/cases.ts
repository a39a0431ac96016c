import type { DType } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";
import { caseOf, type Family, type Operation } from "../cases/operation.ts";
import { MHC_OPERATIONS } from "./operations.ts";

type StreamShape = readonly [tokens: number, streams: number, width: number];

const { gemm, pre, post, head, postPre, preDelayed, postPreDelayed } = MHC_OPERATIONS;
const OPERATIONS: readonly Operation[] = Object.values(MHC_OPERATIONS);

const HEADLINE: StreamShape = [1024, 4, 4096];
const SOFTWARE_HEADLINE: StreamShape = [64, 4, 1280];
const WIDTHS = [1280, 2560, 4096, 7168];
const BATCHES = [1, 16, 128, 1024, 8192];

/** Every stream count, and sizes that leave a partial quad, tile and block. */
const RAGGED: readonly (readonly [StreamShape, DType])[] = [
  [[7, 1, 33], "f16"],
  [[5, 2, 37], "bf16"],
  [[19, 3, 50], "f32"],
  [[37, 4, 132], "f32"],
  [[1, 4, 1001], "bf16"],
  [[6, 5, 64], "f16"],
  [[3, 6, 21], "f32"],
  [[2, 7, 12], "bf16"],
  [[9, 8, 44], "f32"],
];

function epilogueCase(shape: StreamShape, changes: Pick<Case, "group" | "featured">): Case {
  return caseOf(gemm, shape, "f32", {
    ...changes,
    name: `${shape.join("x")},sigmoid`,
    options: { epilogue: "sigmoid", r: 2, alpha: [1.5, 2.5, 3.5], bias: 1.5 },
  });
}

/** What models run at one size. Cases with the same x are adjacent, and share it. */
function layerCases(shape: StreamShape, group: string, device?: "gpu" | "software"): Case[] {
  const featured = device && { [device]: ["tuned"] };
  return [
    ...(device ? [epilogueCase(shape, { group, featured })] : []),
    caseOf(gemm, shape, "f32", { group }),
    ...[pre, post].map((operation) => caseOf(operation, shape, "f32", { group })),
    ...[pre, post, postPre, preDelayed, postPreDelayed].map((operation) =>
      caseOf(operation, shape, "bf16", { group, featured })
    ),
    ...(device
      ? [caseOf(head, shape, "bf16", { group }), caseOf(gemm, shape, "bf16", { group })]
      : []),
  ];
}

const GRID = WIDTHS.flatMap((width) => BATCHES.map((tokens): StreamShape => [tokens, 4, width]));

export const mhc: Family = {
  name: "mhc",
  operations: OPERATIONS,
  cases: [
    ...RAGGED.flatMap(([shape, dtype]) =>
      OPERATIONS.map((operation) => caseOf(operation, shape, dtype, { group: "ragged" }))
    ),
    epilogueCase([19, 3, 50], { group: "ragged" }),
    ...layerCases(SOFTWARE_HEADLINE, "medium", "software"),
    ...GRID.flatMap((shape) =>
      layerCases(shape, "grid", `${shape}` === `${HEADLINE}` ? "gpu" : undefined)
    ),
    ...BATCHES.flatMap((tokens) =>
      [postPre, preDelayed, postPreDelayed].map((operation) =>
        caseOf(operation, [tokens, 4, 5120], "bf16", { group: "grid" })
      )
    ),
  ],
};
