import assert from "node:assert/strict";
import * as fc from "fast-check";
import { type Case, caseId } from "../../../../bench/cases/case.ts";
import { caseOf } from "../../../../bench/cases/operation.ts";
import { MHC_OPERATIONS } from "../../../../bench/mhc/operations.ts";
import { STREAM_DTYPES } from "../../../../kernels/mhc/signatures.ts";
import { copy, type Gpu, type Tensor } from "../../../../kernels/mod.ts";
import { assertClose, numbersOf } from "../../../support/assertions.ts";
import { assertPasses, sampleLaunches } from "../../../support/cases.ts";
import { gpuTest, lowerLimits } from "../../../support/gpu.ts";
import {
  amongNeighbours,
  forAll,
  place,
  type Placement,
  series,
  uploadPlaced,
} from "../../../support/layouts.ts";
import { GPU_LIMITS, inputsOf } from "../../../kernels/mhc/support.ts";

const { gemm, pre, head, postPre } = MHC_OPERATIONS;
const OPERATIONS = Object.values(MHC_OPERATIONS);

gpuTest("n from 1 to 8 at ragged sizes: right, and the same bits on every run", async (gpu) => {
  for (const n of series(8, (i) => i + 1)) {
    for (const operation of OPERATIONS) {
      const declared = caseOf(operation, [2 * n + 1, n, 131 - 3 * n], STREAM_DTYPES[n % 3]);
      await assertPasses(gpu, declared, { repeats: true });
    }
  }
});

gpuTest("any B and C, in every variant", (gpu) => {
  const examples = fc.record({
    operation: fc.nat(OPERATIONS.length - 1),
    dtype: fc.constantFrom(...STREAM_DTYPES),
    shape: fc.tuple(
      fc.constantFrom(1, 2, 33, 70),
      fc.constantFrom(1, 2, 4),
      fc.constantFrom(1, 2, 3, 4, 5, 64, 257, 1028),
    ),
  });
  return forAll(examples, 20, async ({ operation, dtype, shape }) => {
    const declared = caseOf(OPERATIONS[operation], shape, dtype);
    const { matrix: _, ...variants } = declared.variants;
    for (const variant in variants) await assertPasses(gpu, declared, { variant });
  });
});

gpuTest("a row longer than lavapipe's loops allow", async (gpu) => {
  const declared = caseOf(head, [2, 1, 1_100_003], "f32");
  await assertPasses(gpu, declared, { launch: { workgroups: 1 } });
  await assertPasses(gpu, declared, { variant: "basic" });
});

gpuTest("x past one binding, on a folded grid", async (gpu) => {
  lowerLimits(gpu, { bindingBytes: 16384, workgroupsPerDimension: 20 });
  for (const operation of OPERATIONS) {
    for (const [width, dtype] of [[64, "f32"], [37, "bf16"]] as const) {
      const declared = caseOf(operation, [301, 2, width], dtype);
      const { dispatches } = await assertPasses(gpu, declared);
      assert.ok(dispatches!.length >= 3, `${dispatches!.length} dispatches`);
    }
  }
});

const ARRANGEMENTS: Record<string, (shape: number[]) => Placement> = {
  "at an odd offset": (shape) => place(shape, { lead: 3 }),
  "at an aligned offset": (shape) => place(shape, { lead: 264 }),
  "transposed, padded and reversed": (shape) =>
    place(shape, { order: [...shape.keys()], steps: [-1], gap: 1, lead: 1 }),
};

for (const [arrangement, arrange] of Object.entries(ARRANGEMENTS)) {
  gpuTest(`every tensor ${arrangement}, with neighbours intact`, async (gpu) => {
    for (const operation of OPERATIONS) {
      const declared = caseOf(operation, [5, 2, 12], "f16");
      await assertPasses(gpu, declared);
      const dense = inputsOf(gpu, declared);
      for (const [name, { shape, dtype }] of Object.entries(declared.outputs)) {
        dense[name] = gpu.zeros(shape, dtype);
      }
      declared.variants.tuned(gpu).run(dense);

      const [views, buffers]: Record<string, Tensor>[] = [{}, {}];
      for (const [name, tensor] of Object.entries(dense)) {
        const { buffer, view } = uploadPlaced(gpu, tensor.dtype, arrange([...tensor.shape]));
        [views[name], buffers[name]] = [view, buffer];
        if (name in declared.inputs) copy(tensor, { out: view });
      }
      operation.plan!(gpu, views, {}).run(views);
      await Promise.all(
        Object.entries(dense).map(async ([name, tensor]) => {
          const want = amongNeighbours(arrange([...tensor.shape]), await numbersOf(tensor));
          const tolerance = { rtol: tensor.dtype === "f16" ? 2 ** -10 : 1e-5, atol: 1e-6 };
          assertClose(await numbersOf(buffers[name]), want, tolerance, `${operation.name} ${name}`);
        }),
      );
    }
  });
}

/** Makes `gpu` plan as hardware would. Gives the launch, unless it is the software renderer's. */
function launchOnHardware(gpu: Gpu, declared: Case) {
  const [modest, launch] = [true, false].map((software) => {
    gpu.info.software = software;
    using plan = declared.variants.tuned(gpu);
    return JSON.stringify(plan.tunable!.launch);
  });
  return launch === modest ? undefined : launch;
}

gpuTest("on any GPU's limits, no size falls back to the software renderer's launch", (gpu) => {
  const cases = [gemm, pre, head, postPre].flatMap((operation) =>
    [1, 16, 128, 1024].flatMap((
      tokens,
    ) => [
      caseOf(operation, [tokens, 4, 1280], "bf16"),
      caseOf(operation, [tokens, 3, 1280], "f32"),
    ])
  );
  for (const [name, limits] of Object.entries(GPU_LIMITS)) {
    lowerLimits(gpu, limits);
    assert.deepEqual(cases.filter((it) => !launchOnHardware(gpu, it)).map(caseId), [], name);
  }
  Object.assign(gpu, { features: new Set() });
  lowerLimits(gpu, { workgroupBytes: 16384 });
  assert.deepEqual(cases.filter((it) => !launchOnHardware(gpu, it)).map(caseId), [], "least");
});

gpuTest("a launch for wide subgroups is right where they turn out narrow", async (gpu) => {
  lowerLimits(gpu, GPU_LIMITS.apple);
  const launch = { workgroupSize: 64, rows: 3, lanes: 32, segments: 1, sharers: 2 };
  await assertPasses(gpu, caseOf(pre, [13, 2, 260], "bf16"), { launch });
});

gpuTest("matrix is refused without subgroup matrices, with the reason", (gpu) => {
  for (const operation of [gemm, pre, head, postPre]) {
    const { inputs } = caseOf(operation, [2, 2, 8], "f32");
    assert.throws(
      () => operation.plan!(gpu, inputs, {}, { variant: "matrix" }),
      { name: "UnsupportedError", message: /needs subgroup matrices/ },
    );
  }
}, { without: ["subgroup-matrix"] });

for (const without of [[], ["subgroups"]] as const) {
  const setting = without.length === 0 ? "with subgroups" : "without subgroups";

  gpuTest(`the launches that GPUs get, ${setting}`, async (gpu) => {
    for (const operation of [gemm, pre, head, postPre]) {
      const seen = new Set<string>();
      for (const tokens of [3, 31, 255, 1025]) {
        const declared = caseOf(operation, [tokens, 4, 260], operation === gemm ? "f32" : "bf16");
        const launch = launchOnHardware(gpu, declared);
        if (!launch || seen.has(launch)) continue;
        seen.add(launch);
        await assertPasses(gpu, declared);
      }
      assert.ok(seen.size > 1, `${operation.name} has no launch of its own for decoding`);
    }
  }, { without });

  gpuTest(`the launches that tune tries, ${setting}`, async (gpu) => {
    for (const operation of OPERATIONS) {
      const declared = caseOf(operation, [37, 3, without.length === 0 ? 256 : 203], "f32");

      for (const launch of await sampleLaunches(gpu, declared, 3)) {
        await assertPasses(gpu, declared, { launch });
      }
    }
  }, { without });
}

gpuTest(
  "scratch stays under a quarter of x from B = 1024, and plans give their launches",
  (gpu) => {
    gpu.info.software = false;
    for (const operation of [gemm, pre, head, postPre]) {
      for (const [tokens, width] of [[1024, 1280], [1024, 4096], [1024, 7168], [8192, 1280]]) {
        for (const [dtype, bytes] of [["f32", 4], ["bf16", 2]] as const) {
          using plan = caseOf(operation, [tokens, 4, width], dtype).variants.tuned(gpu);
          const subject = `${operation.name} ${dtype} ${tokens}x4x${width}`;
          assert.ok(plan.scratchBytes < tokens * width * bytes, `${subject}: ${plan.scratchBytes}`);
          const [{ grid, workgroupSize, workgroupBytes }] = plan.launches;
          assert.ok(grid[0] > 1 && workgroupSize > 1 && workgroupBytes > 0, subject);
        }
      }
    }
  },
);
