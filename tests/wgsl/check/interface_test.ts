import assert from "node:assert/strict";
import { mismatchWith } from "../../../wgsl/compare.ts";
import { sanitize } from "../../../wgsl/mod.ts";
import { launchesOf, type Setup } from "../support.ts";

/** The finding when a GPU gives what the CPU does, but for one element. */
async function mismatch(body: string, change: (value: number) => number, setup?: Setup) {
  const input = launchesOf(body, setup);
  const result = sanitize(input);
  const bytes = new Float32Array(result.buffers.y.read().buffer);
  bytes[2] = change(bytes[2]);
  return await mismatchWith({ y: { bytes } }, result, input);
}

Deno.test("a GPU that differs by more than rounding is a mismatch", async () => {
  assert.equal(await mismatch("y[l] = x[l];", (it) => it * 1.0001), undefined);
  assert.equal(await mismatch("y[l] = x[l] - 3;", () => 1e-6), undefined);
  for (const wrong of [3.1, NaN, Infinity]) {
    const { severity, message } = (await mismatch("y[l] = x[l];", () => wrong))!;
    assert.equal(severity, "warning");
    assert.ok(message.startsWith(`y[2] is ${wrong} on the GPU, but 3 on the CPU`), message);
  }
});

Deno.test("a mismatch is a note where WGSL allows either answer", async () => {
  const setup = {
    before: `var<workgroup> n: atomic<u32>;
      @group(1) @binding(0) var image: texture_2d<f32>; @group(1) @binding(1) var near: sampler;`,
    bindings: {
      image: { tensor: "x", format: "r32float", extent: [2, 2, 1] },
      near: { sampler: {} },
    },
  } as const;
  const causes = {
    "y[atomicAdd(&n, 1)] = x[l];": /order of atomics/,
    "y[l] = textureSampleLevel(image, near, vec2(0.5), 0).x;": /filtering/,
    "y[l] = floor(x[l] / 3);": /bits or a branch/,
    "y[l] = 0; if x[l] / 3 >= 1 { y[l] = 1; }": /bits or a branch/,
  };
  for (const [body, cause] of Object.entries(causes)) {
    const { severity, message } = (await mismatch(body, (it) => it + 1, setup))!;
    assert.equal(severity, "note", body);
    assert.match(message, cause);
  }
});
