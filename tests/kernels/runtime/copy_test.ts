import assert from "node:assert/strict";
import * as fc from "fast-check";
import { copy, foldGrid, type Gpu, planCopy } from "../../../kernels/mod.ts";
import { assertHolds } from "../../support/assertions.ts";
import { gpuTest, lowerLimits } from "../../support/gpu.ts";
import {
  amongNeighbours,
  forAll,
  placements,
  shapes,
  uploadPlaced,
} from "../../support/layouts.ts";

const copies = shapes.chain((shape) =>
  fc.record({
    dtype: fc.constantFrom(...["i8", "f16", "u32", "i64"] as const),
    from: placements(shape, { repeats: true }),
    to: placements(shape),
  })
);

function assertCopies(gpu: Gpu, runs: number) {
  return forAll(copies, runs, async ({ dtype, from, to }) => {
    const [x, y] = [uploadPlaced(gpu, dtype, from, (i) => i % 73), uploadPlaced(gpu, dtype, to)];
    copy(x.view, { out: y.view });
    await assertHolds(y.buffer, amongNeighbours(to, x.values));
    await assertHolds(x.view, x.values);
  });
}

gpuTest("copy: any two layouts, with neighbours intact", (gpu) => assertCopies(gpu, 80));

gpuTest("copy: the same when tensors pass the binding and grids must fold", (gpu) => {
  lowerLimits(gpu, { bindingBytes: 2048, workgroupsPerDimension: 3 });
  assert.ok(planCopy(gpu, { x: { dtype: "f32", shape: [2000] } }).launches.length >= 4);
  return assertCopies(gpu, 80);
});

gpuTest("copy keeps the bits of NaNs and subnormals", async (gpu) => {
  const bits = gpu.tensor(Uint32Array.of(0x7fa00001, 1, 0x80000000, 0xffffffff));
  const turned = copy(bits.view({ dtype: "f32", shape: [2, 2] }).transpose());
  await assertHolds(turned.view({ dtype: "u32", shape: [4] }), [
    0x7fa00001,
    2 ** 31,
    1,
    2 ** 32 - 1,
  ]);
});

gpuTest("a folded grid covers its count within the limit", (gpu) => {
  lowerLimits(gpu, { workgroupsPerDimension: 65535 });
  assert.deepEqual(foldGrid(gpu, 65535), [65535, 1, 1]);
  assert.deepEqual(foldGrid(gpu, 65537), [32769, 2, 1]);
});
