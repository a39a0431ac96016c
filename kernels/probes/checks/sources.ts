// What each of the self-test's shaders is made from.

import type { DefineValues } from "../../../wgsl/read/template/preprocess.ts";
import type { Constants, Feature, MatrixTypes } from "../../runtime/mod.ts";
import bf16Conversions from "../../runtime/program/wgsl/bf16.wgsl" with { type: "text" };
import f16Conversions from "../../runtime/program/wgsl/f16_native.wgsl" with { type: "text" };
import { matrixDefines } from "../tiles.ts";
import behaviourF16 from "./wgsl/arithmetic/behaviour_f16.wgsl" with { type: "text" };
import behaviourF32 from "./wgsl/arithmetic/behaviour_f32.wgsl" with { type: "text" };
import dots from "./wgsl/arithmetic/dots.wgsl" with { type: "text" };
import dualIssue from "./wgsl/arithmetic/dual_issue.wgsl" with { type: "text" };
import floats from "./wgsl/arithmetic/floats.wgsl" with { type: "text" };
import integers from "./wgsl/arithmetic/integers.wgsl" with { type: "text" };
import maths from "./wgsl/arithmetic/maths.wgsl" with { type: "text" };
import updates from "./wgsl/atomics/updates.wgsl" with { type: "text" };
import workgroupIntegers from "./wgsl/atomics/workgroup_integers.wgsl" with { type: "text" };
import permute from "./wgsl/cross_lane/permute.wgsl" with { type: "text" };
import shuffle from "./wgsl/cross_lane/shuffle.wgsl" with { type: "text" };
import sums from "./wgsl/cross_lane/sums.wgsl" with { type: "text" };
import vote from "./wgsl/cross_lane/vote.wgsl" with { type: "text" };
import bf16Conversion from "./wgsl/formats/bf16_conversion.wgsl" with { type: "text" };
import bf16Pair from "./wgsl/formats/bf16_pair.wgsl" with { type: "text" };
import f16 from "./wgsl/formats/f16.wgsl" with { type: "text" };
import float8 from "./wgsl/formats/float8.wgsl" with { type: "text" };
import float8Conversion from "./wgsl/formats/float8_conversion.wgsl" with { type: "text" };
import pairwiseAdd from "./wgsl/formats/pairwise_add.wgsl" with { type: "text" };
import assignmentOrder from "./wgsl/language/assignment_order.wgsl" with { type: "text" };
import barriers from "./wgsl/language/barriers.wgsl" with { type: "text" };
import breakIf from "./wgsl/language/break_if.wgsl" with { type: "text" };
import callVariables from "./wgsl/language/call_variables.wgsl" with { type: "text" };
import carriedValues from "./wgsl/language/carried_values.wgsl" with { type: "text" };
import constantFolding from "./wgsl/language/constant_folding.wgsl" with { type: "text" };
import continuing from "./wgsl/language/continuing.wgsl" with { type: "text" };
import conversions from "./wgsl/language/conversions.wgsl" with { type: "text" };
import division from "./wgsl/language/division.wgsl" with { type: "text" };
import dynamicIndexing from "./wgsl/language/dynamic_indexing.wgsl" with { type: "text" };
import earlyReturns from "./wgsl/language/early_returns.wgsl" with { type: "text" };
import integerBuiltins from "./wgsl/language/integer_builtins.wgsl" with { type: "text" };
import layout from "./wgsl/language/layout.wgsl" with { type: "text" };
import loopVariables from "./wgsl/language/loop_variables.wgsl" with { type: "text" };
import matrixOrder from "./wgsl/language/matrix_order.wgsl" with { type: "text" };
import nestedLoops from "./wgsl/language/nested_loops.wgsl" with { type: "text" };
import operandOrder from "./wgsl/language/operand_order.wgsl" with { type: "text" };
import pointers from "./wgsl/language/pointers.wgsl" with { type: "text" };
import precedence from "./wgsl/language/precedence.wgsl" with { type: "text" };
import rounding from "./wgsl/language/rounding.wgsl" with { type: "text" };
import shadowing from "./wgsl/language/shadowing.wgsl" with { type: "text" };
import shifts from "./wgsl/language/shifts.wgsl" with { type: "text" };
import shortCircuits from "./wgsl/language/short_circuits.wgsl" with { type: "text" };
import switchCases from "./wgsl/language/switch_cases.wgsl" with { type: "text" };
import switchInLoop from "./wgsl/language/switch_in_loop.wgsl" with { type: "text" };
import trace from "./wgsl/language/trace.wgsl" with { type: "text" };
import valueCopies from "./wgsl/language/value_copies.wgsl" with { type: "text" };
import wrapping from "./wgsl/language/wrapping.wgsl" with { type: "text" };
import zeroedWorkgroup from "./wgsl/language/zeroed_workgroup.wgsl" with { type: "text" };
import emulated from "./wgsl/matrix/emulated.wgsl" with { type: "text" };
import subgroupMatrix from "./wgsl/matrix/subgroup_matrix.wgsl" with { type: "text" };
import bufferPath from "./wgsl/memory/buffer_path.wgsl" with { type: "text" };
import deviceRead from "./wgsl/memory/device_read.wgsl" with { type: "text" };
import scratchPath from "./wgsl/memory/scratch_path.wgsl" with { type: "text" };
import storageWrite from "./wgsl/memory/storage_write.wgsl" with { type: "text" };
import textureRead from "./wgsl/memory/texture_read.wgsl" with { type: "text" };
import textureWrite from "./wgsl/memory/texture_write.wgsl" with { type: "text" };
import workgroup from "./wgsl/memory/workgroup.wgsl" with { type: "text" };

/**
 * Each lane reads an `Operands` struct from `operands`, so that no compiler can fold it, and writes
 * a `Results` struct to `results`.
 */
interface CheckSource {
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

/** The library's own bf16 conversions, in the form that takes any f32. */
const BF16 = `const F32_INPUTS = true;\n${bf16Conversions}`;

function float8With(FRACTION_BITS: number): CheckSource {
  return { code: float8Conversion, helpers: [float8], constants: { FRACTION_BITS } };
}

function integersOf(BITS: number): CheckSource {
  return { code: integers, defines: { BITS, SIGNED: `i${BITS}`, UNSIGNED: `u${BITS}` } };
}

function mathsFunction(EXPRESSION: string): CheckSource {
  return { code: maths, defines: { EXPRESSION } };
}

/** `count` updates of a type, by one of the branches of the shader's `update`. */
function updating(WORD: string, count: number, how: string): CheckSource {
  return { code: updates, defines: { WORD, [how]: true }, constants: { UPDATES: count } };
}

/** `count` of add, min and max, from `first` on, by compare-and-swap on a float's bits. */
function retried(bits: 32 | 64, first: "add" | "min" | "max", count = 1): CheckSource {
  return {
    code: updates,
    defines: { WORD: `u${bits}`, FLOAT: `f${bits}` },
    constants: { UPDATES: count, FIRST_KIND: ["add", "min", "max"].indexOf(first) },
    needs: bits === 64 ? ["f64", "int64", "int64-atomics"] : [],
  };
}

function inWorkgroup(source: CheckSource): CheckSource {
  return { ...source, defines: { ...source.defines, IN_WORKGROUP: true } };
}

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

/** A product of `side` × `k` by `k` × `side`, whose operands go through workgroup memory. */
function product({ perWord, ...own }: MatrixElement, side: number, k: number): CheckSource {
  const sizes = { SIDE: side, DEPTH: k / perWord, ELEMENTS: side * side / 64 };
  return { ...own, code: emulated, constants: { ...own.constants, ...sizes } };
}

function shuffledProduct({ defines, needs = [], ...own }: MatrixElement): CheckSource {
  const source = product(own, 16, 16);
  return { ...source, defines: { ...defines, SHUFFLES: true }, needs: ["subgroups", ...needs] };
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

/** By the shader's name. */
export const SOURCES: Readonly<Record<string, CheckSource>> = {
  // WGSL does not say which lanes share a subgroup, so each lane tells the host its `place`.
  // A subgroup may be wider than the workgroup.
  "shuffle": { code: shuffle, needs: ["subgroups"] },
  "vote": { code: vote, needs: ["subgroups"] },
  "permute": { code: permute, needs: ["subgroups"] },
  "reduction": { code: sums, defines: { TOTAL: true }, needs: ["subgroups"] },
  "lane-index": { code: sums, defines: { INDEX: true }, needs: ["subgroups"] },
  "wave-width": { code: sums, needs: ["subgroups"] },

  // What one lane computes.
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

  // Loads and stores.
  "device-read": { code: deviceRead },
  "device-write": { code: storageWrite },
  "workgroup-read": { code: workgroup, defines: { READ: true } },
  "workgroup-write": { code: workgroup, defines: { WRITE: true } },
  "host-comparison": mathsFunction("2.0 * x + 1.0"),
  "global-path": { code: storageWrite, defines: { READ_BACK: true } },
  "buffer-path": { code: bufferPath },
  "scratch-path": { code: scratchPath },
  "workgroup-path": { code: workgroup },
  "texture-read": { code: textureRead },
  "texture-write": { code: textureWrite },

  // Atomic updates.
  "atomic-f32-add": { ...updating("f32", 1, "ADD"), needs: ["f32-atomics"] },
  "atomic-f32-min": retried(32, "min"),
  "atomic-f32-max": retried(32, "max"),
  "atomic-f64-add": retried(64, "add"),
  "atomic-f64": retried(64, "add", 3),
  "atomic-i32": updating("i32", 8, "INTEGERS"),
  "atomic-u32": updating("u32", 4, "INTEGERS"),
  "atomic-f16-pair": { ...updating("u32", 1, "PAIRS"), helpers: [f16Conversions] },
  "atomic-bf16-pair": { ...updating("u32", 1, "PAIRS"), helpers: [BF16] },
  "compare-and-swap": updating("u32", 2, "SWAP"),
  "workgroup-counter": inWorkgroup(updating("u32", 1, "ADD")),
  "workgroup-atomic-i32": { code: workgroupIntegers },
  "workgroup-atomic-f32": inWorkgroup(retried(32, "add", 2)),
  "workgroup-atomic-f64": inWorkgroup(retried(64, "add")),

  // Products in the shapes of matrix instructions: from ordinary arithmetic, then the real ones.
  "mfma-f32": product(DTYPES.f32, 32, 2),
  "mfma-f64": product(DTYPES.f64, 16, 4),
  "mfma-f16": product(DTYPES.f16, 32, 8),
  "mfma-bf16": product(DTYPES.bf16, 32, 8),
  "mfma-int8": product(DTYPES.int8, 32, 16),
  "mfma-fp8": product(DTYPES.fp8, 32, 16),
  "wmma-f16": shuffledProduct(DTYPES.f16),
  "wmma-bf16": shuffledProduct(DTYPES.bf16),
  "wmma-int8": shuffledProduct(DTYPES.int8),
  "matrix-f16-f32": onHardware("f16-f32"),
  "matrix-f16-f16": onHardware("f16-f16"),
  "matrix-i8-i32": onHardware("i8-i32"),

  // Kinds of code that shader compilers and drivers have been reported to get wrong.
  "loop-variables": { code: loopVariables },
  "call-variables": { code: callVariables, helpers: [trace] },
  "shadowing": { code: shadowing, helpers: [trace] },
  "value-copies": { code: valueCopies },
  "pointers": { code: pointers },
  "continuing": { code: continuing, helpers: [trace] },
  "break-if": { code: breakIf, helpers: [trace] },
  "nested-loops": { code: nestedLoops, helpers: [trace] },
  "carried-values": { code: carriedValues },
  "early-returns": { code: earlyReturns, helpers: [trace] },
  "switch-cases": { code: switchCases, helpers: [trace] },
  "switch-in-loop": { code: switchInLoop, helpers: [trace] },
  "short-circuits": { code: shortCircuits, helpers: [trace] },
  "operand-order": { code: operandOrder, helpers: [trace] },
  "assignment-order": { code: assignmentOrder, helpers: [trace] },
  "precedence": { code: precedence },
  "division": { code: division },
  "shifts": { code: shifts },
  "wrapping": { code: wrapping },
  "conversions": { code: conversions },
  "integer-builtins": { code: integerBuiltins },
  "rounding": { code: rounding },
  "constant-folding": { code: constantFolding },
  "dynamic-indexing": { code: dynamicIndexing },
  "matrix-order": { code: matrixOrder },
  "storage-layout": { code: layout },
  "uniform-layout": { code: layout, defines: { UNIFORM: true } },
  "padding": { code: layout, defines: { STORE: true } },
  "zeroed-workgroup": { code: zeroedWorkgroup },
  "barriers": { code: barriers },
};
