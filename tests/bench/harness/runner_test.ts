import assert from "node:assert/strict";
import { type HostTensors, Runner } from "../../../bench/harness/mod.ts";
import { caseOf } from "../../../bench/cases/operation.ts";
import { sampleIndices } from "../../../bench/cases/random.ts";
import { ACTIVATION_OPERATIONS } from "../../../bench/activations/operations.ts";
import { gpuTest } from "../../support/gpu.ts";
import { doubling, RIGHT } from "../support.ts";

const SERIAL = { serial: true };

gpuTest("broken kernels are caught, described, and given no time", async (gpu) => {
  const declared = doubling({
    "no-op": "",
    "dropped tail": `if i < 96u { ${RIGHT} }`,
    "NaN": `${RIGHT} if i == 37u { y[i] = bitcast<f32>(0x7fc00000u | i); }`,
    "one wrong": `${RIGHT} if i == 42u { y[i] = 85.0; }`,
  });
  const reasons = {
    // The answer at 0 is zero, so it is the poison that catches this element.
    "no-op": /^y: 100 of 100 .* index 0 \[0, 0\]: .*\(never written\), wanted 0$/,
    "dropped tail": /^y: 4 of 100 .* index 96 \[9, 6\]: .*\(never written\), wanted 192$/,
    "NaN": /^y: 1 of 100 .* index 37 \[3, 7\]: input x = 37, got NaN, wanted 74$/,
    "one wrong":
      /^y: 1 of 100 elements are wrong; the first is at index 42 \[4, 2\]: input x = 42, got 85, wanted 84; the worst error is 1, and atol 1.1 or rtol 0.012 would pass$/,
  };
  using runner = new Runner(gpu);
  using owner = new DisposableStack();
  for (const [variant, reason] of Object.entries(reasons)) {
    for (const evaluate of ["check", "bench", "profile"] as const) {
      const result = await runner[evaluate](declared, variant);
      assert.equal(result.status, "fail");
      assert.match(result.reason!, reason);
      assert.deepEqual(Object.keys(result).filter((field) => field.endsWith("Ns")), []);
    }
    assert.equal((await runner.prepare({ id: "", declared, variant }, owner)).workload, undefined);
  }
}, SERIAL);

gpuTest("an unwritten output fails even where the answer is NaN", async (gpu) => {
  const declared = doubling({ idle: "" }, { reference: () => ({ y: new Array(100).fill(NaN) }) });
  assert.equal((await new Runner(gpu).check(declared, "idle")).status, "fail");
});

gpuTest("a thorough check catches a changed input, and reliance on the output", async (gpu) => {
  const declared = doubling({
    scribbles: `${RIGHT} x[i] = 5.0;`,
    late: `let last = bitcast<u32>(y[i]) == 0xffffffffu; ${RIGHT} if last { x[i] = 5.0; }`,
    leans: "y[i] = 2.0 * x[i] + f32(y[i] == 0.0);",
  });
  using runner = new Runner(gpu, { thorough: true });
  for (const variant of ["scribbles", "late"]) {
    assert.match((await runner.check(declared, variant)).reason!, /x was changed in 99 elements/);
  }
  assert.match((await runner.check(declared, "leans")).reason!, /varies between runs in 100/);
});

gpuTest("sampled rows include the first and the last, and the result says so", async (gpu) => {
  const [first, last] = [0, 99].map((index) => `${RIGHT} if i == ${index}u { y[i] = -1.0; }`);
  const declared = doubling({ right: RIGHT, first, last }, { sampledRows: 3 });
  using runner = new Runner(gpu);
  assert.deepEqual((await runner.check(declared, "right")).sampled, { rows: 3, of: 10 });
  assert.match((await runner.check(declared, "first")).reason!, /1 of 30 .* index 0 /);
  assert.match((await runner.check(declared, "last")).reason!, /index 99 \[9, 9\]: input x = 99,/);
  assert.deepEqual(sampleIndices(8192, 128, 1), sampleIndices(8192, 128, 1));
  assert.notDeepEqual(sampleIndices(8192, 128, 1), sampleIndices(8192, 128, 2));
});

gpuTest("what the device lacks is bypassed, with the reason", async (gpu) => {
  const { relu } = ACTIVATION_OPERATIONS;
  using runner = new Runner(gpu);
  for (
    const [declared, reason] of [
      [caseOf(relu, [4], "f64"), /needs f64/],
      [caseOf(relu, [2 ** 25, 2 ** 25], "f32"), /passes this device's limit/],
    ] as const
  ) {
    const result = await runner.bench(declared, "tuned");
    assert.equal(result.status, "bypassed");
    assert.match(result.reason!, reason);
  }
}, { without: ["f64"] });

gpuTest("timing refuses a Gpu whose launches may overlap", async (gpu) => {
  using runner = new Runner(gpu);
  await assert.rejects(runner.bench(doubling({ right: RIGHT }), "right"), /serial: true/);
});

gpuTest("a right kernel is timed cold, by timestamps, and nothing is left behind", async (gpu) => {
  {
    using runner = new Runner(gpu, { repeats: 3 });
    const result = await runner.bench(doubling({ right: RIGHT }), "right");
    const { id, status, cache, timer, bytes, flops, samplesNs, minNs, medianNs } = result;
    assert.deepEqual(
      [id, status, cache, timer, bytes, flops],
      ["demo/double/f32/10x10/right", "pass", "cold", "gpu", 800, 100],
    );
    assert.equal(samplesNs!.length, 3);
    assert.deepEqual([minNs, medianNs], samplesNs!.toSorted((a, b) => a - b).slice(0, 2));
    const { roofs } = runner.document("bench", [result]);
    for (const figure of [minNs, result.endToEndNs, result.controlNs, roofs!.copyBytesPerSecond]) {
      assert.ok(figure! > 0 && Number.isFinite(figure));
    }
  }
  await gpu.finish();
  // Only the fence and the uniforms of cached plans stay.
  assert.ok(gpu.memory.buffers < 5 && gpu.memory.bytes < 4096, JSON.stringify(gpu.memory));
}, SERIAL);

gpuTest("host timing, a warm cache and a skipped check are each labelled", async (gpu) => {
  using runner = new Runner(gpu, { repeats: 1, warm: true, skipVerify: true });
  const declared = doubling({ idle: "" }, { reference: () => assert.fail("the reference ran") });
  const { status, timer, cache, medianNs } = await runner.bench(declared, "idle");
  assert.deepEqual([status, timer, cache], ["unchecked", "host", "warm"]);
  assert.ok(medianNs! > 0);
}, { ...SERIAL, without: ["timestamps"] });

gpuTest(
  "with no reference, a case is checked for variation and timed as unchecked",
  async (gpu) => {
    using runner = new Runner(gpu, { thorough: true, repeats: 1, warm: true, sanitize: "off" });
    const declared = {
      ...doubling({ any: "y[i] = x[i];", adds: "y[i] += x[i];" }),
      reference: undefined,
    };
    const { status, medianNs } = await runner.bench(declared, "any");
    assert.deepEqual([status, medianNs! > 0], ["unchecked", true]);
    assert.match((await runner.bench(declared, "adds")).reason!, /varies between runs/);
  },
  SERIAL,
);

gpuTest("answers are awaited, and computed once for the same work", async (gpu) => {
  let calls = 0;
  const reference = ({ x }: HostTensors) =>
    Promise.resolve({ y: (calls++, Array.from(x.values, (value) => 2 * value)) });
  const bodies = { right: RIGHT, near: "y[i] = 2.0 * x[i] + 0.5;" };
  const y = { dtype: "f32", shape: [10, 10] } as const;
  using runner = new Runner(gpu);
  const statusOf = async (variant: string, changes = {}) =>
    (await runner.check({ ...doubling(bodies, changes), reference }, variant)).status;
  assert.equal(await statusOf("right"), "pass");
  assert.equal(
    await statusOf("near", { outputs: { y: { ...y, tolerance: { atol: 1 } } } }),
    "pass",
  );
  assert.equal(await statusOf("near"), "fail");
  const outputs = { y: { ...y, offset: 0, strides: [10, 1] } };
  assert.equal(await statusOf("right", { outputs, overwrites: {}, fixedInputs: false }), "pass");
  assert.equal(calls, 1);
  assert.equal(
    await statusOf("right", { inputs: { x: { ...y, fill: () => new Float32Array(100) } } }),
    "pass",
  );
  assert.equal(calls, 2);
});

gpuTest("a signal stops a measurement", async (gpu) => {
  const stop = new AbortController();
  using runner = new Runner(gpu, { signal: stop.signal, repeats: 100_000, warm: true });
  await runner.instruments();
  setTimeout(() => stop.abort(), 300);
  await assert.rejects(runner.bench(doubling({ right: RIGHT }), "right"), { name: "AbortError" });
}, SERIAL);

gpuTest("the matrix roof is measured once, and only for a shader that uses them", async (gpu) => {
  const asked: string[] = [];
  const matrixRoof = (_: Runner, types: string) => Promise.resolve(asked.push(types) * 1e12);
  using runner = new Runner(gpu, { repeats: 1, warm: true, matrixRoof });
  const declared = doubling({
    plain: `${RIGHT} // subgroupMatrixMultiply(\n`,
    tiles: `${RIGHT} subgroupMatrixMultiply(); } fn subgroupMatrixMultiply() {`,
  });
  assert.deepEqual([(await runner.bench(declared, "plain")).matrices, asked], [undefined, []]);
  for (const _ of [1, 2]) assert.equal((await runner.bench(declared, "tiles")).matrices, true);
  assert.equal(runner.document("bench", []).roofs!.matrixFlopsPerSecond, 1e12);
}, SERIAL);

gpuTest(
  "a failure offers no tolerance for poison, and quotes only elementwise inputs",
  async (gpu) => {
    const declared = doubling({ both: "if i < 90u { y[i] = 1.0; }" }, { elementwise: false });
    using runner = new Runner(gpu);
    assert.match(
      (await runner.check(declared, "both")).reason!,
      /\]: got 1, wanted 0; 10 were never written$/,
    );
  },
);
