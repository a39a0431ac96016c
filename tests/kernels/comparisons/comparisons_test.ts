import assert from "node:assert/strict";
import { COMPARISON_VARIANTS } from "../../../kernels/comparisons/plan_comparison.ts";
import {
  type DType,
  eq,
  fromNumbers,
  ge,
  gt,
  type LayoutInit,
  le,
  lt,
  ne,
  planComparison,
  type Tensor,
} from "../../../kernels/mod.ts";
import { FEATURES } from "../../../kernels/runtime/mod.ts";
import { assertHolds, assertRefusals } from "../../support/assertions.ts";
import { gpuTest } from "../../support/gpu.ts";

/** The orders for which each comparison holds; `?` is unordered. */
const HOLDS_FOR = [[eq, "="], [ne, "<>?"], [lt, "<"], [le, "<="], [gt, ">"], [ge, ">="]] as const;

async function assertOrders(a: Tensor, b: Tensor, orders: string) {
  await Promise.all(HOLDS_FOR.map(async ([compare, holding]) => {
    const want = Uint8Array.from(orders, (order) => Number(holding.includes(order)));
    assert.deepEqual(await compare(a, b).read(), want, `${compare.name} ${a.dtype}`);
  }));
}

gpuTest("floats compare by IEEE 754, with no optional feature", async (gpu) => {
  for (const [dtype, tiny] of Object.entries({ f32: 1e-40, f16: 6e-8, bf16: 1e-40, f64: 5e-324 })) {
    const floats = (...values: number[]) =>
      gpu.tensor(fromNumbers(values, dtype as DType), undefined, { dtype: dtype as DType });
    await assertOrders(
      floats(NaN, NaN, Infinity, -0, tiny, -tiny, -2, -Infinity, Infinity),
      floats(NaN, 1, NaN, 0, 0, -0, -1, 3, Infinity),
      "???=><<<=",
    );
  }
}, { without: FEATURES });

gpuTest("64-bit values compare by both words, and a NaN by any bit", async (gpu) => {
  const words = (...values: bigint[]) => gpu.tensor(BigInt64Array.from(values));
  await assertOrders(
    words(2n ** 32n + 7n, 2n ** 31n, -1n, -(2n ** 63n), 2n ** 53n + 1n, -5n),
    words(7n, 1n, 0n, 2n ** 63n - 1n, 2n ** 53n, -5n),
    ">><<>=",
  );
  const doubles = words(0x7ff0000000000001n, -1n, 0x3ff0000080000000n, 0x3ff0000000000001n)
    .view({ dtype: "f64", shape: [4] });
  await assertOrders(doubles, doubles.slice(0, 3), "??>=");
}, { without: FEATURES });

gpuTest("integers compare by their own signedness", async (gpu) => {
  const [a, b] = [gpu.tensor(Int32Array.of(-1, 5)), gpu.tensor(Int32Array.of(1, 5))];
  const orders = { i32: "<=", u32: ">=", i8: "<<", u8: ">>" };
  for (const [dtype, want] of Object.entries(orders)) {
    const layout = { dtype: dtype as DType, shape: [2] };
    await assertOrders(a.view(layout), b.view(layout), want);
  }
  const bools = (...bits: number[]) => gpu.tensor(Uint8Array.from(bits), [3], { dtype: "bool" });
  await assertOrders(bools(0, 1, 1), bools(1, 0, 1), "<>=");
});

gpuTest("broadcasting works from either side, with scalars and empty tensors", async (gpu) => {
  const column = gpu.tensor(Float32Array.of(1, 2), [2, 1]);
  const row = gpu.tensor(Float32Array.of(1, 2, 3));
  const scalar = gpu.tensor(Float32Array.of(2), []);
  for (const variant of COMPARISON_VARIANTS) {
    for (
      const [a, b, shape, want] of [
        [column, row, [2, 3], [0, 1, 1, 0, 0, 1]],
        [row, column, [2, 3], [0, 0, 0, 1, 0, 0]],
        [scalar, row, [3], [0, 0, 1]],
        [row, scalar, [3], [1, 0, 0]],
        [scalar, scalar, [], [0]],
        [column, gpu.zeros([0]), [2, 0], []],
      ] as const
    ) {
      const y = lt(a, b, { variant });
      assert.deepEqual([y.dtype, y.shape], ["bool", shape]);
      await assertHolds(y, want);
    }
  }
});

gpuTest("a plan is reused with new buffers, and the output may be an operand", async (gpu) => {
  const layout = { dtype: "bool", shape: [5] } as const;
  using plan = planComparison(gpu, { operation: "ne", a: layout, b: layout });
  const bools = (...bits: number[]) => gpu.tensor(Uint8Array.from(bits), [5], { dtype: "bool" });
  const [a, b, y] = [bools(0, 0, 1, 1, 1), bools(0, 1, 0, 1, 0), bools(1, 1, 1, 1, 1)];
  plan.run({ a, b, y });
  await assertHolds(y, [0, 1, 1, 0, 1]);
  plan.run({ a: y, b: bools(1, 1, 1, 0, 0), y });
  await assertHolds(y, [1, 0, 0, 0, 1]);
});

gpuTest("a plan says which kernel it chose, and merges dimensions first", (gpu) => {
  const planned = (a: Omit<LayoutInit, "dtype">, { shape } = a) =>
    planComparison(gpu, { operation: "eq", a: { dtype: "f32", ...a }, b: { dtype: "f32", shape } });
  const flat = planned({ shape: [3 * 5 * 256] });
  const deep = planned({ shape: [3, 256, 1, 5] });
  assert.deepEqual([deep.kernel, deep.launches], [flat.kernel, flat.launches]);
  const square = { shape: [128, 128] };
  const others = [{ shape: [128, 1] }, { ...square, strides: [1, 128] }]
    .map((a) => planned(a, square).kernel);
  assert.equal(new Set([flat.kernel, ...others]).size, 3);
});

gpuTest("errors show the shapes or strides", (gpu) => {
  const [a, y] = [gpu.zeros([2, 3]), gpu.zeros([2, 3], "bool")];
  const huge = { dtype: "bool", shape: [2000, 2000], strides: [1, 1] } as const;
  assertRefusals(
    [() => eq(a, gpu.zeros([2])), /shapes \[2, 3\] and \[2\] do not broadcast/],
    [() => eq(a, gpu.zeros([3], "i32")), /a is f32 of shape \[2, 3\] and b is i32 of shape \[3\]/],
    [
      () => eq(a, a.view({ shape: [2, 3], strides: [4, 1] })),
      /strides \[4, 1\].*outside its buffer/,
    ],
    [
      () => eq(a, a, { out: y.view({ ...y, strides: [2, 1] }) }),
      /strides \[2, 1\].*overlaps itself/,
    ],
    [
      () => eq(a, a, { out: y.view({ ...y, strides: [0, 1] }) }),
      /strides \[0, 1\].*overlaps itself/,
    ],
    [
      () => eq(a, a, { out: y.transpose() }),
      /bool of shape \[2, 3\], but is bool of shape \[3, 2\]/,
    ],
    [() => eq(a, a, { out: a as never }), /y must be bool.*but is f32/],
    [() => eq(a, 1 as never), /b must be a Tensor/],
    [() => planComparison(gpu, { operation: "eq", a: huge, b: huge, y: huge }), /overlaps itself/],
    [() => planComparison(gpu, { operation: "is" as never, a, b: a }), /unknown comparison "is"/],
  );
});
