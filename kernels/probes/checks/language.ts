import type { CheckSources } from "./check_source.ts";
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

/** Kinds of code that shader compilers and drivers have been reported to get wrong. */
export const LANGUAGE: CheckSources = {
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
