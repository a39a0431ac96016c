import { tokenize } from "../../../wgsl/read/syntax/tokens.ts";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";
import { forOperand } from "../program/compose.ts";
import { type DType, sizeOf } from "../tensor/dtype.ts";
import quad from "./quads/quad.wgsl" with { type: "text" };

/** What an elementwise operation does to each element. The kernels supply the addressing. */
export interface ElementFunction {
  readonly label: string;
  /** The family, for tuning keys. */
  readonly family: string;
  /**
   * WGSL for `apply(a_Element, b_Element) -> y_Element`, on the elements' bits. For speed, a
   * function of one input that keeps its dtype may add `apply_chunk(vec4u) -> vec4u`, and one of
   * two 16-bit inputs and an 8-bit output `apply_pair(u32, u32) -> u32`, for both halves of a word.
   */
  readonly code: string;
  /** The contents of uniforms that the code declares, from binding 4 on. */
  readonly uniforms?: Readonly<Record<string, ArrayBufferView>>;
}

/** Whether a function offers one of the faster forms. */
export function offers({ code }: ElementFunction, form: "apply_chunk" | "apply_pair"): boolean {
  return tokenize(code).some(({ text }) => text === form);
}

/** The function's code, with the element types that it is written against. */
export function functionSnippet(apply: ElementFunction, source: DType, result: DType): string {
  const types = Object.entries({ a: source, b: source, y: result })
    .map(([name, dtype]) => forOperand(name, preprocess(quad, { BITS: `${8 * sizeOf(dtype)}u` })));
  return types.join("") + apply.code;
}
