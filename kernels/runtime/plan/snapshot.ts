import { sizeOf } from "../tensor/dtype.ts";
import type { Gpu } from "../tensor/gpu.ts";
import { byteSpan, toLayout } from "../tensor/layout.ts";
import { compose } from "./compose.ts";
import type { Dispatch } from "../../../wgsl/read/dispatch.ts";
import type { Operand, Program } from "./program.ts";
import { foldGrid, splitToFit, windowOnto } from "./window.ts";
import copyWords from "./wgsl/copy_words.wgsl" with { type: "text" };

const WORKGROUP_SIZE = 128;
const WORDS = 8;

/** Copies between runs of words that start where bindings may, and so are bound whole. */
function copyDispatches(gpu: Gpu, source: Operand, target: Operand): Dispatch[] {
  const code = compose({ WORKGROUP_SIZE, WORDS }, copyWords);
  return splitToFit(gpu, [source, target]).map((piece) => {
    const [x, y] = piece.map((operand) => windowOnto({ ...operand, padded: false }).window);
    return {
      shader: { label: "snapshot", code },
      grid: foldGrid(gpu, Math.ceil(x.size / (4 * WORDS * WORKGROUP_SIZE))),
      bindings: { x, y },
    };
  });
}

/**
 * Builds a program whose `aliased` inputs, which share a buffer with an output, are first copied
 * aside. WebGPU refuses one buffer as both input and output, and overlapping views would race.
 */
export function withSnapshots(
  gpu: Gpu,
  operands: readonly Operand[],
  aliased: readonly string[],
  build: (operands: Readonly<Record<string, Operand>>) => Program,
): Program {
  const named = Object.fromEntries(operands.map((operand) => [operand.name, operand]));
  const copies: Dispatch[] = [];
  const scratch: Record<string, number> = {};
  for (const name of aliased) {
    const original = named[name];
    if (byteSpan(original).end === 0) continue;
    const { window } = windowOnto(original);
    const snapshot = `${name} (snapshot)`;
    const words = { ...original, ...toLayout({ dtype: "u32", shape: [window.size / 4] }) };
    const source = { ...words, offset: window.offset / 4 };
    copies.push(...copyDispatches(gpu, source, { ...words, name: snapshot }));
    scratch[snapshot] = window.size;
    const offset = original.offset - window.offset / sizeOf(original.dtype);
    named[name] = { ...original, name: snapshot, offset, padded: true };
  }
  const program = build(named);
  return {
    ...program,
    dispatches: [...copies, ...program.dispatches],
    scratch: { ...program.scratch, ...scratch },
  };
}
