import { forOperand } from "../compose.ts";
import { type DType, sizeOf } from "../dtype.ts";
import type { Operand } from "../program.ts";
import input from "./wgsl/input.wgsl" with { type: "text" };
import inputInPlace from "./wgsl/input_in_place.wgsl" with { type: "text" };
import width16 from "./wgsl/width_16.wgsl" with { type: "text" };
import width32 from "./wgsl/width_32.wgsl" with { type: "text" };
import width64 from "./wgsl/width_64.wgsl" with { type: "text" };
import width8 from "./wgsl/width_8.wgsl" with { type: "text" };

/** What an elementwise operation does to each element. The kernels supply the addressing. */
export interface ElementFunction {
  /** The operation's name. */
  readonly label: string;
  /** The family, for tuning keys. */
  readonly family: string;
  /**
   * WGSL for `apply(a_Element, b_Element) -> y_Element`, on the elements' bits. A function of one
   * input that keeps its dtype also has `apply_chunk(vec4u) -> vec4u`.
   */
  readonly code: string;
  /** The contents of uniforms that the code declares, from binding 4 on. */
  readonly uniforms?: Readonly<Record<string, ArrayBufferView>>;
}

const WIDTHS: Readonly<Record<number, string>> = { 1: width8, 2: width16, 4: width32, 8: width64 };

/** The function's code, with the element types that it is written against. */
export function functionSnippet(apply: ElementFunction, source: DType, result: DType): string {
  const types = Object.entries({ a: source, b: source, y: result })
    .map(([name, dtype]) => forOperand(name, WIDTHS[sizeOf(dtype)]));
  return [...types, apply.code].join("\n");
}

/** WGSL that binds input `a` or `b` and defines `a_unit` or `b_unit`. */
export function inputSnippet(name: "a" | "b", operand: Operand): string {
  const binding = name === "a" ? "1" : "2";
  const template = operand.inPlace ? inputInPlace : input.replace("OPERAND_BINDING", binding);
  return forOperand(name, template);
}
