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

function movesOf(code: string, name: string, { dtype, inPlace }: Operand, access?: Access): string {
  const defines = { BITS: 8 * sizeOf(dtype), IN_PLACE: inPlace };
  return forOperand(
    name,
    preprocess(code, { ...defines, ...access && { [access.toUpperCase()]: true } }),
  );
}

/** WGSL for `<name>_Unit` and `<name>_load`, which with no `access` gives zeros. */
export function loadsOf(name: string, operand: Operand, access?: Access): string {
  return movesOf(load, name, operand, access);
}

/** WGSL for `<name>_Unit` and `<name>_store`. */
export function storesOf(name: string, operand: Operand, access: Access): string {
  return movesOf(store, name, operand, access);
}

/** `loadsOf`, and the input's binding in group 0. */
export function loadSnippet(
  { name, binding }: { name: string; binding: number },
  operand: Operand,
  access: Access,
): string {
  return `@group(0) @binding(${binding}) var<storage, read> ${name}: array<${name}_Unit>;\n\n` +
    loadsOf(name, operand, access);
}

/** `storesOf`, and the output's binding in group 0. */
export function storeSnippet(
  { name, binding }: { name: string; binding: number },
  operand: Operand,
  access: Access,
): string {
  return `@group(0) @binding(${binding}) var<storage, read_write> ${name}: array<${name}_Unit>;\n\n` +
    storesOf(name, operand, access);
}
