import { forOperand } from "../compose.ts";
import { sizeOf } from "../dtype.ts";
import type { Operand } from "../program.ts";
import { inputSnippet } from "./element_function.ts";
import loadElement from "./wgsl/load_element.wgsl" with { type: "text" };
import loadGather from "./wgsl/load_gather.wgsl" with { type: "text" };
import loadNothing from "./wgsl/load_nothing.wgsl" with { type: "text" };
import loadRepeat from "./wgsl/load_repeat.wgsl" with { type: "text" };
import loadVector from "./wgsl/load_vector.wgsl" with { type: "text" };
import output from "./wgsl/output.wgsl" with { type: "text" };
import storeAtomic from "./wgsl/store_atomic.wgsl" with { type: "text" };
import storeScatter from "./wgsl/store_scatter.wgsl" with { type: "text" };
import storeVector from "./wgsl/store_vector.wgsl" with { type: "text" };

/** How four neighbours along one dimension are moved. */
export type Access = "vector" | "repeat" | "strided";

/** The fastest access that an operand allows along `axis`. */
export function accessAlong({ strides, offset, padded }: Operand, axis: number): Access {
  if (strides[axis] === 0) return "repeat";
  const quadsAlign = offset % 4 === 0 &&
    strides.every((stride, other) => other === axis ? stride === 1 : stride % 4 === 0);
  return quadsAlign && padded ? "vector" : "strided";
}

const LOADS: Readonly<Record<Access, readonly string[]>> = {
  vector: [loadVector],
  repeat: [loadElement, loadRepeat],
  strided: [loadElement, loadGather],
};

/** WGSL for `a_load` or `b_load`. */
export function loadSnippet(name: "a" | "b", operand: Operand | undefined, access: Access): string {
  if (!operand) return forOperand(name, loadNothing);
  return inputSnippet(name, operand) + forOperand(name, ...LOADS[access]);
}

/** WGSL that binds the output and defines `y_store`. */
export function storeSnippet(operand: Operand, access: Access): string {
  if (access === "vector") return output + storeVector;
  return sizeOf(operand.dtype) < 4 ? storeAtomic : output + storeScatter;
}
