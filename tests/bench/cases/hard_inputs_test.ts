import assert from "node:assert/strict";
import type { AnyCase } from "../../../bench/cases/case.ts";
import { hardCasesOf } from "../../../bench/cases/hard_inputs.ts";
import { InputMaker, otherBuffers, referenceInputs } from "../../../bench/cases/host_inputs.ts";
import { caseOf } from "../../../bench/cases/operation.ts";
import { findOperation } from "../../../bench/cases/options.ts";
import { CASES, OPERATIONS } from "../../../bench/families.ts";
import { expectationOf } from "../../../bench/harness/verify/expectation.ts";
import { judgeOutputs } from "../../../bench/harness/verify/faults.ts";
import { attentionOfRepeats } from "../../../bench/layers/repeated_queries.ts";
import { fromNumbers } from "../../../kernels/runtime/mod.ts";
import { attention } from "../../../references/layers.ts";
import { quantise } from "../../../references/quantised.ts";

/** The misses of outputs that `change` makes from the reference's answers for every row. */
async function missesOf(declared: AnyCase, change = (value: number) => value, seed = 1) {
  const drawn = new InputMaker(1).buffersOf(declared);
  const buffers = seed === 1 ? drawn : otherBuffers(declared, drawn, seed)!;
  const whole = await declared.reference!(referenceInputs(declared, buffers));
  const outputs = Object.entries(declared.outputs)
    .map(([name, { dtype }]) => fromNumbers(Float64Array.from(whole[name], change), dtype));
  const { faults, excused } = judgeOutputs(
    declared,
    outputs,
    await expectationOf(declared, buffers, 1),
  );
  return [...faults, ...excused];
}

Deno.test("every operation has hard inputs, which its rounded answers pass and others fail", async () => {
  for (const operation of OPERATIONS) {
    for (const dtype of operation.dtypes.filter((it) => it !== "bool")) {
      for (const size of [1, 6]) {
        const shape = (operation.axes ?? [0]).map(() => size);
        const cases = hardCasesOf(operation, caseOf(operation, shape, dtype)).slice(0, 3);
        const label = `${operation.name} ${dtype} ${shape}`;
        for (const hard of cases) assert.deepEqual(await missesOf(hard), [], label);
        assert.notDeepEqual(await missesOf(cases[0], (it) => it ? 0 : 1), [], label);
      }
    }
  }
});

Deno.test("hard inputs keep within a declared domain", () => {
  for (const [name, shape] of [["softmax", [30, 9]], ["gelu", [2000]]] as const) {
    const operation = findOperation(OPERATIONS, name);
    const cases = hardCasesOf(operation, caseOf(operation, shape, "f32"), {
      domains: { x: [-3, 50] },
    });
    const values = cases.flatMap((it) => [...new InputMaker(1).buffersOf(it).x as Float32Array]);
    assert.deepEqual([Math.min(...values), Math.max(...values)], [-3, 50]);
  }
});

Deno.test("the rows of a large case repeat in every draw, so its first rows answer for all", async () => {
  for (const operation of OPERATIONS.filter(({ rowInputs }) => rowInputs)) {
    const shape = operation.axes!.map((_, axis) => axis === 0 ? 30 : 3);
    const declared = caseOf(operation, shape, "f32", { flops: 2 ** 40 });
    assert.equal(declared.distinctRows, 13, operation.name);
    for (const seed of [1, 2]) assert.deepEqual(await missesOf(declared, undefined, seed), []);
  }
});

Deno.test("none of the library's operations is verified on a sample", () => {
  const names = OPERATIONS.map(({ name }) => name);
  assert.deepEqual(CASES.filter((it) => it.sampledRows && names.includes(it.operation)), []);
});

Deno.test("attention of repeated queries is that of the plain reference, under each mask", () => {
  const [depth, wave] = [3, (at: number) => 4 * Math.sin(at * at)];
  const q = new Float64Array(12 * depth).map((_, at) => wave(at % (5 * depth)));
  const [k, v] = [1, 2].map((shift) =>
    new Float64Array(16 * depth).map((_, at) => wave(at + shift))
  );
  for (const ahead of [undefined, 0, 4, 9]) {
    const [got, want] = [attentionOfRepeats, attention].map((it) => it({ q, k, v }, depth, ahead)!);
    assert(want.every((value, at) => Math.abs(got[at] - value) < 1e-12), `${ahead}`);
  }
  assert.equal(attentionOfRepeats({ q: k, k, v }, depth), undefined);
});

Deno.test("q8_0 rounds ties away from zero, as GGML does", () => {
  const block = new Float32Array(32);
  block.set([127, 0.5, -0.5, 2.5, -2.5]);
  assert.deepEqual([...new Int8Array(quantise(block, "q8_0").buffer, 2, 5)], [127, 1, -1, 3, -3]);
});
