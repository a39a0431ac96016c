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
 * scratch memory, and other outputs are copied from there afterwards.
 */
export function withDenseOperands(
  gpu: Gpu,
  operands: Readonly<Record<string, Operand>>,
  outputs: readonly string[],
  build: (operands: Readonly<Record<string, Operand>>) => Program,
): Program {
  const dense = { ...operands };
  const before: Dispatch[] = [];
  const after: Dispatch[] = [];
  const scratch: Record<string, number> = {};
  for (const [name, operand] of Object.entries(operands)) {
    if (isContiguous(operand)) continue;
    const stand = dense[name] = scratchOperand(`${name} (dense)`, operand);
    scratch[stand.name] = byteSpan(stand).end;
    if (outputs.includes(name)) after.push(...copyProgram(gpu, stand, operand).dispatches);
    else before.push(...copyProgram(gpu, { ...operand, inPlace: false }, stand).dispatches);
  }
  const program = build(dense);
  return {
    ...program,
    dispatches: [...before, ...program.dispatches, ...after],
    scratch: { ...program.scratch, ...scratch },
  };
}
