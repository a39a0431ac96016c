import type { Gpu } from "../runtime/tensor/gpu.ts";
import { numel } from "../runtime/tensor/layout.ts";
import type { Window } from "../../wgsl/read/dispatch.ts";
import type { Operand } from "../runtime/plan/program.ts";
import { splitToFit, windowOnto } from "../runtime/plan/window.ts";

/** An operand with the binding that covers it. */
export interface Placed extends Operand {
  readonly window: Window;
  /** The position in the binding of the first element. */
  readonly start: number;
}

/** Tokens that fit one binding of each tensor. */
export type TokenPiece<Name extends string> = Readonly<Record<Name, Placed>> & {
  readonly tokens: number;
};

function place(operand: Operand): Placed {
  const { window, offset } = windowOnto(operand);
  return { ...operand, window, start: offset };
}

/** Places an operand that all tokens share, which must fit one binding. */
export function placeWhole(gpu: Gpu, operand: Operand): Placed {
  return place(splitToFit(gpu, [operand], 0)[0][0]);
}

/** Cuts dense operands that each hold a row for every token into pieces that fit the bindings. */
export function tokenPieces<Name extends string>(
  gpu: Gpu,
  tokens: number,
  operands: Readonly<Record<Name, Operand>>,
): TokenPiece<Name>[] {
  const names = Object.keys(operands) as Name[];
  const rows = names.map((name) => {
    const rowLength = numel(operands[name].shape) / tokens;
    return { ...operands[name], shape: [tokens, rowLength], strides: [rowLength, 1] };
  });
  return splitToFit(gpu, rows, 1).map((piece) => {
    const placed = Object.fromEntries(names.map((name, index) => [name, place(piece[index])]));
    return { ...placed as Record<Name, Placed>, tokens: piece[0].shape[0] };
  });
}
