import type { MatrixTypes } from "../../runtime/mod.ts";
import { matrixDefines } from "../tiles.ts";
import { BF16, type CheckSource, type CheckSources } from "./check_source.ts";
import float8 from "./wgsl/formats/float8.wgsl" with { type: "text" };
import emulated from "./wgsl/matrix/emulated.wgsl" with { type: "text" };
import subgroupMatrix from "./wgsl/matrix/subgroup_matrix.wgsl" with { type: "text" };

/** How the values of A and B are stored and multiplied. `perWord` of them share a word. */
type MatrixElement = Omit<CheckSource, "code"> & { perWord: number };

const DTYPES = {
  f32: { perWord: 1, defines: { WORD: "f32", SUM: "f32" } },
  f64: { perWord: 1, defines: { WORD: "f64", SUM: "f64" }, needs: ["f64"] },
  f16: { perWord: 2, defines: { WORD: "u32", SUM: "f32", F16: true }, needs: ["f16"] },
  bf16: { perWord: 2, defines: { WORD: "u32", SUM: "f32", BF16: true }, helpers: [BF16] },
  int8: { perWord: 4, defines: { WORD: "u32", SUM: "i32", INT8: true } },
  fp8: {
    perWord: 4,
    defines: { WORD: "u32", SUM: "f32", FP8: true },
    helpers: [float8],
    constants: { FRACTION_BITS: 3 },
  },
} satisfies Record<string, MatrixElement>;

function inWorkgroup({ perWord, ...own }: MatrixElement, side: number, k: number): CheckSource {
  return {
    ...own,
    code: emulated,
    constants: { ...own.constants, SIDE: side, DEPTH: k / perWord, ELEMENTS: side * side / 64 },
  };
}

function inSubgroup(element: MatrixElement): CheckSource {
  const needs = ["subgroups" as const, ...element.needs ?? []];
  return {
    ...inWorkgroup(element, 16, 16),
    defines: { ...element.defines, SHUFFLES: true },
    needs,
  };
}

function onHardware(matrixTypes: MatrixTypes): CheckSource {
  const ofHalves = matrixTypes.startsWith("f16");
  return {
    code: subgroupMatrix,
    defines: matrixDefines(matrixTypes),
    constants: { WORDS: ofHalves ? 16 : 4 },
    needs: ["subgroup-matrix", ...ofHalves ? ["f16" as const] : []],
    matrixTypes,
  };
}

/** Products in the shapes of matrix instructions: from ordinary arithmetic, then the real ones. */
export const MATRIX: CheckSources = {
  "mfma-f32": inWorkgroup(DTYPES.f32, 32, 2),
  "mfma-f64": inWorkgroup(DTYPES.f64, 16, 4),
  "mfma-f16": inWorkgroup(DTYPES.f16, 32, 8),
  "mfma-bf16": inWorkgroup(DTYPES.bf16, 32, 8),
  "mfma-int8": inWorkgroup(DTYPES.int8, 32, 16),
  "mfma-fp8": inWorkgroup(DTYPES.fp8, 32, 16),
  "wmma-f16": inSubgroup(DTYPES.f16),
  "wmma-bf16": inSubgroup(DTYPES.bf16),
  "wmma-int8": inSubgroup(DTYPES.int8),
  "matrix-f16-f32": onHardware("f16-f32"),
  "matrix-f16-f16": onHardware("f16-f16"),
  "matrix-i8-i32": onHardware("i8-i32"),
};
