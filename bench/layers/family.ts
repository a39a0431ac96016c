import { LAYER_DTYPES } from "../../kernels/layers/layer_plan.ts";
import type { BlockFormat } from "../../kernels/layers/mod.ts";
import type { DType } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";
import { caseOf, type Family, type Options } from "../cases/operation.ts";
import { withQuantisedInputs } from "../cases/quantised_inputs.ts";
import { attention } from "./attention.ts";
import { matmul } from "./matmul.ts";
import { ROW_OPERATIONS } from "./rows.ts";

type Shape = readonly number[];
type Changes = Partial<Case> & { options?: Options };

const ON_GPU = { featured: { gpu: ["tuned"] } };
const ON_SOFTWARE = { group: "medium", featured: { software: ["tuned"] } };
const WEIGHTS = { transposeB: true };

/** A product whose b is stored in blocks. */
export function quantisedCase(
  shape: Shape,
  dtype: DType,
  format: BlockFormat,
  changes: Changes,
): Case {
  const plain = caseOf(matmul, shape, dtype, changes);
  const { inputs, reference } = withQuantisedInputs(plain, { b: format }) as Case;
  const name = `${plain.name},b=${format}`;
  return caseOf(matmul, shape, dtype, { ...changes, name, inputs, reference });
}

/** Sizes that leave a partial quad, team and tile, and that reach every kernel. */
function smallCases(dtype: DType, turn: number): Case[] {
  const [group, format] = ["small", turn % 2 ? "q8_0" : "q4_0"] as const;
  const small = (options: Options): Changes => ({ group, options });
  return [
    ...ROW_OPERATIONS.map((operation, index) =>
      caseOf(operation, [[27, 37], [4, 1024], [2, 16_501]][(index + turn) % 3], dtype, { group })
    ),
    caseOf(matmul, [35, 70, 37], dtype, { group }),
    caseOf(matmul, [[1, 515, 29], [32, 64, 32], [3, 260, 12]][turn], dtype, small(WEIGHTS)),
    quantisedCase([turn < 2 ? 1 : 11, 160, 13], dtype, format, small(WEIGHTS)),
    caseOf(attention, [2, 19, 37, 10], dtype, small(turn ? { causal: true } : {})),
    caseOf(attention, [4, 1 + turn, 77, 32], dtype, small({ causalEnd: true, kvHeads: 2 })),
  ];
}

const ROW_CASES = ROW_OPERATIONS.flatMap((operation) => [
  caseOf(operation, [256, 1024], "f32", ON_SOFTWARE),
  ...LAYER_DTYPES.map((dtype) =>
    caseOf(operation, [4096, 4096], dtype, { group: "large", ...dtype === "f16" && ON_GPU })
  ),
  caseOf(operation, [4097, 4099], "f16", { group: "ragged" }),
  caseOf(operation, [4097, 4099], "f32", { group: "ragged" }),
  caseOf(operation, [1, 4096], "f16", { group: "decode" }),
  caseOf(operation, [131_072, 128], "f16", { group: "large" }),
  caseOf(operation, operation.name === "cumsum" ? [1, 2 ** 25] : [64, 131_072], "f32", {
    group: "long",
  }),
]);

const MATMUL_CASES = [
  caseOf(matmul, [128, 256, 256], "f32", ON_SOFTWARE),
  caseOf(matmul, [1, 4096, 14_336], "f16", { group: "decode", options: WEIGHTS, ...ON_GPU }),
  caseOf(matmul, [1, 4096, 14_336], "f16", { group: "decode" }),
  ...(["q4_0", "q8_0"] as const).map((format) =>
    quantisedCase([1, 4096, 14_336], "f16", format, { group: "decode", options: WEIGHTS })
  ),
  ...[4, 8, 16, 32, 64, 128].map((tokens) =>
    caseOf(matmul, [tokens, 4096, 14_336], "f16", { group: "tokens", options: WEIGHTS })
  ),
  ...(["f32", "f16"] as const).flatMap((dtype) => [
    caseOf(matmul, [256, 256, 256], dtype, { group: "medium" }),
    caseOf(matmul, [1023, 1025, 1027], dtype, { group: "ragged" }),
    caseOf(matmul, [4096, 4096, 4096], dtype, { group: "large" }),
    caseOf(matmul, [4096, 4096, 4096], dtype, { group: "large", options: WEIGHTS }),
  ]),
];

const ATTENTION_CASES = [
  caseOf(attention, [4, 128, 128, 32], "f32", ON_SOFTWARE),
  caseOf(attention, [32, 1, 8192, 128], "f16", { group: "decode", ...ON_GPU }),
  caseOf(attention, [32, 1, 8192, 128], "f16", { group: "decode", options: { kvHeads: 8 } }),
  caseOf(attention, [32, 16, 8192, 128], "f16", {
    group: "tokens",
    options: { causalEnd: true, kvHeads: 8 },
  }),
  caseOf(attention, [12, 197, 197, 64], "f16", { group: "ragged" }),
  caseOf(attention, [8, 1024, 1024, 64], "f32", { group: "large" }),
  caseOf(attention, [32, 2048, 2048, 128], "f16", { group: "large" }),
  caseOf(attention, [32, 2048, 2048, 128], "f16", { group: "large", options: { causal: true } }),
];

/** The layers of a transformer, which are also what authors tune most. */
export const layers: Family = {
  name: "layers",
  operations: [matmul, ...ROW_OPERATIONS, attention],
  cases: [...LAYER_DTYPES.flatMap(smallCases), ...ROW_CASES, ...MATMUL_CASES, ...ATTENTION_CASES],
};
