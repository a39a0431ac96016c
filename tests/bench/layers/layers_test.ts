import assert from "node:assert/strict";
import { hostTensor, InputMaker, referenceInputs } from "../../../bench/cases/host_inputs.ts";
import { judge } from "../../../bench/harness/verify/judge.ts";
import { findOperation, parseOptions } from "../../../bench/cases/options.ts";
import { layers } from "../../../bench/layers/family.ts";
import { parseCaseMetadata } from "../../../bench/try/work/case_metadata.ts";
import { timesColumns, timesRows } from "../../../references/layers.ts";
import { dequantise, quantise } from "../../../references/quantised.ts";
import { openTensorSources } from "../../../tools/formats/tensor_files.ts";
import { layerCase } from "../../kernels/layers/support.ts";
import { ROOT } from "../../support/cli.ts";
import { gpuTest } from "../../support/gpu.ts";
import { tried } from "../../tools/try/support.ts";

const FOLDER = `${ROOT}tests/fixtures/layers`;
const NAMES = [
  ...layers.operations.map(({ name }) => name),
  ...["matmul-transposed", "attention-causal", "attention-causal-tall"],
];

async function open(name: string) {
  const path = `${FOLDER}/${name}.safetensors`;
  const { names, need, metadata } = await openTensorSources([path]);
  const loaded = await Array.fromAsync(
    names,
    async (key) => {
      const { dtype, shape, read } = need(key);
      return [key, hostTensor(dtype, shape, await read())] as const;
    },
  );
  return { path, tensors: Object.fromEntries(loaded), ...parseCaseMetadata(metadata.case) };
}

for (const name of NAMES) {
  gpuTest(`${name}: the reference and the starter agree with PyTorch`, async (gpu) => {
    const { path, tensors, op, flags } = await open(name);
    const operation = findOperation(layers.operations, op!);
    const [options, want] = [parseOptions(operation, flags), tensors["want.y"]];
    const assertAnswers = (wanted: ArrayLike<number>, rows?: number[]) => {
      const { y } = operation.reference(tensors, options, rows);
      assert.equal(judge(Float64Array.from(y), "f64", wanted, { rtol: 1e-11 }).mismatches, 0);
    };
    assertAnswers(want.values);
    const rowSize = want.data.length / want.shape[0];
    assertAnswers(want.data.slice(rowSize, 2 * rowSize) as Float64Array, [1]);
    const [{ status, reason }] = await tried(gpu, operation.starter("f32"), `--case ${path}`);
    assert.equal(status, "pass", reason!);
  });
}

Deno.test("blocks are packed and read as GGML does it", async () => {
  const { tensors } = await open("blocks");
  for (const format of ["q4_0", "q8_0"] as const) {
    const packed = tensors[format].data as Uint8Array;
    assert.deepEqual(quantise(tensors.x.data as Float32Array, format), packed);
    assert.deepEqual(dequantise(packed, format), tensors[`${format}.values`].data);
  }
});

gpuTest("the tolerances pass long sums, and catch one term left out", async (gpu) => {
  const shapes = { matmul: "3x16000x5", sum: "16x16000", softmax: "2x2000 --range 0,1" };
  for (const [name, shape] of Object.entries(shapes)) {
    const starter = findOperation(layers.operations, name).starter("f32");
    const short = starter.replace(/(var sum = 0.0;\s+for \(var \w = \w+)/, "$1 + 1u");
    const status = async (code: string) =>
      (await tried(gpu, code, `--op ${name} --shape ${shape} --sanitize off`))[0].status;
    assert.deepEqual([await status(starter), await status(short)], ["pass", "fail"], name);
  }
});

Deno.test("a causal mask halves the arithmetic", () => {
  const { problem } = findOperation(layers.operations, "attention");
  const flops = (shape: number[], causal: boolean) => problem(shape, "f32", { causal }).flops;
  assert.deepEqual([
    flops([2, 3, 3, 5], false),
    flops([2, 3, 3, 5], true),
    flops([1, 4, 2, 1], true),
  ], [360, 240, 28]);
});

Deno.test("causal attention may round its weights to f16, but not mask one key too few", () => {
  const [T, D] = [32_768, 16];
  const declared = layerCase("attention", [1, T, T, D], "f16", { causal: true });
  const inputs = referenceInputs(declared, new InputMaker(1).buffersOf(declared));
  const [q, k, v] = Object.values(inputs).map(({ values }) => new Float64Array(values));
  const { y: want } = declared.reference(inputs);
  // FlashAttention's arithmetic, for the queries that see few keys.
  const flash = (ahead: number) => {
    const y = Float16Array.from(want);
    for (let t = 0; t < 64; t++) {
      const scores = timesRows(q.subarray(t * D, (t + 1) * D), k.subarray(0, (t + 1 + ahead) * D));
      const weights = scores.map((it) => Math.exp((it - Math.max(...scores)) / Math.sqrt(D) + 0.7));
      const total = weights.reduce((sum, it) => sum + it);
      const sums = timesColumns(weights.map(Math.f16round), v.subarray(0, weights.length * D));
      y.set(sums.map((it) => it / total), t * D);
    }
    return y;
  };
  const { tolerance } = declared.outputs.y;
  const misses = (y: Float16Array, changes = {}) =>
    judge(y, "f16", want, { ...tolerance, ...changes }).mismatches;
  assert.equal(misses(flash(0)), 0);
  assert.ok(misses(flash(0), { rowLength: undefined }) > 0);
  assert.ok(misses(flash(1)) > 32 * D);
  // The large answers of the early queries excuse nothing in the late ones.
  assert.equal(misses(flash(0).with(-1, want[T * D - 1] + 2e-3)), 1);
});
