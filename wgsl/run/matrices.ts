// Subgroup matrices. Which lane holds which component is left open, so all lanes share one object,
// and the accesses count as those of the subgroup's last lane. The first would hide the races of
// code that leaves the rest of the work to lane 0.

import { type FieldFormat, fieldFormat } from "../read/values/packing.ts";
import { componentSize, type MatrixShape } from "../read/values/types.ts";
import { type Site, widened } from "./compile/program.ts";
import type { DispatchRun } from "./dispatch_run.ts";
import type { Invocation } from "./invocation.ts";

/** Row by row. Each component has a taint, so that rows which are thrown away harm no other. */
interface Components {
  values: Float64Array;
  taints: Int32Array;
}

function formatOf(shape: MatrixShape): FieldFormat {
  const encoding = ({ f: "float", i: "sint", u: "uint" } as const)[shape.component[0]]!;
  return fieldFormat(encoding, 8 * componentSize(shape));
}

/** An integer wraps round. */
function roundingOf(shape: MatrixShape): (value: number) => number {
  return { f16: Math.f16round, f32: Math.fround }[shape.component] ?? formatOf(shape).decode;
}

/** A number stands for the matrix that is filled with it. */
function componentsOf(operand: unknown, { rows, columns }: MatrixShape): Components {
  if (typeof operand === "object") return operand as Components;
  const values = new Float64Array(rows * columns).fill(operand as number);
  return { values, taints: new Int32Array(rows * columns) };
}

function transfer(dispatch: DispatchRun, site: Site, caller: Invocation): Components | undefined {
  const { shapes: [shape], isColumnMajor, stride: elementSize = 0 } = site.matrices!;
  const [indexSite, start, length, offset, stride] = caller.operands as number[];
  const isStore = site.access === "write";
  const matrix = componentsOf(isStore ? caller.operands[5] : 0, shape);
  const { values, taints } = matrix;
  const [lines, along] = isColumnMajor ? [shape.columns, shape.rows] : [shape.rows, shape.columns];
  const [size, { decode, encode }] = [componentSize(shape), formatOf(shape)];
  const last = offset + (lines - 1) * stride + Math.ceil(along * size / elementSize) - 1;
  const isInside = offset >= 0 && stride >= 0 && last < length;
  if (start < 0 || !isInside) {
    // Implementations move or drop the whole access, so no component is sound.
    const culprit = -dispatch.outside(indexSite, offset < 0 ? offset : last, length, start);
    if (isStore) dispatch.writeOutside(culprit);
    else taints.fill(dispatch.readOutside(culprit));
    return matrix;
  }
  const [view, listener] = [dispatch.views[site.variable!], dispatch.listeners[site.id]];
  const [lineStep, step] = isColumnMajor ? [1, shape.columns] : [shape.columns, 1];
  for (let line = 0; line < lines; line++) {
    const from = start + (offset + line * stride) * elementSize;
    if (!isStore) listener?.(from, along * size, 0, 0);
    for (let i = 0, index = line * lineStep; i < along; i++, index += step) {
      if (isStore) {
        const taint = widened(taints[index] | caller.operandTaint);
        view.store(from + i * size, size, encode(values[index]), taint);
      } else {
        values[index] = decode(view.load(from + i * size, size));
        taints[index] = view.takeTaint();
      }
    }
    if (isStore) listener?.(from, along * size, 0, 0);
  }
  dispatch.steps += 24 * values.length;
  return matrix;
}

function multiply(
  [shape, ...sides]: readonly MatrixShape[],
  operands: readonly unknown[],
): Components {
  const [left, right] = sides.map((side, i) => componentsOf(operands[i], side));
  const [added, result] = [componentsOf(operands[2] ?? 0, shape), componentsOf(0, shape)];
  const [{ rows, columns }, inner, round] = [shape, sides[0].columns, roundingOf(shape)];
  for (let row = 0, index = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, index++) {
      let sum = added.values[index];
      let taint = added.taints[index];
      for (let k = 0; k < inner; k++) {
        sum += left.values[row * inner + k] * right.values[k * columns + column];
        taint |= left.taints[row * inner + k] | right.taints[k * columns + column];
      }
      result.values[index] = round(sum);
      result.taints[index] = taint;
    }
  }
  return result;
}

function withScalar(
  name: string,
  shape: MatrixShape,
  [matrix, given]: readonly unknown[],
): Components {
  const [{ values, taints }, round] = [componentsOf(matrix, shape), roundingOf(shape)];
  const scalar = name.endsWith("Subtract") ? -(given as number) : given as number;
  const isProduct = name.endsWith("Multiply");
  return { values: values.map((it) => round(isProduct ? it * scalar : it + scalar)), taints };
}

/** Carries out a function of subgroup matrices, with the operands of the first active lane. */
export function applyToMatrices(
  dispatch: DispatchRun,
  site: Site,
  active: readonly Invocation[],
): void {
  const [caller] = active;
  dispatch.current = active.at(-1)!;
  const { shapes } = site.matrices!;
  const result = site.access
    ? transfer(dispatch, site, caller)
    : shapes.length === 3
    ? multiply(shapes, caller.operands)
    : withScalar(site.text, shapes[0], caller.operands);
  dispatch.steps += 2 * shapes[0].rows * shapes[0].columns * (shapes[1]?.columns ?? 1);
  for (const lane of active) lane.result = result;
}
