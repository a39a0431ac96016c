import { preprocess } from "../../../../wgsl/read/template/preprocess.ts";
import { forOperand } from "../../plan/compose.ts";
import type { Operand } from "../../plan/program.ts";
import { type DType, sizeOf } from "../../tensor/dtype.ts";
import load from "./load.wgsl" with { type: "text" };
import quad from "./quad.wgsl" with { type: "text" };
import store from "./store.wgsl" with { type: "text" };

/** How a quad, four neighbours along one dimension, is moved. */
export type Access = "vector" | "repeat" | "strided";

/** The fastest access that an operand allows along `axis`. */
export function accessAlong({ strides, offset, padded }: Operand, axis: number): Access {
  if (strides[axis] === 0) return "repeat";
  const quadsAlign = offset % 4 === 0 &&
    strides.every((stride, other) => other === axis ? stride === 1 : stride % 4 === 0);
  return quadsAlign && padded ? "vector" : "strided";
}

/** WGSL for the types `<name>_Element`, `<name>_Quad` and `<name>_Packed`. */
export function typesSnippet(name: string, dtype: DType): string {
  return forOperand(name, preprocess(quad, { BITS: `${8 * sizeOf(dtype)}u` }));
}

/** WGSL for `<name>_Unit` and `<name>_load`, which with no `access` gives zeros. */
export function loadsOf(name: string, { dtype, inPlace }: Operand, access?: Access): string {
  const how = access && { [access.toUpperCase()]: true, IN_PLACE: inPlace };
  return forOperand(name, preprocess(load, { BITS: 8 * sizeOf(dtype), ...how }));
}

/** WGSL for `y_Unit` and `y_store`. */
export function storesOf(y: Operand, access: Access): string {
  return preprocess(store, { BITS: 8 * sizeOf(y.dtype), VECTOR: access === "vector" });
}
