import { ACTIVATION_DTYPES } from "../../kernels/activations/plan_activation.ts";
import { type DType, fromNumbers, type HostArray, sizeOf } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";
import { everyHalf } from "../cases/host_inputs.ts";
import { caseOf, type Family, type Operation } from "../cases/operation.ts";
import { randomSource } from "../cases/random.ts";
import { ACTIVATION_INPUTS, ACTIVATION_OPERATIONS } from "./operations.ts";

const OPERATIONS = Object.values(ACTIVATION_OPERATIONS);
const LEAKY_RELU = ACTIVATION_OPERATIONS["leaky-relu"];
const SLOPES = [0.01, 0.05, 0.1, 0.2];
const TIMED_DTYPES: readonly DType[] = ["f32", "f16", "bf16"];

const MEDIUM = [[64, 64], [255, 257], [513, 1025], [1024, 1024], [257, 258]];
const LARGE = [[1023, 2049], [1537, 2049]];
const TENSARA = [[4096, 4096], [6144, 4096]];
const SHAPE = [[2049, 4097], [1024, 8192], [8192, 1024], [4097, 8193]];
const TAIL = [[2049, 2049], [3073, 4097], [4097, 8193]];

/** Inputs with answers that were worked out without the reference. */
const LITERALS: readonly { shape: number[]; slope: number; x: number[]; y: number[] }[] = [
  {
    shape: [4, 4],
    slope: 0.01,
    x: [-8, 7, 0, -0.5, 1.25, -100, 3, -2, 0, 0.75, -6, 12, -1, 40, -0.25, 5],
    y: [-0.08, 7, 0, -0.005, 1.25, -1, 3, -0.02, 0, 0.75, -0.06, 12, -0.01, 40, -0.0025, 5],
  },
  { shape: [2, 3], slope: 0.2, x: [-5, 0, 2.5, 9, -1.5, -30], y: [-1, 0, 2.5, 9, -0.3, -6] },
  { shape: [3, 1], slope: 0.05, x: [6, -4, 0], y: [6, -0.2, 0] },
];

const EDGE_COUNT = 1 << 16;
const EDGE_MAGNITUDES = [0, 5e-324, 1e-40, 2e-8, 5.5, 15, 88, 95, 200, 745, 3e38, 1e308, Infinity];

function literalCase({ shape, slope, x, y }: typeof LITERALS[number]): Case {
  return caseOf(LEAKY_RELU, shape, "f32", {
    group: "small",
    options: { slope },
    inputs: { x: { dtype: "f32", shape, fill: () => Float32Array.from(x) } },
    outputs: { y: { dtype: "f32", shape, tolerance: { rtol: 1e-5 } } },
    reference: () => ({ y }),
  });
}

/** All values of a 16-bit dtype. Otherwise the special ones, then every scale, then the tails. */
function edgeValues(dtype: DType, seed: number): HostArray {
  if (sizeOf(dtype) === 2) return everyHalf(dtype);
  const next = randomSource(seed, "edges");
  const special = [NaN, ...EDGE_MAGNITUDES.flatMap((magnitude) => [magnitude, -magnitude])];
  const values = Array.from({ length: EDGE_COUNT }, (_, index) => {
    const magnitude = index % 2 === 0 ? 2 ** (110 * next() - 100) : 16 * next();
    return special[index] ?? (next() < 0.5 ? -magnitude : magnitude);
  });
  return fromNumbers(values, dtype);
}

function edgeCase(operation: Operation, dtype: DType): Case {
  return caseOf(operation, [EDGE_COUNT], dtype, {
    name: "edges",
    group: "edges",
    inputs: { x: { dtype, shape: [EDGE_COUNT], fill: (seed) => edgeValues(dtype, seed) } },
  });
}

function transposedCase(shape: number[], dtype: DType): Case {
  const [rows, columns] = shape;
  return caseOf(ACTIVATION_OPERATIONS.gelu, shape, dtype, {
    name: `${rows}x${columns},transposed`,
    group: "strided",
    inputs: { x: { dtype, shape, strides: [1, rows], fill: ACTIVATION_INPUTS } },
  });
}

function leakyCases(group: string, shapes: number[][]): Case[] {
  return shapes.map((shape, index) =>
    caseOf(LEAKY_RELU, shape, "f32", { group, options: { slope: SLOPES[index % SLOPES.length] } })
  );
}

/** Every activation at each shape. Cases with the same inputs are adjacent, and share them. */
function everyActivation(group: string, shapes: number[][], dtypes = TIMED_DTYPES): Case[] {
  return shapes.flatMap((shape) =>
    dtypes.flatMap((dtype) =>
      OPERATIONS.flatMap((operation) => {
        if (operation !== LEAKY_RELU) return caseOf(operation, shape, dtype, { group });
        const slopes = group === "tensara" && dtype === "f32" ? SLOPES : [0.1];
        return slopes.map((slope) =>
          caseOf(operation, shape, dtype, { group, options: { slope } })
        );
      })
    )
  );
}

/** Features every activation at one shape, and leaky ReLU with its simpler kernels too. */
function withFeatured(declared: Case): Case {
  const { operation, dtype, name } = declared;
  if (name === "6144x4096,slope=0.1") return { ...declared, showcase: true };
  const device = { "4096x4096": "gpu", "1024x1024": "software" }[name.replace(/,slope=0.1$/, "")];
  if (!device || dtype !== "f32" && operation !== "gelu") return declared;
  const variants = operation === "leaky-relu" ? LEAKY_RELU.variants : ["tuned"];
  return { ...declared, featured: { [device]: variants } };
}

export const activations: Family = {
  name: "activations",
  operations: OPERATIONS,
  cases: [
    ...LITERALS.map(literalCase),
    ...ACTIVATION_DTYPES.flatMap((dtype) => OPERATIONS.map((it) => edgeCase(it, dtype))),
    ...leakyCases("medium", MEDIUM),
    ...everyActivation("medium", [[255, 257]], ACTIVATION_DTYPES),
    ...everyActivation("medium", [[1024, 1024]]),
    ...leakyCases("large", LARGE),
    ...everyActivation("tensara", TENSARA),
    ...leakyCases("shape", SHAPE),
    ...everyActivation("tail", TAIL),
    ...TIMED_DTYPES.flatMap((dtype) =>
      [[257, 130], [6144, 4096]].map((shape) => transposedCase(shape, dtype))
    ),
  ].map(withFeatured),
};
