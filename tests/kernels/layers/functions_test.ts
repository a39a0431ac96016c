import assert from "node:assert/strict";
import {
  attention,
  cumsum,
  layerNorm,
  matmul,
  planAttention,
  planMatmul,
  planRows,
  rmsNorm,
  softmax,
  sum,
} from "../../../kernels/layers/mod.ts";
import { type DType, fromNumbers, type Gpu, type Tensor, toNumbers } from "../../../kernels/mod.ts";
import { quantise } from "../../../references/quantised.ts";
import { assertRefusals } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";

const tensor = (gpu: Gpu, values: number[], shape: number[], dtype: DType = "f32") =>
  gpu.tensor(fromNumbers(values, dtype), shape, { dtype });

async function assertRoundsTo(result: Tensor, shape: number[], values: number[]) {
  const got = Array.from(toNumbers(await result.read(), result.dtype), (it) => +it.toFixed(4) + 0);
  assert.deepEqual([result.shape, got], [shape, values]);
}

const layout = (shape: number[], dtype: DType = "f32") => ({ dtype, shape });

gpuTest("each function gives its formula's values, over any leading dimensions", async (gpu) => {
  const x = tensor(gpu, [3, 4, 0, Math.log(3)], [2, 1, 2]);
  const [weight, bias] = [tensor(gpu, [1, 2], [2]), tensor(gpu, [10, 20], [2])];
  await assertRoundsTo(softmax(x), [2, 1, 2], [0.2689, 0.7311, 0.25, 0.75]);
  await assertRoundsTo(sum(x), [2, 1], [7, 1.0986]);
  await assertRoundsTo(sum(bias), [], [30]);
  await assertRoundsTo(cumsum(x), [2, 1, 2], [3, 7, 0, 1.0986]);
  await assertRoundsTo(rmsNorm(x, weight, { eps: 0 }), [2, 1, 2], [0.8485, 2.2627, 0, 2.8284]);
  await assertRoundsTo(layerNorm(x, weight, bias, { eps: 0 }), [2, 1, 2], [9, 22, 9, 22]);
  const b = tensor(gpu, [1, 2, 3, 4], [2, 2]);
  await assertRoundsTo(matmul(x, b), [2, 1, 2], [15, 22, 3.2958, 4.3944]);
  await assertRoundsTo(matmul(weight, b, { transposeB: true }), [2], [5, 11]);
});

gpuTest("an output may be its input, or have another dtype", async (gpu) => {
  const x = tensor(gpu, [1, 2, 3], [3]);
  await assertRoundsTo(cumsum(x, { out: x }), [3], [1, 3, 6]);
  const large = tensor(gpu, [60_000, 60_000], [2], "f16");
  await assertRoundsTo(sum(large, { out: gpu.zeros([]) }), [], [120_000]);
});

gpuTest("masks count from the first key or from the last, over shared heads", async (gpu) => {
  // With zeros for queries, y is the mean of the values that are seen.
  const q = gpu.zeros([2, 2, 2, 1]);
  const v = tensor(gpu, [1, 3, 8, 10, 30, 80], [2, 1, 3, 1]);
  const seen = [[false, 4, 4], [true, 1, 2], ["end", 2, 4]] as const;
  for (const [causal, first, second] of seen) {
    const means = [first, second, first, second];
    const y = attention(q, v, v, { causal });
    await assertRoundsTo(y, [2, 2, 2, 1], [...means, ...means.map((it) => 10 * it)]);
  }
});

gpuTest("blocks are taken as rows, or as one flat run", async (gpu) => {
  const a = tensor(gpu, new Array(32).fill(1), [1, 32]);
  const values = Float32Array.from({ length: 64 }, (_, i) => i < 32 ? -8 : i % 2 * 4 - 8);
  const b = gpu.tensor(quantise(values, "q4_0"));
  for (const stored of [b, b.reshape([2, 18])]) {
    await assertRoundsTo(matmul(a, stored, { transposeB: true, format: "q4_0" }), [1, 2], [
      -256,
      -192,
    ]);
  }
});

gpuTest("empty outputs take no dispatch, and sums of no terms are zero", async (gpu) => {
  const ones = (shape: number[]) => tensor(gpu, [1, 1], shape);
  await assertRoundsTo(softmax(gpu.zeros([3, 0])), [3, 0], []);
  await assertRoundsTo(matmul(gpu.zeros([0, 4]), gpu.zeros([4, 2])), [0, 2], []);
  await assertRoundsTo(sum(gpu.zeros([2, 0]), { out: ones([2]) }), [2], [0, 0]);
  const product = matmul(gpu.zeros([1, 0]), gpu.zeros([0, 2]), { out: ones([1, 2]) });
  await assertRoundsTo(product, [1, 2], [0, 0]);
  const none = gpu.zeros([1, 0, 2]);
  const mixed = attention(ones([1, 1, 2]), none, none, { out: ones([1, 1, 2]) });
  await assertRoundsTo(mixed, [1, 1, 2], [0, 0]);
});

gpuTest("a transposed b and a slice of a cache are read where they lie", (gpu) => {
  const b = { ...layout([64, 8]), strides: [1, 64] };
  using product = planMatmul(gpu, { a: layout([1, 64]), b });
  const k = { ...layout([2, 8, 16]), strides: [4096 * 16, 16, 1] };
  using attending = planAttention(gpu, { q: layout([2, 64, 16]), k, v: k });
  assert.deepEqual([product.kernel, product.scratchBytes, attending.scratchBytes], [
    "vector",
    0,
    0,
  ]);
});

gpuTest("attention's memory does not grow with the queries times the keys", (gpu) => {
  const q = layout([32, 2048, 128], "f16");
  using plan = planAttention(gpu, { q, k: q, v: q });
  assert.equal(plan.scratchBytes, 0);
});

gpuTest("bad arguments are refused with their cause", (gpu) => {
  const [x, head] = [layout([2, 32]), layout([3, 4, 8])];
  const blocks = { transposeB: true, format: "q4_0" } as const;
  assertRefusals(
    [() => planRows(gpu, { operation: "softmax", x: layout([]) }), /needs a dimension/],
    [
      () => planRows(gpu, { operation: "softmax", x: layout([2], "i32") }),
      /must be f32, f16, bf16/,
    ],
    [() => planRows(gpu, { operation: "softmax", x, eps: 1 }), /softmax takes no eps/],
    [() => planRows(gpu, { operation: "rms-norm", x }), /weight needs a dtype and a shape/],
    [() => planRows(gpu, { operation: "rms-norm", x, weight: layout([2]) }), /shape \[32\]/],
    [() => planRows(gpu, { operation: "rms-norm", x, weight: layout([32]), eps: NaN }), /finite/],
    [() => planRows(gpu, { operation: "sum", x, launch: { quads: 3 } }), /must be one of/],
    [
      () => planRows(gpu, { operation: "sum", x, variant: "basic", launch: { quads: 1 } }),
      /no launch/,
    ],
    [() => planMatmul(gpu, { a: x, b: x }), /must be \[32, N\], but is \[2, 32\]/],
    [() => planMatmul(gpu, { a: layout([1, 2], "f16"), b: layout([2, 1], "bf16") }), /cannot mix/],
    [() => planMatmul(gpu, { a: x, b: layout([35], "u8"), ...blocks }), /blocks of 18 bytes/],
    [() => planMatmul(gpu, { a: x, b: { ...layout([36], "u8"), offset: 1 }, ...blocks }), /even/],
    [() => planAttention(gpu, { q: x, k: x, v: x }), /H, T, D/],
    [() => planAttention(gpu, { q: head, k: head, v: layout([3, 5, 8]) }), /v must be/],
    [() => planAttention(gpu, { q: head, k: layout([2, 4, 8]), v: layout([2, 4, 8]) }), /multiple/],
    [
      () => planAttention(gpu, { q: layout([3, 5, 8]), k: head, v: head, causal: "end" }),
      /cache of 4/,
    ],
  );
});
