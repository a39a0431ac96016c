import type { DefineValues } from "../../../wgsl/read/template/preprocess.ts";
import type { Constants, Feature, MatrixTypes } from "../../runtime/mod.ts";
import bf16Conversions from "../../runtime/plan/wgsl/bf16.wgsl" with { type: "text" };

/**
 * What one check's shader is made from. Each lane reads an `Operands` struct from `operands`, so
 * that no compiler can fold it, and writes a `Results` struct to `results`.
 */
export interface CheckSource {
  /** The whole shader, from its bindings to its `main`. */
  code: string;
  /** Functions that it shares with other checks, or with the library. */
  helpers?: readonly string[];
  defines?: DefineValues;
  /** Its constants, besides `BLOCK_SIZE`. */
  constants?: Constants;
  /** The features without which it cannot run. */
  needs?: readonly Feature[];
  /** For a check of subgroup matrices, the types whose tile gives it `M`, `N` and `K`. */
  matrixTypes?: MatrixTypes;
}

export type CheckSources = Readonly<Record<string, CheckSource>>;

/** The library's own bf16 conversions, in the form that takes any f32. */
export const BF16: string = `const F32_INPUTS = true;\n${bf16Conversions}`;
