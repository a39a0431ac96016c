import { fail } from "../syntax/error.ts";
import type { Calculator, Scalar, ScalarOperation } from "./operation.ts";
import { isComparison, operationOn } from "./scalars.ts";
import { isMatrix, type Leaf, leafOf, matrixType, type Type, vectorType } from "./types.ts";
import { coerceLeaves, commonLeaf, concretize, isConstant, type Value } from "./value.ts";

/** One scalar of each value. A value that is a scalar serves every index. */
export function componentsAt(values: readonly Value[], index: number): Scalar[] {
  return values.map(({ scalars }) => scalars[index % scalars.length]);
}

/** Applies `compute` to each component of scalars and vectors. */
export function zip(
  leaf: Leaf,
  values: readonly Value[],
  compute: (...operands: Scalar[]) => Scalar,
): Value {
  const width = Math.max(...values.map(({ type }) => type.width));
  for (const { type } of values) {
    const fits = type.kind === "scalar" || type.kind === "vector" && type.width === width;
    if (!fits) fail(`${values.map((it) => it.type.name).join(" with ")} cannot be used here`);
  }
  const scalars = Array.from({ length: width }, (_, i) => compute(...componentsAt(values, i)));
  return { type: vectorType(leaf, width), scalars };
}

/** `zip` for one operation, whose result is of type `leaf`. */
export function each(
  calculator: Calculator,
  operation: ScalarOperation,
  leaf: Leaf,
  ...values: Value[]
): Value {
  return zip(leaf, values, (...operands) => calculator.apply(operation, ...operands));
}

export function unary(calculator: Calculator, operator: string, { type, scalars }: Value): Value {
  const operation = operationOn(leafOf(type), operator === "-" ? "negate" : operator);
  return { type, scalars: scalars.map((it) => calculator.apply(operation, it)) };
}

/** Any binary operator but `&&` and `||`. */
export function binary(calculator: Calculator, operator: string, left: Value, right: Value): Value {
  if (operator === "<<" || operator === ">>") {
    const shifted = isConstant(right) ? left : concretize(left);
    const leaf = leafOf(shifted.type);
    return each(calculator, operationOn(leaf, operator), leaf, shifted, coerceLeaves(right, "u32"));
  }
  const leaf = commonLeaf([left, right]);
  const [a, b] = [coerceLeaves(left, leaf), coerceLeaves(right, leaf)];
  const operation = operationOn(leaf, operator);
  if (!isMatrix(a.type) && !isMatrix(b.type)) {
    return each(calculator, operation, isComparison(operator) ? "bool" : leaf, a, b);
  }
  const isScaling = a.type.kind === "scalar" || b.type.kind === "scalar";
  if (operator === "*" && !isScaling) return product(calculator, leaf, a, b);
  if (!isScaling && a.type.name !== b.type.name) {
    fail(`${a.type.name} and ${b.type.name} do not mix`);
  }
  const { type, scalars } = isMatrix(a.type) ? a : b;
  const combine = (i: number): Scalar => calculator.apply(operation, ...componentsAt([a, b], i));
  return { type, scalars: scalars.map((_, i) => combine(i)) };
}

/** The sum of the products, taken in order. */
export function dot(
  calculator: Calculator,
  leaf: Leaf,
  left: readonly Scalar[],
  right: readonly Scalar[],
): Scalar {
  if (left.length !== right.length) fail("the sizes of the operands do not match");
  return left.map((it, i) => calculator.apply(operationOn(leaf, "*"), it, right[i]))
    .reduce((sum, term) => calculator.apply(operationOn(leaf, "+"), sum, term));
}

export function chunks(scalars: readonly Scalar[], size: number): Scalar[][] {
  const length = scalars.length / size;
  return Array.from({ length }, (_, i) => scalars.slice(i * size, (i + 1) * size));
}

/** A matrix's columns. A vector is one column. */
export function columnsOf({ type, scalars }: Value): Scalar[][] {
  return chunks(scalars, isMatrix(type) ? type.element.width : type.width);
}

export function rowsOf(value: Value): Scalar[][] {
  const columns = columnsOf(value);
  return columns[0].map((_, row) => columns.map((column) => column[row]));
}

function product(calculator: Calculator, leaf: Leaf, left: Value, right: Value): Value {
  const rows = isMatrix(left.type) ? rowsOf(left) : [left.scalars];
  const columns = columnsOf(right);
  const scalars = columns.flatMap((column) =>
    rows.map((row) => dot(calculator, leaf, row, column))
  );
  const type: Type = isMatrix(left.type) && isMatrix(right.type)
    ? matrixType(leaf, columns.length, rows.length)
    : vectorType(leaf, scalars.length);
  return { type, scalars };
}
