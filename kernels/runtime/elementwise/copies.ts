// Copies, and programs that run on copies of their operands in scratch memory.

import type { Dispatch } from "../../../wgsl/read/dispatch.ts";
import type { Launch } from "../device/launch.ts";
import { type Operand, type Program, scratchOperand } from "../program/program.ts";
import { windowOnto } from "../program/window.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { byteSpan, isContiguous } from "../tensor/layout.ts";
import { elementwiseProgram } from "./elementwise_program.ts";
import identity from "./wgsl/identity.wgsl" with { type: "text" };

type NamedOperands = Readonly<Record<string, Operand>>;

/** Copies the bits of `x` to `y`, whatever their layouts. */
export function copyProgram(gpu: Gpu, x: Operand, y: Operand, launch?: Launch): Program {
  const apply = { label: "copy", family: "runtime", code: identity };
  return elementwiseProgram(gpu, apply, [x], y, { launch });
}

/**
 * Builds a program for kernels that take only contiguous tensors. Other inputs are first copied to
 * scratch memory, and other outputs are copied from there afterwards. So is any operand that
 * `padded` gives a shape for: its copy has that shape, and zeros fill it out.
 */
export function withDenseOperands(
  gpu: Gpu,
  operands: NamedOperands,
  outputs: readonly string[],
  build: (operands: NamedOperands) => Program,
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
  const dispatches = [...before, ...program.dispatches, ...after];
  return { ...program, dispatches, scratch: { ...program.scratch, ...scratch } };
}

/**
 * Builds a program whose `aliased` inputs, which share a buffer with an output, are first copied
 * aside. WebGPU refuses one buffer as both input and output, and overlapping views would race.
 */
export function withSnapshots(
  gpu: Gpu,
  operands: NamedOperands,
  aliased: readonly string[],
  build: (operands: NamedOperands) => Program,
): Program {
  const named = { ...operands };
  const copies: Dispatch[] = [];
  const scratch: Record<string, number> = {};
  for (const name of aliased) {
    const original = operands[name];
    if (byteSpan(original).end === 0) continue;
    // All that its binding covers is copied, as words, so that the input keeps its strides.
    const { window, offset } = windowOnto(original);
    const words = scratchOperand(`${name} (snapshot)`, { dtype: "u32", shape: [window.size / 4] });
    const source = { ...words, name, offset: window.offset / 4, padded: original.padded };
    copies.push(...copyProgram(gpu, source, words).dispatches);
    scratch[words.name] = window.size;
    named[name] = { ...original, name: words.name, offset, padded: true };
  }
  const program = build(named);
  const dispatches = [...copies, ...program.dispatches];
  return { ...program, dispatches, scratch: { ...program.scratch, ...scratch } };
}
