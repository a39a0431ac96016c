// Tensors that share a buffer: with themselves, in place, or in some other way.

import { InputError } from "../device/errors.ts";
import { PADDING } from "../device/storage.ts";
import type { Operand } from "../program/program.ts";
import { sizeOf } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/gpu.ts";
import {
  byteSpan,
  forEachPosition,
  formatLayout,
  type Layout,
  numel,
  roundUp,
  sameSteps,
} from "../tensor/layout.ts";

/** Where one set of tensors lies, and how they share buffers. */
export interface Placement {
  readonly operands: Readonly<Record<string, Operand>>;
  /** The inputs that share a buffer with an output, other than in place. */
  readonly aliased: readonly string[];
}

const MOST_ELEMENTS_ENUMERATED = 1 << 20;

/** Whether each dimension steps over all the finer ones, as in any slice or permutation. */
function nests({ shape, strides }: Layout): boolean {
  const dimensions = shape
    .map((size, axis) => ({ size, step: Math.abs(strides[axis]) }))
    .filter(({ size }) => size > 1)
    .sort((left, right) => left.step - right.step);
  let reach = 0;
  for (const { size, step } of dimensions) {
    if (step <= reach) return false;
    reach += (size - 1) * step;
  }
  return true;
}

/** Throws if two elements of an output share a position, since their writes would race. */
export function assertNoSelfOverlap(name: string, layout: Layout): void {
  const count = numel(layout.shape);
  if (count === 0 || nests(layout)) return;
  const subject = `output ${name} (${formatLayout(layout)})`;
  if (count > MOST_ELEMENTS_ENUMERATED) {
    throw new InputError(
      `${subject} overlaps itself or interleaves its dimensions; write to a dense tensor instead`,
    );
  }
  const positions = new Set<number>();
  forEachPosition(layout, (position) => positions.add(position));
  if (positions.size < count) {
    throw new InputError(`${subject} overlaps itself; give each element a place of its own`);
  }
}

/**
 * Works out the placement of tensors that match a plan's layouts. `replaced` names the outputs that
 * overwrite their whole buffer without reading it.
 */
export function placementOf(
  { inputs, outputs }: Record<"inputs" | "outputs", Readonly<Record<string, Layout>>>,
  mayOverwrite: Readonly<Record<string, string>>,
  tensors: Readonly<Record<string, Tensor>>,
): Placement & { replaced: string[] } {
  const writers = new Map<GPUBuffer, string>();
  const replaced = new Set<string>();
  for (const name in outputs) {
    const { storage: { buffer, usedBytes }, numel, dtype } = tensors[name];
    const other = writers.get(buffer);
    if (other) throw new InputError(`outputs ${other} and ${name} need a buffer each`);
    writers.set(buffer, name);
    if (numel * sizeOf(dtype) === usedBytes) replaced.add(name);
  }
  const aliased: string[] = [];
  const operands: Record<string, Operand> = {};
  for (const [name, layout] of Object.entries({ ...inputs, ...outputs })) {
    const tensor = tensors[name];
    const writer = name in inputs ? writers.get(tensor.storage.buffer) : undefined;
    const inPlace = writer !== undefined && mayOverwrite[name] === writer &&
      tensor.offset === tensors[writer].offset && sameSteps(tensor, tensors[writer]);
    if (writer) replaced.delete(writer);
    if (writer && !inPlace) aliased.push(name);
    const padded = roundUp(byteSpan(tensor).end, PADDING) <= tensor.storage.size;
    operands[name] = { ...layout, name, offset: tensor.offset, padded, inPlace };
  }
  return { operands, aliased, replaced: [...replaced] };
}
