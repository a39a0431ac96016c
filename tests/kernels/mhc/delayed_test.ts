import assert from "node:assert/strict";
import { caseOf } from "../../../bench/cases/operation.ts";
import { MHC_OPERATIONS } from "../../../bench/mhc/operations.ts";
import {
  copy,
  type DType,
  fromNumbers,
  Gpu,
  mhcPost,
  mhcPostPreDelayed,
  mhcPreDelayed,
  type Tensor,
} from "../../../kernels/mod.ts";
import { assertClose, assertRefusals, numbersOf } from "../../support/assertions.ts";
import { assertPasses } from "../../support/cases.ts";
import { gpuTest } from "../../support/gpu.ts";
import { assumeF16Rounding, inputsOf, VARIANTS } from "./support.ts";

const { preDelayed, postPreDelayed } = MHC_OPERATIONS;
const LN3 = Math.log(3);
const CLOSE = { rtol: 1e-5, atol: 1e-6 };

function layer(gpu: Gpu, shape: number[], dtype: DType = "f32") {
  return inputsOf(gpu, caseOf(postPreDelayed, shape, dtype));
}

gpuTest("answers worked out from the formulas", async (gpu) => {
  const tensor = (shape: number[], ...values: number[]) =>
    gpu.tensor(Float32Array.from(values), shape);
  // The blend is (1, 7), whose mean square is 25. With no weights, the logits are the bases.
  const [x, pre, gain] = [tensor([2, 2], 1, 2, -1, 3), tensor([2], 2, 1), tensor([2], 6, -12)];
  const [fn, base] = [gpu.zeros([8, 4]), tensor([8], LN3, 0, -LN3, LN3, LN3, 0, 0, 0)];
  for (const variant of VARIANTS) {
    const settings = { variant, eps: 0.25, normEps: 11, iterations: 1 };
    const got = mhcPreDelayed(x, fn, base, tensor([3], 1, 1, 1), pre, gain, settings);
    assertClose(await numbersOf(got.y), [1, -14], CLOSE);
    assertClose(await numbersOf(got.pre), [1, 0.75], CLOSE);
    assertClose(await numbersOf(got.post), [0.5, 1.5], CLOSE);
    assertClose(await numbersOf(got.comb), [1 / 2, 1 / 3, 3 / 8, 1 / 2], CLOSE);
  }
});

gpuTest("the fused step equals the two calls, with every output over its input", async (gpu) => {
  const { x, f, post, comb, fn, base, scale, pre, gain } = layer(gpu, [5, 2, 20]);
  const streams = mhcPost(x, f, post, comb);
  const want = { streams, ...mhcPreDelayed(streams, fn, base, scale, pre, gain) };
  const gates = [pre, post, comb].map((it) => copy(it as Tensor<"f32">));
  const out = { streams: copy(x), y: copy(f), pre: gates[0], post: gates[1], comb: gates[2] };
  const weights = [fn, base, scale] as const;
  mhcPostPreDelayed(out.streams, out.y, out.post, out.comb, ...weights, out.pre, gain, { out });
  for (const name of ["streams", "y", "pre", "post", "comb"] as const) {
    assertClose(await numbersOf(out[name]), await numbersOf(want[name]), CLOSE, name);
  }
});

gpuTest("a bf16 blend that waits in f16 is within one ULP at every scale", async (gpu) => {
  assumeF16Rounding(gpu);
  const sizes = [0, 1e-15, 1e-6, 1e-4, 2e-3, 0.02, 1, 3e3, 6e4, 1e6, 1e15, NaN, 1];
  const [n, width] = [2, 64];
  const { fn, base, scale, pre, gain, ...given } = layer(gpu, [sizes.length, n, width], "bf16");
  const [x, f] = await Promise.all([given.x, given.f].map(async (tensor) => {
    const values = (await numbersOf(tensor))
      .map((it, i, all) => it * sizes[Math.floor(i / all.length * sizes.length + 1e-9)]);
    // The last token has one value that f16 cannot hold.
    values[values.length - 1] = 3e5;
    return gpu.tensor(fromNumbers(values, "bf16"), tensor.shape, { dtype: "bf16" });
  }));
  const options = { normEps: 1e-36 };
  const got = mhcPostPreDelayed(x, f, given.post, given.comb, fn, base, scale, pre, gain, options);
  using plan = caseOf(postPreDelayed, x.shape, "bf16").variants.tuned(gpu);
  assert.ok("y" in plan.program.dispatches[0].bindings, "the projection does not blend");

  // The answer comes from the streams as this device rounded them, so no tie needs an allowance.
  const [streams, gates, gains] = await Promise.all([got.streams, pre, gain].map(numbersOf));
  const want = sizes.flatMap((_, token) => {
    const u = gains.map((_, c) =>
      [n * token, n * token + 1].reduce(
        (sum, row) => sum + gates[row] * streams[row * width + c],
        0,
      )
    );
    const rms = Math.sqrt(u.reduce((sum, it) => sum + it * it, 0) / width + options.normEps);
    return u.map((it, c) => gains[c] * it / rms);
  });
  (await numbersOf(got.y)).forEach((value, i) => {
    if (Number.isNaN(want[i])) return assert.ok(Number.isNaN(value), `y[${i}]`);
    const ulp = 2 ** (Math.floor(Math.log2(Math.abs(want[i]))) - 7);
    assert.ok(Math.abs(value - want[i]) <= ulp + 2e-5, `y[${i}] is ${value}, not ${want[i]}`);
  });
});

gpuTest("a row too long for the registers", async (gpu) => {
  await assertPasses(gpu, caseOf(postPreDelayed, [2, 1, 4357], "f32"), { launch: { mixSize: 64 } });
});

Deno.test("a device with WebGPU's default limits takes three dispatches", async () => {
  const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
  using gpu = await Gpu.from(device);
  assert.equal(device.limits.maxStorageBuffersPerShaderStage, 8);
  const { dispatches } = await assertPasses(gpu, caseOf(postPreDelayed, [5, 2, 20], "f32"));
  assert.equal(dispatches!.length, 3);
});

gpuTest("a mismatch names the tensor and the shape expected", (gpu) => {
  const { x, fn, base, scale, pre, gain } = inputsOf(gpu, caseOf(preDelayed, [3, 2, 5], "bf16"));
  const weights = [fn, base, scale] as const;
  assertRefusals(
    [() => mhcPreDelayed(x, ...weights, gain, pre), /pre must be f32 of shape \[3, 2\]/],
    [() => mhcPreDelayed(x, ...weights, pre, gpu.zeros([5], "bf16")), /gain must be f32.*is bf16/],
    [
      () => mhcPreDelayed(x, ...weights, pre, gain, { out: { pre: base as never } }),
      /nextPre must/,
    ],
  );
});
