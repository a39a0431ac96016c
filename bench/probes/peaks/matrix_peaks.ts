import { planMatrixProbe } from "../../../kernels/probes/mod.ts";
import { MATRIX_DEPTH, MATRIX_SIDE } from "../../../kernels/probes/peaks/matrix.ts";
import { MATRIX_TYPES } from "../../../kernels/probes/tiles.ts";
import type { DType, HostArray, MatrixTypes } from "../../../kernels/runtime/mod.ts";
import { repeated, repeatedProducts } from "../../../references/probes/peaks.ts";
import { type Peak, type Scale, scrambledWords, sizedFor } from "./peak.ts";

const SIZES = {
  gpu: { workgroups: 132 * 4, steps: 1024 },
  software: { workgroups: 16, steps: 4 },
} as const;

const TITLES: Readonly<Record<MatrixTypes, string>> = {
  "f16-f32": "f16 matrices, sums in f32",
  "f16-f16": "f16 matrices, sums in f16",
  "i8-i32": "int8 matrices",
};

/** Whole numbers whose sums are exact, so that the answer tells how many steps ran. */
function operands(types: MatrixTypes, seed: number): HostArray {
  const words = scrambledWords(2 * MATRIX_SIDE * MATRIX_DEPTH, seed);
  if (types === "i8-i32") return Int8Array.from(words, (word) => word >> 26);
  if (types === "f16-f32") return Float16Array.from(words, (word) => word >> 29);
  // f16 counts only to 2048, so a row of A has a single entry, and a step adds 1 or −1.
  return Float16Array.from(words, (word, index) => {
    const line = Math.floor(index / MATRIX_DEPTH);
    const isKept = line >= MATRIX_SIDE || (index - line) % MATRIX_DEPTH === 0;
    return isKept ? word >> 31 | 1 : 0;
  });
}

export function matrixPeak(types: MatrixTypes, scale: Scale, shrink = 1): Peak {
  const [workgroups, { steps }] = [Math.ceil(SIZES[scale].workgroups / shrink), SIZES[scale]];
  const [dtype, sums] = types.split("-") as DType[];
  const count = 2 * workgroups * steps * MATRIX_SIDE ** 2 * MATRIX_DEPTH;
  const shape = [2 * MATRIX_SIDE, MATRIX_DEPTH];
  return {
    ...sizedFor(scale),
    title: TITLES[types],
    operation: "subgroup-matrix",
    dtype,
    name: `${workgroups}x${MATRIX_SIDE}x${MATRIX_SIDE},steps=${steps},sums=${sums}`,
    inputs: { x: { dtype, shape, fill: (seed) => operands(types, seed) } },
    outputs: { y: { dtype: sums, shape: [workgroups, MATRIX_SIDE, MATRIX_SIDE] } },
    reference: ({ x }) => ({
      y: repeated(repeatedProducts(x.values, MATRIX_DEPTH, steps), workgroups),
    }),
    flops: count,
    work: { unit: dtype === "i8" ? "GOP/s" : "GFLOP/s", count },
    variants: { "largest-tile": (gpu) => planMatrixProbe(gpu, { types, workgroups, steps }) },
  };
}

/** Each is bypassed on a device that lists no tile of its types. */
export function matrixPeaks(scale: Scale, shrink: number): Peak[] {
  return MATRIX_TYPES.map((types) => matrixPeak(types, scale, shrink));
}
