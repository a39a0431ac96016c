/**
 * Reads a launch's outputs, and says in words what is wrong with them.
 *
 * @module
 */

import {
  bytesOf,
  type DType,
  formatList,
  type HostArray,
  hostArray,
  isFloat,
  numel,
  rowMajorStrides,
  sameList,
  type Tensor,
} from "../../../kernels/runtime/mod.ts";
import type { AnyCase, HostTensors } from "../../cases/case.ts";
import type { HostBuffers } from "../../cases/host_inputs.ts";
import type { Expectation } from "./expectation.ts";
import { partsOf, withoutPadding } from "./fields.ts";
import { differences, judge, type Mismatches, type OutputVerdict, POISON } from "./judge.ts";
import type { TensorSet } from "./tensor_set.ts";

/** How a launch's outputs compare with the answers. */
export interface Assessment {
  /** A line for each output that is wrong. */
  faults: string[];
  /** A line for each kind of miss that the case excused. */
  excused: string[];
  error: { maxAbs: number; maxUlp: number };
  /** The outputs themselves. A fixture keeps them only if further runs are compared with them. */
  results: HostArray[];
}

async function readRows(tensor: Tensor, rows?: readonly number[]): Promise<HostArray> {
  if (!rows) return await tensor.read();
  const parts = await Promise.all(rows.map((row) => tensor.slice(0, row, row + 1).read()));
  const joined = hostArray(tensor.dtype, rows.length * parts[0].length);
  parts.forEach((part, index) => joined.set(part as never, index * part.length));
  return joined;
}

/** Downloads each output, or its sampled rows. */
export function readOutputs(
  { outputs }: AnyCase,
  set: TensorSet,
  rows?: readonly number[],
): Promise<HostArray[]> {
  return Promise.all(
    Object.entries(outputs).map(async ([name, output]) =>
      withoutPadding(output, await readRows(set.tensors[name], rows))
    ),
  );
}

/** The index in the whole output of an element of its sampled rows. */
export function wholeIndex(
  index: number,
  shape: readonly number[],
  rows?: readonly number[],
): number {
  const rowSize = numel(shape.slice(1));
  return rows ? rows[Math.floor(index / rowSize)] * rowSize + index % rowSize : index;
}

function placeOf(flat: number, shape: readonly number[]): string {
  const place = rowMajorStrides(shape).map((step, axis) => Math.floor(flat / step) % shape[axis]);
  return `index ${flat} ${formatList(place)}`;
}

/** The inputs of an elementwise operation at an index. */
function operandsAt(inputs: HostTensors, shape: readonly number[], index: number): string {
  const operands = Object.entries(inputs).filter(([, input]) => sameList(input.shape, shape))
    .map(([name, { values }]) => `${name} = ${values[index]}, `);
  return operands.length > 0 ? `input ${operands.join("")}` : "";
}

/** Rounds up to two digits, so that the figure shown does pass. */
function roundedUp(value: number): number {
  const unit = 10 ** (Math.floor(Math.log10(value)) - 1);
  return Number((Math.floor(value / unit + 1.01) * unit).toPrecision(2));
}

function describeWorst(
  { maxAbs, passesAt, first, unwritten }: OutputVerdict,
  dtype: DType,
): string {
  if (unwritten > 0) return first!.unwritten ? "" : `; ${unwritten} were never written`;
  if (!isFloat(dtype) || passesAt.atol === Infinity) return "";
  const passing = Object.entries(passesAt)
    .filter(([, value]) => value < Infinity)
    .map(([part, value]) => `${part} ${roundedUp(value)}`)
    .join(" or ");
  return `; the worst error is ${Number(maxAbs.toPrecision(3))}, and ${passing} would pass`;
}

/** A fault without the tolerance that would pass. */
export function withoutAdvice(fault: string): string {
  return fault.replace(/; the worst error is .* would pass$/, "");
}

/** Compares outputs, or their sampled rows, with the answers. */
export function judgeOutputs(
  declared: AnyCase,
  results: HostArray[],
  { inputs, answers, rows, sampled }: Expectation,
): Assessment {
  const error = { maxAbs: 0, maxUlp: 0 };
  const found: Assessment = { faults: [], excused: [], error, results };
  if (!answers) return found;
  const repeats = rows !== sampled;
  const quoted = declared.elementwise === false ? {} : inputs;
  for (const [position, [name, output]] of Object.entries(declared.outputs).entries()) {
    if (!answers[name]) throw new TypeError(`the reference gave no answer for ${name}`);
    for (const part of partsOf(output, results[position], answers[name])) {
      const indexOf = (at: number): number => wholeIndex(part.indexOf(at), output.shape, sampled);
      const excuse = declared.excuse &&
        ((at: number, got: number, want: number) =>
          declared.excuse!({ output: name, index: indexOf(at), got, want }, inputs));
      const describe = ({ mismatches, first }: Mismatches): string => {
        const [{ got, want, unwritten }, index] = [first!, indexOf(first!.index)];
        const operands = operandsAt(quoted, output.shape, index);
        return `${name}${part.suffix}: ${mismatches} of ${part.got.length} elements are wrong; ` +
          `the first is at ${placeOf(index, output.shape)}: ${operands}` +
          `got ${got}${unwritten ? " (never written)" : ""}, wanted ${want}`;
      };
      const verdict = judge(part.got, part.dtype, part.want, part.tolerance, excuse, repeats);
      error.maxAbs = Math.max(error.maxAbs, verdict.maxAbs);
      error.maxUlp = Math.max(error.maxUlp, verdict.maxUlp);
      if (verdict.first) found.faults.push(describe(verdict) + describeWorst(verdict, part.dtype));
      for (const [kind, misses] of Object.entries(verdict.excused ?? {})) {
        found.excused.push(`${kind}: ${describe(misses)}`);
      }
    }
  }
  return found;
}

/** A line for each input that no longer holds what was uploaded. */
export async function changedInputs(
  { inputs, overwrites = {} }: AnyCase,
  set: TensorSet,
  host: HostBuffers,
): Promise<string[]> {
  const kept = Object.keys(inputs).filter((name) => !Object.values(overwrites).includes(name));
  const contents = await Promise.all(kept.map((name) => set.buffers[name].read()));
  return kept.flatMap((name, position) => {
    const { dtype, offset = 0 } = inputs[name];
    const { mismatches, first } = differences(contents[position], host[name], dtype);
    if (!first) return [];
    return `the input ${name} was changed in ${mismatches} elements; the first is at ` +
      `index ${first.index - offset}: ${first.want} became ${first.got}`;
  });
}

/** A line for each output whose bits differ between two runs, the later one over `fill`. */
export function variation(
  { outputs }: AnyCase,
  [earlier, later]: HostArray[][],
  fill: number,
  rows?: readonly number[],
): string[] {
  return Object.entries(outputs).flatMap(([name, { dtype, shape }], position) => {
    const { mismatches, first } = differences(later[position], earlier[position], dtype);
    if (!first) return [];
    const place = placeOf(wholeIndex(first.index, shape, rows), shape);
    const [before, after] = [bytesOf(earlier[position]), bytesOf(later[position])];
    const isFill = (byte: number, at: number): boolean => byte === fill && before[at] === POISON;
    if (after.every((byte, at) => byte === before[at] || isFill(byte, at))) {
      return `${name}: ${mismatches} elements were never written; the first is at ${place}`;
    }
    return `${name} varies between runs in ${mismatches} elements; the first is at ` +
      `${place}: ${first.want}, then ${first.got}` +
      (fill === POISON ? "" : ` (a race, or it depends on what ${name} held before)`);
  });
}
