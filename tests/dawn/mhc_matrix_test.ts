import assert from "node:assert/strict";
import { caseOf, type Operation } from "../../bench/cases/operation.ts";
import { MHC_OPERATIONS } from "../../bench/mhc/operations.ts";
import {
  type DType,
  fromNumbers,
  type Gpu,
  type Launch,
  mhcGemm,
  mhcPre,
} from "../../kernels/mod.ts";
import { STREAM_DTYPES } from "../../kernels/mhc/signatures.ts";
import * as reference from "../../references/mhc.ts";
import { assumeF16Rounding, GPU_LIMITS, inputsOf } from "../kernels/mhc/support.ts";
import { assertClose, numbersOf } from "../support/assertions.ts";
import { assertPasses } from "../support/cases.ts";
import { lowerLimits } from "../support/gpu.ts";
import { openDawnGpu } from "./dawn.ts";

const { gemm, pre, head, postPre, preDelayed, postPreDelayed } = MHC_OPERATIONS;
const MATRIX = { variant: "matrix" } as const;

function dawnTest(name: string, body: (gpu: Gpu) => unknown) {
  Deno.test(name, async () => {
    using gpu = await openDawnGpu("vulkan");
    await body(gpu);
  });
}

/** Makes a row of values from its position and a number drawn from −1 to 1. */
type Pattern = (draw: number, k: number) => number;

function rowsOf(patterns: Pattern[], length: number, seed: number) {
  const draw = () => (seed = seed * 48271 % 2147483647) / 2 ** 30 - 1;
  return patterns.map((pattern) => Array.from({ length }, (_, k) => pattern(draw(), k)));
}

const isOutlier = (k: number) => k % 97 === 5;
const scaled = (factor: number): Pattern => (draw) => draw * factor;

const F16_TOKENS: Pattern[] = [
  ...[0, 1e-7, 1e-3, 1, 6e4].map(scaled),
  (draw) => 1 + draw / 2,
  (draw, k) => isOutlier(k) ? 30_000 : draw,
  (draw, k) => k === 0 ? 30_000 : 1 + draw / 2,
  (draw, k) => k === 1 ? draw : 0,
  (draw, k) => k < 300 ? 0 : draw,
];
const TOKENS: Pattern[] = [
  ...F16_TOKENS,
  ...[1e-25, 1e-12, 1e-6, 1e6, 1e12, 1e30].map(scaled),
  ...[1e-12, 1e12].map((size): Pattern => (draw, k) => size * (isOutlier(k) ? 30_000 : draw)),
  (draw, k) => isOutlier(k) ? 2 ** 27 : 1 + draw / 2,
  (draw, k) => draw * 10 ** (k / 100 - 6),
];
const COLUMNS: Pattern[] = [
  ...[0, 1e-7, 1, 1e5].map(scaled),
  (draw) => 1 + draw / 2,
  // These see only what the outliers dwarf.
  (draw, k) => isOutlier(k) ? 0 : draw,
  (draw, k) => isOutlier(k) ? 0 : 1e-7 * draw,
  // The token of a single value meets only a small weight among large ones.
  (draw, k) => k === 1 ? 1e-7 * (1.5 + draw / 2) : draw,
];

function upload(gpu: Gpu, rows: number[][], dtype: DType = "f32") {
  return gpu.tensor(fromNumbers(rows.flat(), dtype), [rows.length, rows[0].length], { dtype });
}

/** Multiplies tokens by three draws of each of 8 columns. */
async function assertSums(gpu: Gpu, dtype: DType, tokens: Pattern[], patterns: Pattern[]) {
  const length = 1100;
  const columns = rowsOf([...patterns, ...patterns, ...patterns], length, 1);
  const x = upload(gpu, rowsOf(tokens, length, 2), dtype);
  const phi = upload(gpu, columns[0].map((_, k) => columns.map((column) => column[k])));
  const [got, values, weights] = await Promise.all(
    [mhcGemm(x, phi, MATRIX), x, phi].map(numbersOf),
  );
  got.forEach((sum, index) => {
    const [token, column] = [Math.floor(index / 24), index % 24];
    const terms = columns[0].map((_, k) => values[token * length + k] * weights[k * 24 + column]);
    const error = Math.abs(sum - terms.reduce((total, term) => total + term));
    const size = terms.reduce((total, term) => total + Math.abs(term), 0);
    assert.ok(error <= 1e-5 * size, `token ${token}, column ${column}: ${error / size}`);
  });
}

for (const dtype of STREAM_DTYPES) {
  dawnTest(`${dtype}: each sum is within 1e-5 of Σ|x·w|, at every scale`, async (gpu) => {
    await assertSums(gpu, dtype, dtype === "f16" ? F16_TOKENS : TOKENS, COLUMNS);
  });
}

dawnTest("weights from 1e-25 to 1e30 keep that accuracy", async (gpu) => {
  const sizes = [1e-25, 1e-20, 1e-12, 1e-3, 1e6, 1e12, 1e20, 1e30];
  await assertSums(gpu, "f32", TOKENS.map(() => scaled(1)), sizes.map(scaled));
});

dawnTest("pre's gates hold for tokens from 1e-12 to 1e12, and weights of 1e-7", async (gpu) => {
  const [n, width] = [4, 132];
  const sizes = [1e-12, 1e-6, 1, 1e6, 1e12];
  const tokens = sizes.flatMap((size): Pattern[] => [
    scaled(size),
    (draw, k) => size * (isOutlier(k) ? 30_000 : draw),
  ]);
  const x = upload(gpu, rowsOf(tokens, n * width, 3), "bf16").reshape([tokens.length, n, width]);
  const fn = upload(gpu, rowsOf(Array(24).fill(scaled(1e-7)), n * width, 4));
  const [base, scale] = [gpu.zeros([24]), gpu.tensor(Float32Array.of(1e6, 1e6, 1e6))];
  const settings = { iterations: 20, eps: 1e-6, normEps: 0 };
  const got = mhcPre(x, fn, base, scale, { ...MATRIX, ...settings });
  const [values, ...weights] = await Promise.all(
    [x, fn, base, scale].map(async (it) => Float64Array.from(await numbersOf(it))),
  );
  const want = tokens.map((_, token) =>
    reference.pre(
      values.subarray(token * n * width, (token + 1) * n * width),
      n,
      { fn: weights[0], base: weights[1], scale: weights[2] },
      settings,
    )
  );
  for (const name of ["post", "comb"] as const) {
    const tolerance = { rtol: 1e-4, atol: 2e-5 };
    assertClose(await numbersOf(got[name]), want.flatMap((it) => it[name]), tolerance, name);
  }
});

dawnTest("a NaN stays within its token, and a weight's within its column", async (gpu) => {
  const { x, phi } = inputsOf(gpu, caseOf(gemm, [5, 2, 37], "f32"));
  const clean = await numbersOf(mhcGemm(x, phi, MATRIX));
  for (const offset of [2 * 74, 3 * 74 - 1]) {
    x.view({ shape: [], offset }).write(Float32Array.of(NaN));
  }
  phi.view({ shape: [], offset: 8 * 73 + 6 }).write(Float32Array.of(NaN));
  const want = clean.map((it, index) => index >> 3 === 2 || index % 8 === 6 ? NaN : it);
  assertClose(await numbersOf(mhcGemm(x, phi, MATRIX)), want, {});
});

dawnTest("n from 1 to 8 at ragged sizes: right, and the same bits on every run", async (gpu) => {
  for (let n = 1; n <= 8; n++) {
    const operation = [postPre, gemm, postPre, pre, gemm, head, postPre, pre][n - 1];
    const declared = caseOf(operation, [5 * n + 1, n, 131 - 3 * n], STREAM_DTYPES[n % 3]);
    const { kernel } = await assertPasses(gpu, declared, { ...MATRIX, repeats: true });
    assert.match(kernel!, /matrix/);
  }
});

dawnTest("whole spans, with several turns for each workgroup", async (gpu) => {
  for (const operation of [gemm, pre, postPre]) {
    const declared = caseOf(operation, [48, 4, 128], operation === gemm ? "f32" : "bf16");
    await assertPasses(gpu, declared, {
      ...MATRIX,
      launch: { workgroups: 1, blocks: operation === pre ? 2 : 1 },
    });
  }
});

dawnTest("the delayed steps, with the blend in y and without", async (gpu) => {
  await assertPasses(gpu, caseOf(preDelayed, [9, 2, 37], "f16"), MATRIX);
  await assertPasses(gpu, caseOf(postPreDelayed, [19, 3, 50], "f32"), MATRIX);
  assumeF16Rounding(gpu);
  await assertPasses(gpu, caseOf(postPreDelayed, [19, 4, 136], "bf16"), MATRIX);
});

/** Plans for an H100, which must not be run. */
function poseAsNvidia(gpu: Gpu) {
  Object.assign(gpu.info, { vendor: "nvidia", software: false });
  lowerLimits(gpu, GPU_LIMITS.nvidia);
}

dawnTest("tuned takes matrices where they are faster, unless told a tiled launch", (gpu) => {
  const kernelOf = (operation: Operation, dtype: DType, shape: number[], launch?: Launch) => {
    using plan = caseOf(operation, shape, dtype).variants.tuned(gpu, launch);
    return plan.kernel.replace("fused ", "").split(/[ ,]/)[0];
  };
  gpu.info.vendor = "mesa";
  assert.equal(kernelOf(pre, "bf16", [1024, 4, 4096]), "tiled");
  poseAsNvidia(gpu);
  assert.equal(kernelOf(pre, "bf16", [1024, 4, 4096], { rows: 2 }), "tiled");
  const choices: [Operation, DType, number[], string][] = [
    [pre, "bf16", [1024, 4, 4096], "matrix"],
    [pre, "f32", [1024, 4, 4096], "matrix"],
    [pre, "bf16", [128, 4, 4096], "matrix"],
    [pre, "bf16", [128, 4, 1280], "tiled"],
    [pre, "bf16", [1024, 5, 4096], "tiled"],
    [head, "bf16", [1024, 4, 4096], "matrix"],
    [head, "bf16", [1024, 4, 1280], "tiled"],
    [pre, "f32", [256, 4, 4096], "matrix"],
    [gemm, "f32", [256, 4, 4096], "tiled"],
    [pre, "f32", [128, 4, 4096], "tiled"],
    [gemm, "bf16", [256, 2, 4096], "tiled"],
    [pre, "f32", [2048, 4, 4096], "tiled"],
    [postPre, "f32", [2048, 4, 4096], "matrix"],
  ];
  for (const [operation, dtype, shape, kernel] of choices) {
    assert.equal(kernelOf(operation, dtype, shape), kernel, `${operation.name} ${dtype} ${shape}`);
  }
});

dawnTest("on a GPU, a large batch still takes one wave of workgroups", (gpu) => {
  poseAsNvidia(gpu);
  lowerLimits(gpu, { bindingBytes: 2 ** 30 });
  using plan = caseOf(gemm, [8192, 4, 2560], "f32").variants.matrix(gpu);
  assert.deepEqual(plan.launches[0].grid, [120, 1, 1]);
});

dawnTest("x past one binding, on a folded grid, and a single value", async (gpu) => {
  await assertPasses(gpu, caseOf(head, [1, 1, 1], "f16"), MATRIX);
  lowerLimits(gpu, { bindingBytes: 16384, workgroupsPerDimension: 20 });
  const { dispatches } = await assertPasses(gpu, caseOf(gemm, [301, 2, 37], "bf16"), MATRIX);
  assert.ok(dispatches!.length >= 4);
});
