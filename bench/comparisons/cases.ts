import {
  type DType,
  DTYPES,
  fromNumbers,
  type HostArray,
  isFloat,
  type LayoutInit,
} from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";
import { caseOf, type Family, type Operation } from "../cases/operation.ts";
import { COMPARISON_OPERATIONS, comparisonInputs } from "./operations.ts";

type OperandLayout = Omit<LayoutInit, "dtype">;

interface Arrangement {
  shape: readonly number[];
  a?: OperandLayout;
  b?: OperandLayout;
}

const OPERATIONS = Object.values(COMPARISON_OPERATIONS);
const { eq, lt } = COMPARISON_OPERATIONS;

/** How two operands of rows × columns may lie. */
const LAYOUTS = {
  "contiguous": (rows, columns) => ({ shape: [rows, columns] }),
  "row": (rows, columns) => ({ shape: [rows, columns], a: { shape: [1, columns] } }),
  "column": (rows, columns) => ({ shape: [rows, columns], b: { shape: [rows, 1] } }),
  "scalar": (rows, columns) => ({ shape: [rows, columns], b: { shape: [] } }),
  "transposed": (rows, columns) => ({
    shape: [rows, columns],
    b: { shape: [rows, columns], strides: [1, rows] },
  }),
  // Channels-last against channels-first.
  "permuted": (rows, columns) => {
    const shape = [rows / 128, 128, columns / 64, 64];
    return { shape, b: { shape, strides: [128 * columns, 1, 128 * 64, 128] } };
  },
  // Attention's swap of sequence and heads, which keeps the last dimension.
  "heads": (rows, columns) => {
    const shape = [rows / 128, columns / 64, 128, 64];
    return { shape, b: { shape, strides: [128 * columns, 64, columns, 1] } };
  },
} satisfies Record<string, (rows: number, columns: number) => Arrangement>;

const FLOAT_EDGES = [0, 5e-324, 1e-40, 6e-8, 1, 1 + 2 ** -52, 1 + 2 ** -23, 65504, 3e38, Infinity];
const INTEGER_EDGES = [0n, 1n, 7n, 127n, 128n, 255n, 2n ** 31n];
const WIDE_EDGES = [2n ** 32n + 7n, 2n ** 53n + 1n, 2n ** 53n, 2n ** 63n - 1n];

/** The values on which a careless comparison goes wrong. */
function edgeValues(dtype: DType): HostArray {
  if (dtype === "bool") return Uint8Array.of(0, 1);
  if (isFloat(dtype)) {
    return fromNumbers([NaN, ...FLOAT_EDGES.flatMap((value) => [value, -value])], dtype);
  }
  const values = [...INTEGER_EDGES, ...WIDE_EDGES].flatMap((value) => [value, -value - 1n]);
  if (dtype === "i64") return BigInt64Array.from(values);
  return fromNumbers(values.map((value) => Number(BigInt.asIntN(32, value))), dtype);
}

/** Every edge value against every other. */
function edgeCase(operation: Operation, dtype: DType): Case {
  const { length } = edgeValues(dtype);
  const fill = (): HostArray => edgeValues(dtype);
  return caseOf(operation, [length, length], dtype, {
    name: "edges",
    group: "edges",
    inputs: { a: { dtype, shape: [length, 1], fill }, b: { dtype, shape: [length], fill } },
  });
}

function arrangedCase(
  operation: Operation,
  dtype: DType,
  { shape, a = { shape }, b = { shape } }: Arrangement,
  changes: Pick<Case, "name" | "group" | "featured">,
): Case {
  // A lone value in the middle of the range keeps both answers common.
  const fill = (placement: OperandLayout): Case["inputs"][string]["fill"] =>
    placement.shape.length === 0 ? () => fromNumbers([0], dtype) : comparisonInputs(dtype);
  const inputs = { a: { ...a, dtype, fill: fill(a) }, b: { ...b, dtype, fill: fill(b) } };
  return caseOf(operation, shape, dtype, { ...changes, inputs });
}

function layoutCase(
  operation: Operation,
  dtype: DType,
  [rows, columns]: readonly [number, number],
  layout: keyof typeof LAYOUTS,
  group: string,
): Case {
  const device = { 6144: "gpu", 1024: "software" }[rows];
  const isFeatured = device && operation === eq && dtype === "f32" &&
    ["contiguous", "row", "transposed"].includes(layout);
  return arrangedCase(operation, dtype, LAYOUTS[layout](rows, columns), {
    name: `${rows}x${columns}${layout === "contiguous" ? "" : `,${layout}`}`,
    group,
    featured: isFeatured ? { [device]: ["tuned"] } : undefined,
  });
}

const EVERY_LAYOUT = Object.keys(LAYOUTS) as (keyof typeof LAYOUTS)[];

export const comparisons: Family = {
  name: "comparisons",
  operations: OPERATIONS,
  cases: [
    ...DTYPES.flatMap((dtype) => OPERATIONS.map((operation) => edgeCase(operation, dtype))),
    ...OPERATIONS.flatMap((operation) => [
      ...[[2048], [64, 64], [8, 128, 128]]
        .map((shape) => caseOf(operation, shape, "f32", { group: "small" })),
      arrangedCase(operation, "f32", { shape: [32, 64], a: { shape: [32, 64], strides: [0, 1] } }, {
        name: "32x64,row",
        group: "small",
      }),
      layoutCase(operation, "f32", [48, 100], "transposed", "small"),
    ]),
    ...EVERY_LAYOUT.map((layout) => layoutCase(eq, "f32", [1024, 1024], layout, "medium")),
    ...EVERY_LAYOUT.map((layout) => layoutCase(eq, "f32", [6144, 4096], layout, "layouts")),
    layoutCase(lt, "f32", [6144, 4096], "contiguous", "layouts"),
    ...[eq, lt].map((it) => layoutCase(it, "f16", [6144, 4096], "contiguous", "layouts")),
    layoutCase(eq, "f16", [6144, 4096], "transposed", "layouts"),
    ...(["i8", "i64"] as const).map((it) =>
      layoutCase(lt, it, [6144, 4096], "contiguous", "layouts")
    ),
    ...(["contiguous", "row", "transposed"] as const)
      .map((layout) => layoutCase(eq, "f32", [3073, 4097], layout, "layouts")),
  ],
};
