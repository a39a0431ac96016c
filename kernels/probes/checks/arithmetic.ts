import { BF16, type CheckSource, type CheckSources } from "./check_source.ts";
import behaviourF16 from "./wgsl/arithmetic/behaviour_f16.wgsl" with { type: "text" };
import behaviourF32 from "./wgsl/arithmetic/behaviour_f32.wgsl" with { type: "text" };
import dots from "./wgsl/arithmetic/dots.wgsl" with { type: "text" };
import dualIssue from "./wgsl/arithmetic/dual_issue.wgsl" with { type: "text" };
import floats from "./wgsl/arithmetic/floats.wgsl" with { type: "text" };
import integers from "./wgsl/arithmetic/integers.wgsl" with { type: "text" };
import maths from "./wgsl/arithmetic/maths.wgsl" with { type: "text" };
import bf16Conversion from "./wgsl/formats/bf16_conversion.wgsl" with { type: "text" };
import bf16Pair from "./wgsl/formats/bf16_pair.wgsl" with { type: "text" };
import f16 from "./wgsl/formats/f16.wgsl" with { type: "text" };
import float8 from "./wgsl/formats/float8.wgsl" with { type: "text" };
import float8Conversion from "./wgsl/formats/float8_conversion.wgsl" with { type: "text" };
import pairwiseAdd from "./wgsl/formats/pairwise_add.wgsl" with { type: "text" };

function float8With(FRACTION_BITS: number): CheckSource {
  return { code: float8Conversion, helpers: [float8], constants: { FRACTION_BITS } };
}

function integersOf(BITS: number): CheckSource {
  return { code: integers, defines: { BITS, SIGNED: `i${BITS}`, UNSIGNED: `u${BITS}` } };
}

function mathsFunction(EXPRESSION: string): CheckSource {
  return { code: maths, defines: { EXPRESSION } };
}

/** The checks of what one lane computes. */
export const ARITHMETIC: CheckSources = {
  "e4m3": float8With(3),
  "e5m2": float8With(2),
  "f16": { code: f16, needs: ["f16"] },
  "bf16": { code: bf16Conversion, helpers: [BF16] },
  "f32": { code: floats, defines: { WORD: "f32" } },
  "f64": { code: floats, defines: { WORD: "f64" }, needs: ["f64"] },
  "i32": integersOf(32),
  "i64": { ...integersOf(64), needs: ["int64"] },
  "f16-pair": { code: floats, defines: { WORD: "vec2<f16>", F16: true }, needs: ["f16"] },
  "bf16-pair": { code: bf16Pair, helpers: [BF16] },
  "pairwise-add": { code: pairwiseAdd, needs: ["f16"] },
  "sin": mathsFunction("sin(x)"),
  "cos": mathsFunction("cos(x)"),
  "exp": mathsFunction("exp(x)"),
  "log": mathsFunction("log(x)"),
  "sqrt": mathsFunction("sqrt(x)"),
  "reciprocal": mathsFunction("1.0 / x"),
  "inverse-sqrt": mathsFunction("inverseSqrt(x)"),
  "dot-bytes": { code: dots },
  "dot-nibbles": { code: dots, defines: { NIBBLES: true } },
  "dual-issue": { code: dualIssue },
  "f32-behaviour": { code: behaviourF32 },
  "f16-behaviour": { code: behaviourF16, needs: ["f16"] },
};
