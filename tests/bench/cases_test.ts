import assert from "node:assert/strict";
import { CASES, FAMILIES } from "../../bench/families.ts";
import { InputMaker } from "../../bench/cases/host_inputs.ts";
import { bytesMoved, type Case, caseId } from "../../bench/cases/case.ts";
import { Runner } from "../../bench/harness/mod.ts";
import { featuredKernels, isQuick, kernelsOf } from "../../bench/harness/selection.ts";
import { expectationOf } from "../../bench/harness/verify/expectation.ts";
import { gpuTest } from "../support/gpu.ts";

const named = (id: string) => CASES.find((declared) => caseId(declared) === id)!;
const expected = (declared: Case) =>
  expectationOf(declared, new InputMaker(1).buffersOf(declared), 1);

// Each of mHC's cases compiles shaders of its own. Every fourth ragged one meets each operation and
// each stream count, and tests/dawn/cases_test.ts runs them all.
const isSampled = ({ family, group }: Case, index: number) =>
  family !== "mhc" || group === "ragged" && index % 4 === 0;

for (const { name, cases } of FAMILIES.filter(({ cases }) => cases.length > 0)) {
  gpuTest(`${name}: the quick cases pass, in every variant`, async (gpu) => {
    using runner = new Runner(gpu);
    const jobs = kernelsOf(cases.filter(isQuick).filter(isSampled));
    assert.ok(jobs.length > 0);
    const faults = [];
    for (const { id, declared, variant } of jobs) {
      const { status, reason } = await runner.check(declared, variant);
      const lacksF64 = status === "bypassed" && declared.dtype === "f64" &&
        !gpu.features.has("f64");
      const lacksMatrices = status === "bypassed" && /subgroup-matrix|\/matrix$/.test(id) &&
        gpu.subgroupMatrixConfigs.length === 0;
      if (status !== "pass" && !lacksF64 && !lacksMatrices) faults.push(`${id}: ${reason}`);
    }
    assert.deepEqual(faults, []);
  });
}

Deno.test("ids are unique and have five parts, and each library family is featured", () => {
  const ids = kernelsOf(CASES).map(({ id }) => id);
  assert.deepEqual(ids.filter((id, index) => ids.indexOf(id) !== index), []);
  assert.deepEqual(ids.filter((id) => id.split("/").length !== 5), []);
  for (
    const { name, cases } of FAMILIES.filter(({ operations }) =>
      operations.some(({ plan }) => plan)
    )
  ) {
    for (const software of [true, false]) {
      assert.ok(featuredKernels(kernelsOf(cases), { software }).length > 0, name);
    }
  }
});

Deno.test("leaky ReLU carries its whole suite", async () => {
  const suite = CASES.filter(({ operation, dtype }) =>
    operation === "leaky-relu" && dtype === "f32"
  )
    .filter(({ group }) => group !== "edges");
  const shapesOf = (cases: Case[] = []) =>
    [...new Set(cases.map(({ inputs }) => inputs.x.shape.join("x")))].join(" ");
  const groups = Object.groupBy(suite, ({ group }) => group!);
  assert.deepEqual(
    Object.fromEntries(Object.entries(groups).map(([group, cases]) => [group, shapesOf(cases)])),
    {
      small: "4x4 2x3 3x1",
      medium: "64x64 255x257 513x1025 1024x1024 257x258",
      large: "1023x2049 1537x2049",
      tensara: "4096x4096 6144x4096",
      shape: "2049x4097 1024x8192 8192x1024 4097x8193",
      tail: "2049x2049 3073x4097 4097x8193",
    },
  );
  const slopes = [0.01, 0.05, 0.1, 0.2];
  assert.deepEqual(groups.tensara!.map(({ options }) => options!.slope), [...slopes, ...slopes]);
  for (const declared of suite) {
    const { rtol = 0, atol = 0, ulps = 0 } = declared.outputs.y.tolerance!;
    assert.ok(Math.max(rtol, atol) <= (declared.group === "small" ? 1e-5 : 1e-4) && ulps === 0);
    assert.ok(slopes.includes(declared.options!.slope as number));
    if (!isQuick(declared)) continue;
    const signs = new Set(Array.from((await expected(declared)).inputs.x.values, Math.sign));
    assert.deepEqual([...signs].sort(), [-1, 0, 1], caseId(declared));
  }
});

Deno.test("comparison cases cover the named layouts, each with both answers", async () => {
  for (const operation of ["eq", "ne", "lt", "le", "gt", "ge"]) {
    for (const name of ["2048", "64x64", "8x128x128", "32x64,row", "48x100,transposed"]) {
      assert.ok(isQuick(named(`comparisons/${operation}/f32/${name}`)));
    }
  }
  assert.deepEqual(named("comparisons/eq/f32/32x64,row").inputs.a.strides, [0, 1]);
  for (const declared of CASES) {
    if (declared.family !== "comparisons" || bytesMoved(declared) > 2 ** 24) continue;
    const answers = new Set((await expected(declared)).answers!.y as Uint8Array);
    assert.deepEqual([...answers].sort(), [0, 1], caseId(declared));
  }
});

Deno.test("mHC has its headline, verified in full, and its grid", () => {
  const { inputs, outputs, options, sampledRows, flops } = named(
    "mhc/mhc-gemm/f32/1024x4x4096,sigmoid",
  );
  assert.deepEqual(options, { epilogue: "sigmoid", r: 2, alpha: [1.5, 2.5, 3.5], bias: 1.5 });
  assert.deepEqual([inputs.x.shape, inputs.phi.shape], [[1024, 16384], [16384, 24]]);
  assert.deepEqual([inputs.x.fill, inputs.phi.fill], [undefined, { range: [-0.5, 0.5] }]);
  assert.deepEqual(outputs.y.tolerance, { rtol: 1e-3, atol: 1e-3 });
  assert.deepEqual([sampledRows, flops], [undefined, 805_306_368]);
  for (const width of [1280, 2560, 4096, 7168]) {
    for (const tokens of [1, 16, 128, 1024, 8192]) {
      for (const work of ["gemm/f32", "pre/f32", "pre/bf16", "post/bf16", "post-pre/bf16"]) {
        assert.ok(named(`mhc/mhc-${work}/${tokens}x4x${width}`));
      }
    }
  }
});

Deno.test("a case moves each distinct element once", () => {
  assert.equal(bytesMoved(named("activations/leaky-relu/f32/4096x4096,slope=0.1")), 134_217_728);
  assert.equal(bytesMoved(named("comparisons/eq/f32/32x64,row")), 64 * 4 + 32 * 64 * (4 + 1));
});

Deno.test("inputs follow from the seed, and differ between seeds and tensors", () => {
  const declared = named("comparisons/eq/f32/2048");
  const [first, again, other] = [1, 1, 2].map((seed) => new InputMaker(seed).buffersOf(declared));
  assert.deepEqual(again, first);
  assert.notDeepEqual(other.a, first.a);
  assert.notDeepEqual(first.b, first.a);
});
