import assert from "node:assert/strict";
import * as fc from "fast-check";
import { layers, quantisedCase } from "../../../../bench/layers/family.ts";
import { LAYER_DTYPES } from "../../../../kernels/layers/layer_plan.ts";
import type { LayoutInit } from "../../../../kernels/mod.ts";
import { assertRight, layerCase, ROW_NAMES } from "../../../kernels/layers/support.ts";
import { sampleLaunches } from "../../../support/cases.ts";
import { gpuTest } from "../../../support/gpu.ts";
import { forAll, placements } from "../../../support/layouts.ts";

const sizes = (...choices: number[][]) => fc.tuple(...choices.map((it) => fc.constantFrom(...it)));

const WORK = {
  rows: fc.record({
    name: fc.constantFrom(...ROW_NAMES),
    shape: sizes([1, 3, 16, 35], [1, 2, 7, 32, 132, 1024, 1027]),
    options: fc.constant({}),
  }),
  matmul: fc.record({
    name: fc.constant("matmul"),
    shape: sizes([1, 2, 5, 9, 32, 67], [1, 7, 64, 260], [1, 6, 32, 69]),
    options: fc.record({ transposeB: fc.boolean() }),
  }),
  attention: fc.record({
    name: fc.constant("attention"),
    shape: sizes([2, 4], [1, 2, 9, 33], [33, 64, 150], [1, 6, 16, 36]),
    options: fc.record({
      causal: fc.boolean(),
      causalEnd: fc.boolean(),
      kvHeads: fc.constantFrom(0, 1, 2),
    }),
  }),
};

for (const [kind, work] of Object.entries(WORK)) {
  gpuTest(`${kind}: any shape, dtype and view`, (gpu) => {
    const example = fc.record({
      work: work as fc.Arbitrary<{ name: string; shape: number[]; options: Record<string, never> }>,
      dtype: fc.constantFrom(...LAYER_DTYPES),
      variant: fc.constantFrom("basic", "tuned", "tuned", "tuned"),
      seed: fc.nat(),
    });
    return forAll(example, 20, async ({ work: { name, shape, options }, dtype, variant, seed }) => {
      const { inputs, outputs } = layerCase(name, shape, dtype, options);
      const views: Record<string, Partial<LayoutInit>> = {};
      for (const [tensor, { shape }] of Object.entries({ ...inputs, ...outputs })) {
        const choices = placements([...shape], { repeats: tensor !== "y" });
        const [{ strides, offset }] = await fc.sample(choices, { seed: seed++, numRuns: 1 });
        views[tensor] = { strides, offset };
      }
      const declared = layerCase(name, shape, dtype, options, (tensor) => views[tensor]);
      await assertRight(gpu, declared, { variant });
    });
  });
}

gpuTest("any launch that tune may try is right, and stays within its tensors", async (gpu) => {
  const weights = { options: { transposeB: true } };
  const cases = [
    ...ROW_NAMES.map((name) => layerCase(name, [4, 512], "f16")),
    layerCase("matmul", [2, 1024, 32], "f32", weights.options),
    quantisedCase([1, 2048, 32], "f16", "q4_0", weights),
    quantisedCase([2, 416, 7], "f32", "q8_0", weights),
    layerCase("attention", [2, 9, 41, 32], "f32", { causalEnd: true }),
  ];
  for (const declared of cases) {
    for (const launch of await sampleLaunches(gpu, declared, 2)) {
      await assertRight(gpu, declared, { launch, sanitize: true });
    }
  }
  for (const options of [{}, weights.options]) {
    const launch = { rows: 32, columns: 64, depth: 16, rowQuads: 2, columnQuads: 2 };
    const declared = layerCase("matmul", [32, 32, 64], "f32", options);
    await assertRight(gpu, declared, { launch, sanitize: true });
  }
});

gpuTest("the small cases are clean under the sanitizer", async (gpu) => {
  const small = layers.cases.filter(({ group }) => group === "small");
  assert.ok(small.length > 0);
  for (const declared of small) {
    for (const variant in declared.variants) {
      await assertRight(gpu, declared, { variant, sanitize: true });
    }
  }
});
