// What every kernel's dispatch is made of: tensors cut to fit their bindings, and a shader composed
// from the kernel's file and the helpers in wgsl/shared/.

import {
  compose,
  type Constants,
  type Dispatch,
  type DType,
  foldGrid,
  forOperand,
  type Gpu,
  halfFloatSnippet,
  numel,
  type Operand,
  splitToFit,
  uniformWords,
  type Window,
  windowOnto,
} from "../runtime/mod.ts";
import { preprocess } from "../../wgsl/read/template/preprocess.ts";
import conversions from "./wgsl/shared/dtype.wgsl" with { type: "text" };
import octets from "./wgsl/shared/octets.wgsl" with { type: "text" };
import quads from "./wgsl/shared/quads.wgsl" with { type: "text" };

export type NamedOperands = Readonly<Record<string, Operand>>;

/** An operand with the binding that covers it. */
interface BoundOperand extends Operand {
  readonly window: Window;
  /** The position in the binding of the first element. */
  readonly start: number;
}

/** The tensors of as many tokens as fit one binding of each, by name. */
export type TokenPiece = Readonly<Record<string, BoundOperand>>;

/** One launch of a kernel's file. */
interface FileLaunch {
  readonly label: string;
  /** The kernel's file, and then its helpers. */
  readonly files: readonly string[];
  /** Those that are true or false also pick the files' `#if` branches. */
  readonly constants: Constants;
  readonly workgroups: number;
  /** The fields of `Params` before TENSOR_OFFSETS. */
  readonly params: Parameters<typeof uniformWords>;
  /** By variable name. One that is undefined still has its offset in `Params`. */
  readonly tensors: Readonly<Record<string, BoundOperand | undefined>>;
}

function bound(operand: Operand): BoundOperand {
  const { window, offset } = windowOnto(operand);
  return { ...operand, window, start: offset };
}

/** Cuts dense operands that each hold a row for every token. Each piece gets all of `shared`. */
export function tokenPieces(
  gpu: Gpu,
  tokens: number,
  operands: NamedOperands,
  shared: NamedOperands = {},
): TokenPiece[] {
  const whole = Object.entries(shared)
    .map(([name, operand]) => [name, bound(splitToFit(gpu, [operand], 0)[0][0])]);
  const names = Object.keys(operands);
  const rows = Object.values(operands).map((operand) => {
    const length = numel(operand.shape) / tokens;
    return { ...operand, shape: [tokens, length], strides: [length, 1] };
  });
  return splitToFit(gpu, rows, 1).map((piece) =>
    Object.fromEntries([...whole, ...names.map((name, index) => [name, bound(piece[index])])])
  );
}

/** Whether rows of `length` values are made of aligned vectors of `size` values. */
export function hasVectors({ offset, padded }: Operand, length: number, size = 4): boolean {
  return length % size === 0 && offset % size === 0 && padded;
}

/** WGSL for the type `Quad` of the streams' dtype, with `decode` and `encode`. */
export function dtypeHelpers(gpu: Gpu, dtype: DType): string {
  const HALF = dtype === "f16" || dtype === "bf16";
  const FLOAT_ROUNDING = dtype === "bf16" && gpu.features.has("f16-rounding");
  return (HALF ? halfFloatSnippet(gpu, dtype) : "") +
    preprocess(conversions, { HALF, FLOAT_ROUNDING });
}

function isWritten(name: string): boolean {
  return name === "y" || name === "streams";
}

/** WGSL for `<name>_load`, and for `<name>_store` too if the variable is written. */
export function quadHelpers(name: string, { dtype }: Operand, VECTORS: boolean): string {
  const WRITTEN = isWritten(name);
  return forOperand(name, preprocess(quads, { HALF: dtype !== "f32", VECTORS, WRITTEN }));
}

/** `quadHelpers` for each tensor that is given, which all have rows of `length` values. */
export function rowHelpers(length: number, tensors: FileLaunch["tensors"]): string[] {
  return Object.entries(tensors)
    .flatMap(([name, it]) => it ? quadHelpers(name, it, hasVectors(it, length)) : []);
}

/** Whether one access can move two quads of each of these tensors, whose rows have `length`. */
export function areWide(length: number, tensors: TokenPiece): boolean {
  return Object.values(tensors).every((it) => it.dtype !== "f32" && hasVectors(it, length, 8));
}

/** WGSL for `<name>_load_octet` and `<name>_store_octet`, as `rowHelpers` gives for quads. */
export function octetHelpers(length: number, tensors: TokenPiece): string[] {
  const WIDE = areWide(length, tensors);
  return [
    ...WIDE ? [] : rowHelpers(length, tensors),
    ...Object.keys(tensors)
      .map((name) => forOperand(name, preprocess(octets, { WIDE, WRITTEN: isWritten(name) }))),
  ];
}

/**
 * Composes a kernel's shader, and binds its tensors. TENSOR_OFFSETS in its `Params` becomes a field
 * `<name>_offset` for each tensor: the position of its first element in its binding.
 */
export function dispatchOf(gpu: Gpu, launch: FileLaunch): Dispatch {
  const { label, files, constants, workgroups, params } = launch;
  const tensors = Object.entries(launch.tensors);
  const switches = Object.entries(constants).filter(([, value]) => typeof value === "boolean");
  const fields = tensors.map(([name]) => `${name}_offset: u32,`).join("\n  ");
  const text = files.join("\n").replace("TENSOR_OFFSETS", fields);
  return {
    shader: { label, code: compose(constants, preprocess(text, Object.fromEntries(switches))) },
    grid: foldGrid(gpu, workgroups),
    bindings: {
      params: uniformWords(...params, ...tensors.map(([, it]) => it?.start ?? 0)),
      ...Object.fromEntries(tensors.flatMap(([name, it]) => it ? [[name, it.window]] : [])),
    },
  };
}
