import { copyProgram } from "./copy_program.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { byteSpan, isContiguous, type LayoutInit, toLayout } from "../tensor/layout.ts";
import type { Dispatch } from "../../../wgsl/read/dispatch.ts";
import type { Operand, Program } from "../plan/program.ts";

/** An operand over a row-major scratch area. */
export function scratchOperand(name: string, layout: LayoutInit): Operand {
  const { dtype, shape } = layout;
  return { ...toLayout({ dtype, shape }), name, padded: true, inPlace: false };
}

/**
 * Builds a program for kernels that take only contiguous tensors. Other inputs are first copied to
 * scratch memory, and other outputs are copied from there afterwards. So is any operand that
 * `padded` gives a shape for: its copy has that shape, and zeros fill it out.
 */
export function withDenseOperands(
  gpu: Gpu,
  operands: Readonly<Record<string, Operand>>,
  outputs: readonly string[],
  build: (operands: Readonly<Record<string, Operand>>) => Program,
  padded: Readonly<Record<string, readonly number[]>> = {},
): Program {
  const dense = { ...operands };
  const before: Dispatch[] = [];
  const after: Dispatch[] = [];
  const scratch: Record<string, number> = {};
  for (const [name, operand] of Object.entries(operands)) {
    if (isContiguous(operand) && !padded[name]) continue;
    const layout = { ...operand, shape: padded[name] ?? operand.shape };
    dense[name] = scratchOperand(`${name} (${padded[name] ? "padded" : "dense"})`, layout);
    scratch[dense[name].name] = byteSpan(dense[name]).end;
    const used = { ...dense[name], shape: operand.shape };
    if (outputs.includes(name)) after.push(...copyProgram(gpu, used, operand).dispatches);
    else before.push(...copyProgram(gpu, { ...operand, inPlace: false }, used).dispatches);
  }
  const program = build(dense);
  return {
    ...program,
    dispatches: [...before, ...program.dispatches, ...after],
    scratch: { ...program.scratch, ...scratch },
  };
}
