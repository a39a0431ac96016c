import type { DefineValues } from "../../wgsl/read/template/preprocess.ts";
import {
  type Gpu,
  type MatrixTypes,
  type SubgroupMatrixConfig,
  UnsupportedError,
} from "../runtime/mod.ts";

/** The kinds of subgroup matrix that are probed. */
export const MATRIX_TYPES = ["f16-f32", "f16-f16", "i8-i32"] as const;

/** M×K times K×N. */
export type Tile = Pick<SubgroupMatrixConfig, "M" | "N" | "K">;

/** The probes' matrices are multiples of this each way, so that any tile which divides it fits. */
export const TILED_SIDE = 32;

/** The types in a shader with subgroup matrices. Bytes lie in memory four to a word. */
export function matrixDefines(types: MatrixTypes): DefineValues {
  const [COMPONENT, SUM] = types.split("-");
  const F16 = COMPONENT === "f16";
  return { F16, COMPONENT, SUM, WORD: F16 ? "f16" : "i32" };
}

/** The device's largest tile of these types. Throws `UnsupportedError` if `purpose` has none. */
export function tileOf(gpu: Gpu, purpose: string, types: MatrixTypes, workgroupSize: number): Tile {
  gpu.require(purpose, "subgroup-matrix", ...types.startsWith("f16") ? ["f16" as const] : []);
  const [largest] = gpu.subgroupMatrixConfigs
    .filter((it) => `${it.componentType}-${it.resultComponentType}` === types)
    .map(({ M, N, K }) => ({ M, N, K }))
    .filter((tile) => Object.values(tile).every((side) => TILED_SIDE % side === 0))
    .sort((left, right) => right.M * right.N * right.K - left.M * left.N * left.K);
  if (!largest) {
    const wanted = `a tile of ${types.replace("-", " with sums in ")}`;
    throw new UnsupportedError(`${purpose} needs ${wanted}, and this device lists none that fits`);
  }
  const { maxSubgroupSize } = gpu.limits;
  if (workgroupSize % maxSubgroupSize === 0) return largest;
  throw new UnsupportedError(`${purpose} needs workgroups of a multiple of ${maxSubgroupSize}`);
}
