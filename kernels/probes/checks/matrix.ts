import type { MatrixTypes } from "../../runtime/mod.ts";
import { matrixDefines } from "../tiles.ts";
import { BF16, type CheckSource, type CheckSources } from "./check_source.ts";
import float8 from "./wgsl/formats/float8.wgsl" with { type: "text" };
import elements from "./wgsl/matrix/elements.wgsl" with { type: "text" };
import subgroupMatrix from "./wgsl/matrix/subgroup_matrix.wgsl" with { type: "text" };
import subgroupTile from "./wgsl/matrix/subgroup_tile.wgsl" with { type: "text" };
import workgroupTile from "./wgsl/matrix/workgroup_tile.wgsl" with { type: "text" };

/** How the values of A and B are stored and multiplied. `perWord` of them share a word. */
type Packing = Omit<CheckSource, "code"> & { perWord: number };

const PACKINGS = {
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
} satisfies Record<string, Packing>;

function inWorkgroup({ perWord, ...own }: Packing, side: number, k: number): CheckSource {
  return {
    ...own,
    code: workgroupTile,
    helpers: [...own.helpers ?? [], elements],
    constants: { ...own.constants, SIDE: side, DEPTH: k / perWord, ELEMENTS: side * side / 64 },
  };
}

function inSubgroup(packing: Packing): CheckSource {
  const needs = ["subgroups" as const, ...packing.needs ?? []];
  return { ...inWorkgroup(packing, 16, 16), code: subgroupTile, needs };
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
  "mfma-f32": inWorkgroup(PACKINGS.f32, 32, 2),
  "mfma-f64": inWorkgroup(PACKINGS.f64, 16, 4),
  "mfma-f16": inWorkgroup(PACKINGS.f16, 32, 8),
  "mfma-bf16": inWorkgroup(PACKINGS.bf16, 32, 8),
  "mfma-int8": inWorkgroup(PACKINGS.int8, 32, 16),
  "mfma-fp8": inWorkgroup(PACKINGS.fp8, 32, 16),
  "wmma-f16": inSubgroup(PACKINGS.f16),
  "wmma-bf16": inSubgroup(PACKINGS.bf16),
  "wmma-int8": inSubgroup(PACKINGS.int8),
  "matrix-f16-f32": onHardware("f16-f32"),
  "matrix-f16-f16": onHardware("f16-f16"),
  "matrix-i8-i32": onHardware("i8-i32"),
};
