import type { Dispatch } from "../../../wgsl/read/dispatch.ts";
import type { Tunable } from "../device/launch.ts";
import { type Layout, type LayoutInit, toLayout } from "../tensor/layout.ts";

/** The dispatches that carry out an operation. */
export interface Program {
  /** The name of the kernel that was chosen. */
  readonly kernel: string;
  /** The launches, in order. */
  readonly dispatches: readonly Dispatch[];
  /** Working memory: bytes by name. */
  readonly scratch?: Readonly<Record<string, number>>;
  /** The launch parameters, if the kernel has any. */
  readonly tunable?: Tunable;
}

/** A tensor as a program is built for it. */
export interface Operand extends Layout {
  /** The name that windows onto it use. */
  readonly name: string;
  /** Whether the buffer runs on to a multiple of 32 bytes, so the last vector loads whole. */
  readonly padded: boolean;
  /** Whether this input is also its `inPlace` output, so the shader must read it through that. */
  readonly inPlace: boolean;
}

export const EMPTY_PROGRAM: Program = { kernel: "empty", dispatches: [] };

/** An operand over a row-major scratch area. */
export function scratchOperand(name: string, { dtype, shape }: LayoutInit): Operand {
  return { ...toLayout({ dtype, shape }), name, padded: true, inPlace: false };
}
