// Sets a run on the CPU against the answers, and against the GPU's outputs.

import { type HostArray, numel, sizeOf, toNumbers } from "../../../../kernels/runtime/mod.ts";
import { hostArray } from "../../../../kernels/runtime/tensor/dtype.ts";
import { isContiguous, toLayout } from "../../../../kernels/runtime/tensor/layout.ts";
import type { GpuContents } from "../../../../wgsl/compare.ts";
import type { SanitizerResult } from "../../../../wgsl/mod.ts";
import type { Answers, AnyCase, Output } from "../../../cases/case.ts";
import { atolByIndex, resolveTolerance } from "../../../cases/tolerance.ts";
import type { Expectation } from "../expectation.ts";
import { judge } from "../judge.ts";
import { outputsOf } from "./cpu_run.ts";

/** The row-major indices of an output that a run's values say something about. */
function* judgeable(name: string, output: Output, run: SanitizerResult): Generator<number> {
  const layout = toLayout(output);
  const [count, width] = [numel(layout.shape), sizeOf(layout.dtype)];
  if (!run.coverage.whole && !isContiguous(layout)) return;
  const ranges = run.coverage.whole ? [[0, count]] : run.buffers[name].trusted()
    .map(([start, end]) => [Math.ceil(start / width), Math.floor(end / width)])
    .map((range) => range.map((index) => Math.min(Math.max(index - layout.offset, 0), count)));
  for (const [start, end] of ranges) for (let index = start; index < end; index++) yield index;
}

/** The first element that a run on the CPU got wrong, in words; nothing if none is known to be. */
export function firstMiss(
  declared: AnyCase,
  run: SanitizerResult,
  { answers, rows }: Pick<Expectation, "answers" | "rows">,
): string | undefined {
  if (!answers) return undefined;
  const positions = rows && new Map(rows.map((row, position) => [row, position]));
  const results = outputsOf(declared, run);
  for (const [place, [name, output]] of Object.entries(declared.outputs).entries()) {
    const rowSize = numel(output.shape.slice(1));
    const answerAt = (index: number): number =>
      positions ? positions.get(Math.floor(index / rowSize))! * rowSize + index % rowSize : index;
    const indices = judgeable(name, output, run).filter((it) => !Number.isNaN(answerAt(it)))
      .toArray();
    const got = hostArray(output.dtype, indices.length);
    indices.forEach((index, position) => got[position] = results[place][index]);
    const want = Float64Array.from(indices, (index) => answers[name][answerAt(index)]);
    const tolerance = resolveTolerance(output.tolerance, answers[name]);
    const atolAt = atolByIndex(output.tolerance, answers[name]);
    const isWithinRow = (at: number, got: number, want: number): boolean =>
      Math.abs(got - want) <= atolAt(answerAt(indices[at])) + tolerance.rtol * Math.abs(want);
    const { first } = judge(got, output.dtype, want, tolerance, isWithinRow);
    if (!first) continue;
    const value = first.unwritten ? "never written" : `${first.got}, not ${first.want}`;
    return `${name} at index ${indices[first.index]} is ${value}`;
  }
}

/** A whole run's outputs as answers, for a case that has none. */
export function answersOf(declared: AnyCase, run: SanitizerResult): Answers | undefined {
  if (!run.coverage.whole) return undefined;
  const results = outputsOf(declared, run);
  const answers = Object.entries(declared.outputs)
    .map(([name, { dtype }], place) => [name, toNumbers(results[place], dtype)]);
  return Object.fromEntries(answers);
}

/** The GPU's contiguous outputs, to compare with the CPU's. Two right ones may be two tolerances apart. */
export function gpuContents(
  { outputs }: AnyCase,
  results: readonly HostArray[],
  answers?: Answers,
): Record<string, GpuContents> {
  const contents: Record<string, GpuContents> = {};
  for (const [position, [name, output]] of Object.entries(outputs).entries()) {
    const layout = toLayout(output);
    if (!isContiguous(layout)) continue;
    const { atol, rtol } = resolveTolerance(output.tolerance, answers?.[name] ?? []);
    const offset = layout.offset * sizeOf(layout.dtype);
    const packed = output.struct ? undefined : output.dtype;
    contents[name] = { bytes: results[position], offset, packed, atol: 2 * atol, rtol: 2 * rtol };
  }
  return contents;
}
