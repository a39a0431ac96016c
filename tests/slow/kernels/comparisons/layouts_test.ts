import assert from "node:assert/strict";
import * as fc from "fast-check";
import { caseOf } from "../../../../bench/cases/operation.ts";
import { Runner } from "../../../../bench/harness/runner.ts";
import {
  COMPARISON_OPERATIONS,
  comparisonInputs,
} from "../../../../bench/comparisons/operations.ts";
import { COMPARISONS } from "../../../../kernels/comparisons/plan_comparison.ts";
import { eq, ge, lt, ne, planComparison, toNumbers } from "../../../../kernels/mod.ts";
import { DTYPES } from "../../../../kernels/runtime/mod.ts";
import { assertHolds } from "../../../support/assertions.ts";
import { assertPasses, sampleLaunches } from "../../../support/cases.ts";
import { gpuTest, lowerLimits } from "../../../support/gpu.ts";
import {
  amongNeighbours,
  forAll,
  place,
  type Placement,
  placements,
  positionsOf,
  shapes,
  uploadPlaced,
} from "../../../support/layouts.ts";

const OPERATIONS = {
  eq: [eq, (a: number, b: number) => a === b],
  ne: [ne, (a: number, b: number) => a !== b],
  lt: [lt, (a: number, b: number) => a < b],
  ge: [ge, (a: number, b: number) => a >= b],
} as const;

/** Layouts of the shapes that broadcast to `shape`. */
function broadcastable(shape: number[]) {
  const reduced = fc.tuple(
    fc.nat(shape.length),
    ...shape.map((size) => fc.constantFrom(size, size, 1)),
  ).map(([dropped, ...sizes]) => sizes.slice(dropped));
  return fc.oneof(fc.constant(shape), reduced).chain((it) => placements(it, { repeats: true }));
}

function positionsWithin(shape: number[], { shape: own, strides, offset }: Placement) {
  const stepOf = (fromEnd: number) => (own.at(fromEnd) ?? 1) === 1 ? 0 : strides.at(fromEnd)!;
  return positionsOf({
    shape,
    offset,
    strides: shape.map((_, axis) => stepOf(axis - shape.length)),
  });
}

const examples = shapes.chain((shape) =>
  fc.record({
    dtype: fc.constantFrom(...DTYPES),
    operation: fc.constantFrom(...["eq", "ne", "lt", "ge"] as const),
    variant: fc.constantFrom(...["tuned", "tuned", "tuned", "basic"] as const),
    operands: fc.tuple(placements(shape, { repeats: true }), broadcastable(shape))
      .chain((pair) => fc.shuffledSubarray(pair, { minLength: 2 })),
    to: placements(shape),
  })
);

for (const limits of [{}, { bindingBytes: 2048, workgroupsPerDimension: 3 }]) {
  gpuTest(
    `any shapes, strides and offsets, with neighbours intact: ${JSON.stringify(limits)}`,
    (gpu) => {
      lowerLimits(gpu, limits);
      return forAll(examples, 100, async ({ dtype, operation, variant, operands, to }) => {
        const [compare, holds] = OPERATIONS[operation];
        const [a, b] = operands.map((placement, side) => {
          const valueAt = (i: number) =>
            (Math.imul(i + 1, [0x9e3779b1, 0x85ebca6b][side]) >>> 20) % (dtype === "bool" ? 2 : 3);
          const { view } = uploadPlaced(gpu, dtype, placement, valueAt);
          return { view, values: positionsWithin(to.shape, placement).map(valueAt) };
        });
        const { buffer } = uploadPlaced(gpu, "u8", to);
        compare(a.view, b.view, { variant, out: buffer.view({ ...to, dtype: "bool" }) });
        const want = a.values.map((value, index) => Number(holds(value, b.values[index])));
        await assertHolds(buffer, amongNeighbours(to, want));
      });
    },
  );
}

function layoutCase(shape: number[], b: { shape?: number[]; strides?: number[] }) {
  const a = { dtype: "f32", shape, fill: comparisonInputs("f32") } as const;
  return caseOf(COMPARISON_OPERATIONS.lt, shape, "f32", {
    name: JSON.stringify([shape, b]),
    inputs: { a, b: { ...a, ...b } },
  });
}

gpuTest("each layout's own path is right at the launches that tune tries", async (gpu) => {
  for (const [rows, columns] of [[256, 320], [131, 203]]) {
    const layouts = [{}, { shape: [columns] }, { shape: [rows, 1] }, { shape: [] }];
    for (const b of [...layouts, { strides: [1, rows] }]) {
      const declared = layoutCase([rows, columns], b);
      for (const launch of [undefined, ...await sampleLaunches(gpu, declared, 3)]) {
        await assertPasses(gpu, declared, { launch });
      }
    }
  }
});

gpuTest("a transposed operand passes a 128 MiB binding", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 2 ** 27 });
  const [rows, columns] = [4097, 8193];
  const data = new Int32Array(rows * columns).map((_, index) => index % 7);
  using stored = gpu.tensor(data, [columns, rows]);
  using y = lt(stored.transpose(), gpu.tensor(Int32Array.of(3), []));
  const isWrong = (got: number, index: number) =>
    got !== Number((index % columns * rows + Math.floor(index / columns)) % 7 < 3);
  assert.equal((await y.read()).findIndex(isWrong), -1);
});

gpuTest(
  "a transpose into unaligned rows is staged, at every alignment and tile edge",
  async (gpu) => {
    const valueAt = (i: number) => (Math.imul(i + 1, 0x9e3779b1) >>> 20) % 3;
    const launch = { workgroupSize: 16, tileWidth: 4 };
    for (const dtype of ["f32", "i8", "i64"] as const) {
      for (const [columns, lead, gap] of [[13, 0, 0], [14, 3, 0], [31, 1, 3], [32, 2, 0]]) {
        const shape = [2, 17, columns];
        const to = place(shape, { lead, gap });
        const b = uploadPlaced(gpu, dtype, place(shape, { order: [1, 2, 0], lead: 1 }), valueAt);
        for (
          const layout of [{ lead, gap }, { lead: lead + 1 }, { steps: [1, 1, 0] }, {
            order: [1, 0, 2],
          }]
        ) {
          const a = uploadPlaced(gpu, dtype, place(shape, layout), (i) => valueAt(3 * i));
          const { buffer } = uploadPlaced(gpu, "u8", to);
          const tensors = { a: a.view, b: b.view, y: buffer.view({ ...to, dtype: "bool" }) };
          using plan = planComparison(gpu, { operation: "lt", ...tensors, launch });
          assert.match(plan.kernel, /^staged/);
          plan.run(tensors);
          const want = a.values.map((value, index) => Number(value < b.values[index]));
          await assertHolds(buffer, amongNeighbours(to, want));
        }
      }
    }
  },
);

for (const shape of [[2, 8, 32], [2, 24, 64]]) {
  gpuTest(
    `16-bit operands of shape ${shape} move in pairs, whichever is transposed`,
    async (gpu) => {
      const [straight, turned] = [
        place(shape, { gap: 8 }),
        place(shape, { order: [1, 2, 0], lead: 8 }),
      ];
      const reversed = place(shape, { steps: [1, -1, 1] });
      const to = place(shape, { gap: 16, lead: 24 });
      for (const layouts of [[straight, turned], [turned, reversed]]) {
        const [a, b] = layouts.map((layout, side) =>
          uploadPlaced(gpu, "f16", layout, (i) => (Math.imul(i + side, 0x9e3779b1) >>> 20) % 5 - 2)
        );
        const { buffer } = uploadPlaced(gpu, "u8", to);
        const tensors = { a: a.view, b: b.view, y: buffer.view({ ...to, dtype: "bool" }) };
        using plan = planComparison(gpu, {
          operation: "lt",
          ...tensors,
          launch: { workgroupSize: 16, tileWidth: 4 },
        });
        assert.match(plan.kernel, /^pairs/);
        plan.run(tensors);
        const want = a.values.map((value, index) => Number(value < b.values[index]));
        await assertHolds(buffer, amongNeighbours(to, want));
      }
    },
  );
}

gpuTest("pairs compare by IEEE 754, whatever lies in a word's other half", async (gpu) => {
  const holds = {
    eq: (a: number, b: number) => a === b,
    ne: (a: number, b: number) => a !== b,
    lt: (a: number, b: number) => a < b,
    le: (a: number, b: number) => a <= b,
    gt: (a: number, b: number) => a > b,
    ge: (a: number, b: number) => a >= b,
  };
  const edges = [0, 1, 2, 0x3c00, 0x7bff, 0x7c00, 0x7c01, 0x7f7f, 0x7f80, 0x7f81, 0x7ffe, 0x7fff]
    .flatMap((bits) => [bits, bits | 0x8000]);
  const size = 192;
  const samples = fc.noBias(fc.constantFrom(...edges));
  const drawn = await fc.sample(samples, { seed: 1, numRuns: 2 * size * size });
  const [left, right] = [0, size * size].map((from) =>
    Uint16Array.from(drawn.slice(from, from + size * size))
  );
  for (const dtype of ["f16", "bf16"] as const) {
    const [a, b] = [left, right].map((bits) => {
      const data = dtype === "f16" ? new Float16Array(bits.buffer) : bits;
      return { tensor: gpu.tensor(data, [size, size], { dtype }), values: toNumbers(data, dtype) };
    });
    const tensors = { a: a.tensor, b: b.tensor.transpose(), y: gpu.zeros([size, size], "bool") };
    for (const operation of COMPARISONS) {
      using plan = planComparison(gpu, { operation, ...tensors });
      assert.match(plan.kernel, /^pairs/);
      plan.run(tensors);
      const isWrong = (got: number, i: number) =>
        got !==
          Number(holds[operation](a.values[i], b.values[i % size * size + Math.floor(i / size)]));
      assert.equal((await tensors.y.read()).findIndex(isWrong), -1, `${operation} ${dtype}`);
    }
  }
});

gpuTest("the kernels that share workgroup memory have no race and no overrun", async (gpu) => {
  using runner = new Runner(gpu, { sanitize: "full" });
  for (
    const [shape, name] of [[[19, 37], "staged"], [[64, 128], "pairs"]] as const
  ) {
    const a = { dtype: "f16", shape, fill: comparisonInputs("f16") } as const;
    const inputs = { a, b: { ...a, strides: [1, shape[0]] } };
    const declared = caseOf(COMPARISON_OPERATIONS.lt, shape, "f16", { inputs });
    const { status, kernel, findings = [], sanitized } = await runner.check(declared, "tuned");
    assert.deepEqual([status, kernel!.split(" ")[0], findings], ["pass", name, []]);
    assert.equal(sanitized!.workgroups, sanitized!.of);
  }
});
