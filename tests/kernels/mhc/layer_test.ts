import assert from "node:assert/strict";
import { caseOf } from "../../../bench/cases/operation.ts";
import { MHC_OPERATIONS } from "../../../bench/mhc/operations.ts";
import {
  copy,
  type DType,
  fromNumbers,
  type Gpu,
  mhcGemm,
  mhcHead,
  mhcPost,
  mhcPostPre,
  mhcPre,
  type Tensor,
} from "../../../kernels/mod.ts";
import { assertClose, assertHolds, assertRefusals, numbersOf } from "../../support/assertions.ts";
import { assertPasses } from "../../support/cases.ts";
import { gpuTest } from "../../support/gpu.ts";
import { assumeF16Rounding, inputsOf, VARIANTS } from "./support.ts";

const LN3 = Math.log(3);
const CLOSE = { rtol: 1e-5, atol: 1e-6 };

function layer(gpu: Gpu, shape: number[], dtype: DType = "f32") {
  return inputsOf(gpu, caseOf(MHC_OPERATIONS.postPre, shape, dtype));
}

for (const variant of VARIANTS) {
  gpuTest(`${variant}: answers worked out from the formulas`, async (gpu) => {
    const tensor = (shape: number[], ...values: number[]) =>
      gpu.tensor(Float32Array.from(values), shape);
    const [row, phi] = [tensor([1, 2], 1, 2), tensor([2, 3], LN3, 2, 3, 0, -1, 30)];
    assertClose(await numbersOf(mhcGemm(row, phi, { variant })), [LN3, 0, 63], CLOSE);
    const options = { variant, epilogue: "sigmoid", r: 2, alpha: [8, 4, 6], bias: 1 } as const;
    assertClose(await numbersOf(mhcGemm(row, phi, options)), [4, 3, 190], CLOSE);

    const [x, f] = [tensor([2, 2], 1, 2, 10, 20), tensor([2], 100, 200)];
    const y = mhcPost(x, f, tensor([2], 1, 2), tensor([2, 2], 1, 2, 3, 4), { variant });
    await assertHolds(y, [131, 262, 242, 484]);

    // With no weights the logits are the bases, and σ(ln 3) = 3/4.
    const [fn, base] = [gpu.zeros([8, 4]), tensor([8], LN3, 0, -LN3, LN3, LN3, 0, 0, 0)];
    const [scale, settings] = [tensor([3], 1, 1, 1), { variant, eps: 0.25, iterations: 1 }];
    const pre = mhcPre(x, fn, base, scale, settings);
    assert.deepEqual([pre.y.shape, pre.post.shape, pre.comb.shape], [[2], [2], [2, 2]]);
    assertClose(await numbersOf(pre.y), [8.5, 17], CLOSE);
    assertClose(await numbersOf(pre.post), [0.5, 1.5], CLOSE);
    assertClose(await numbersOf(pre.comb), [1 / 2, 1 / 3, 3 / 8, 1 / 2], CLOSE);
    const head = mhcHead(x, fn.slice(0, 0, 2), base.slice(0, 0, 2), scale.slice(0, 2), settings);
    assertClose(await numbersOf(head), [8.5, 17], CLOSE);
  });
}

gpuTest("iterations and both eps reach the kernels, up to the most iterations", async (gpu) => {
  for (const iterations of [2, 10_000]) {
    for (const n of [2, 8]) {
      const options = { iterations, eps: 1e-3, normEps: 0.5 };
      await assertPasses(gpu, caseOf(MHC_OPERATIONS.pre, [3, n, 16], "f32", { options }));
    }
  }
});

gpuTest("huge, tiny and zero inputs give the right, finite results", async (gpu) => {
  for (const operation of [MHC_OPERATIONS.pre, MHC_OPERATIONS.head]) {
    for (const [dtype, sizes] of [["f32", [0, 1e-30, 1e-3, 1e15]], ["f16", [1e-7, 1e4]]] as const) {
      for (const size of sizes) {
        const { inputs, outputs } = operation.problem([5, 4, 260], dtype, {});
        // y is a sum with cancellation, so its error is in proportion to x.
        const tolerance = { ...outputs.y.tolerance, atol: 2e-5 * size };
        const declared = caseOf(operation, [5, 4, 260], dtype, {
          name: `size=${size}`,
          inputs: { ...inputs, x: { ...inputs.x, fill: { range: [-size, size] } } },
          outputs: { ...outputs, y: { ...outputs.y, tolerance } },
        });
        for (const variant of VARIANTS) await assertPasses(gpu, declared, { variant });
      }
    }
  }
});

gpuTest("squares past f32's range, saturated gates and no eps all stay finite", async (gpu) => {
  const { x, fn, base, scale } = layer(gpu, [5, 4, 260]);
  const vast = gpu.tensor(Float32Array.from(await numbersOf(x), (it) => it * 1e25), x.shape);
  const steep = gpu.tensor(Float32Array.of(1e4, 1e4, 1e4));
  for (
    const [setting, results] of Object.entries({
      vast: mhcPre(vast, fn, base, scale),
      steep: mhcPre(x, fn, base, steep),
      tiny: mhcPre(gpu.zeros(x.shape), fn, base, scale, { normEps: 1e-30, eps: 0 }),
    })
  ) {
    for (const name of ["y", "post", "comb"] as const) {
      assert.ok((await numbersOf(results[name])).every(Number.isFinite), `${setting}: ${name}`);
    }
  }
});

for (const n of [1, 2]) {
  gpuTest(`n = ${n}: a NaN spoils all of its token's outputs, and no others`, async (gpu) => {
    const { x, fn, base, scale } = layer(gpu, [5, n, 37]);
    const clean = VARIANTS.map((variant) => mhcPre(x, fn, base, scale, { variant }));
    // Its first and last values are what a neighbour's partial vector would read.
    for (const offset of [2 * n * 37, 3 * n * 37 - 1]) {
      x.view({ shape: [], offset }).write(Float32Array.of(NaN));
    }
    for (const [turn, variant] of VARIANTS.entries()) {
      const spoiled = mhcPre(x, fn, base, scale, { variant });
      for (const name of ["y", "post", "comb"] as const) {
        const before = await numbersOf(clean[turn][name]);
        const want = before.map((it, i) => Math.floor(5 * i / before.length) === 2 ? NaN : it);
        assertClose(await numbersOf(spoiled[name]), want, {}, `${variant} ${name}`);
      }
    }
  });
}

gpuTest("an infinity at the end of a ragged row gives the GEMM an infinite sum", async (gpu) => {
  const x = gpu.tensor(Float32Array.of(1, 1, 1, 1, Infinity), [1, 5]);
  const phi = gpu.tensor(Float32Array.from({ length: 15 }, (_, i) => i % 3 - 0.5), [5, 3]);
  for (const variant of VARIANTS) {
    await assertHolds(mhcGemm(x, phi, { variant }), [-Infinity, Infinity, Infinity]);
  }
});

gpuTest("the norm holds while the root mean square is under 1.8e19 / √K", async (gpu) => {
  const { x, fn, base, scale } = layer(gpu, [1, 4, 64]);
  const signs = (await numbersOf(x)).map(Math.sign);
  const postAt = (size: number) => {
    const scaled = gpu.tensor(Float32Array.from(signs, (it) => it * size), x.shape);
    return numbersOf(mhcPre(scaled, fn, base, scale).post);
  };
  assertClose(await postAt(1.8e19 / 16), await postAt(1), CLOSE);
  const fromBaseAlone = (await numbersOf(base)).slice(4, 8).map((z) => 2 / (1 + Math.exp(-z)));
  assertClose(await postAt(1.9e19 / 16), fromBaseAlone, CLOSE);
});

for (const [dtype, width] of [["f32", 132], ["bf16", 37]] as const) {
  gpuTest(`${dtype}: the fused step equals the two calls, in place too`, async (gpu) => {
    const { x, f, post, comb, fn, base, scale } = layer(gpu, [9, 4, width], dtype);
    const streams = mhcPost(x, f, post, comb);
    const want = { streams, ...mhcPre(streams, fn, base, scale) };
    for (const variant of [...VARIANTS, "unfused"] as const) {
      const out = {
        streams: copy(x),
        y: copy(f),
        post: copy(post as Tensor<"f32">),
        comb: copy(comb as Tensor<"f32">),
      };
      const results = [
        mhcPostPre(x, f, post, comb, fn, base, scale, { variant }),
        mhcPostPre(out.streams, out.y, out.post, out.comb, fn, base, scale, { variant, out }),
      ];
      for (const name of ["streams", "y", "post", "comb"] as const) {
        const tolerance = { rtol: want[name].dtype === "bf16" ? 2 ** -7 : 1e-5, atol: 1e-5 };
        const [apart, inPlace] = await Promise.all(results.map((it) => numbersOf(it[name])));
        assertClose(apart, await numbersOf(want[name]), tolerance, `${variant} ${name}`);
        assert.deepEqual(inPlace, apart);
      }
    }
  });

  gpuTest(`${dtype}: post works in place`, async (gpu) => {
    const { x, f, post, comb } = layer(gpu, [9, 4, width], dtype);
    for (const variant of VARIANTS) {
      const out = copy(x);
      assert.equal(mhcPost(out, f, post, comb, { variant, out }), out);
      await assertHolds(out, await numbersOf(mhcPost(x, f, post, comb, { variant })));
    }
  });
}

gpuTest("the fused step rounds bf16 streams as post does, over f32's whole range", async (gpu) => {
  assumeF16Rounding(gpu);
  // Each new stream is a bf16 value plus 0, ±2^-8, ±1/4, ±1/2 or nearly ±1/2 of its last place.
  const sizes = [-133, -126, -120, -115, -110, -100, 0, 111, 112, 127].map((it) => 2 ** it);
  const sums = sizes.flatMap((size) => [size, -size]).flatMap((size) =>
    [128, 129, 130, 131, 254, 255].flatMap((steps) =>
      [0, 1 / 256, 1 / 4, 255 / 512, 1 / 2, 129 / 256].flatMap((part) =>
        [part, -part].map((it) => [size * steps / 128, size * it / 128])
      )
    )
  );
  sums.push([0, 0], [-0, -0], [NaN, 1], [1, -NaN], [3e38, 3e38]);
  sums.push([Infinity, 1], [1, -Infinity], [Infinity, -Infinity]);
  const row = (term: number, shape: number[]) =>
    gpu.tensor(fromNumbers(sums.map((it) => it[term]), "bf16"), shape, { dtype: "bf16" });
  const [x, f] = [row(0, [1, sums.length]), row(1, [sums.length])];
  const [post, comb] = [[1], [1, 1]].map((shape) => gpu.tensor(Float32Array.of(1), shape));
  const { fn, base, scale } = layer(gpu, [1, 1, sums.length]);
  const streams = await numbersOf(mhcPostPre(x, f, post, comb, fn, base, scale).streams);
  assert.deepEqual(streams.slice(-4), [Infinity, Infinity, -Infinity, NaN]);
  assert.deepEqual(streams, await numbersOf(mhcPost(x, f, post, comb)));
});

gpuTest("leading dimensions are free, and `using` frees only what the call made", async (gpu) => {
  const { x, fn, base, scale } = layer(gpu, [6, 2, 37]);
  const flat = await numbersOf(mhcPre(x, fn, base, scale).y);
  const y = gpu.zeros([2, 3, 37]);
  const pre = mhcPre(x.reshape([2, 3, 2, 37]), fn, base, scale, { out: { y } });
  assert.deepEqual([pre.post.shape, pre.comb.shape], [[2, 3, 2], [2, 3, 2, 2]]);
  pre[Symbol.dispose]();
  await assertHolds(y, flat);
  await assert.rejects(pre.comb.read(), /disposed of/);
  assert.deepEqual(mhcPre(x.slice(0, 0, 0), fn, base, scale).comb.shape, [0, 2, 2]);
  await gpu.finish();
});

gpuTest("a mismatch names the tensor and the shape expected", (gpu) => {
  const { x, f, post, comb, fn, base, scale } = layer(gpu, [3, 2, 5]);
  const [row, phi] = [gpu.zeros([3, 10]), gpu.zeros([10, 8])];
  const gates = gpu.zeros([18]);
  const out = { post: gates.view(post), comb: gates.view({ ...comb, offset: 6 }) } as never;
  assertRefusals(
    [() => mhcGemm(row, gpu.zeros([10, 9])), /phi must have.*N = 2n \+ n².*has \[10, 9\]/],
    [() => mhcGemm(row, gpu.zeros([11, 8])), /phi must be f32 of shape \[10, 8\].*\[11, 8\]/],
    [() => mhcGemm(x, phi), /x must have shape \[B, K\].*\[3, 2, 5\]/],
    [() => mhcGemm(row, phi, { out: row }), /y must be f32 of shape \[3, 8\]/],
    [() => mhcGemm(row, phi, { alpha: [1] }), /alpha needs three numbers/],
    [() => mhcGemm(row, phi, { epilogue: "sigmoid", r: 0 }), /alpha \/ r must be a finite/],
    [() => mhcGemm(row, phi, { epilogue: "tanh" as never }), /choose none, sigmoid/],
    [() => mhcPre(x, phi, base, scale), /fn must be f32 of shape \[8, 10\].*\[10, 8\]/],
    [() => mhcPre(x, fn, scale, scale), /base must be f32 of shape \[8\]/],
    [() => mhcPre(x, fn, base, base), /scale must be f32 of shape \[3\]/],
    [() => mhcPre(x, gpu.zeros([8, 10], "bf16"), base, scale), /fn must be f32.*but is bf16/],
    [() => mhcPre(gpu.zeros([1, 9, 5]), fn, base, scale), /n from 1 to 8.*\[1, 9, 5\]/],
    [() => mhcPre(base, fn, base, scale), /x must have shape \[…, n, C\]/],
    [() => mhcPre(gpu.zeros(x.shape, "f64"), fn, base, scale), /x must be f32, f16, bf16/],
    [() => mhcPre(x, fn, base, scale, { iterations: 0 }), /iterations must be/],
    [() => mhcPre(x, fn, base, scale, { eps: -1 }), /eps must not be negative/],
    [() => mhcPre(x, fn, base, scale, { out }), /post and comb need a buffer each/],
    [
      () => mhcPre(x, fn, base, scale, { out: { nextPost: post } as never }),
      /out has no field "nextPost"; its fields are streams, y, pre, post, comb/,
    ],
    [() => mhcHead(x, fn, base, scale), /fn must be f32 of shape \[2, 10\]/],
    [() => mhcPost(x, x, post, comb), /f must be f32 of shape \[3, 5\]/],
    [() => mhcPost(x, f, comb, comb), /post must be f32 of shape \[3, 2\]/],
    [() => mhcPost(x, f, post, post), /comb must be f32 of shape \[3, 2, 2\]/],
    [() => mhcPostPre(x, f, post, comb, fn, base, undefined as never), /scale must be a Tensor/],
  );
});
