import type { Case } from "@kgauge/kgauge/harness";
import { planNormalize } from "./plan.ts";

/** A ragged size and a round one. */
export const cases: Case[] = [1001, 2 ** 20].map((length) => ({
  family: "example",
  operation: "normalize",
  dtype: "f32",
  name: String(length),
  inputs: { x: { dtype: "f32", shape: [length], fill: { range: [-1, 1] } } },
  outputs: { y: { dtype: "f32", shape: [length], tolerance: { rtol: 1e-5 } } },
  reference({ x }) {
    const values = Float64Array.from(x.values);
    const norm = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
    return { y: values.map((value) => value / norm) };
  },
  flops: 3 * length,
  variants: { "two-pass": (gpu) => planNormalize(gpu, length) },
}));
