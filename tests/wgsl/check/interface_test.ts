import assert from "node:assert/strict";
import type { Check } from "../../../wgsl/check/check.ts";
import { mismatchWith } from "../../../wgsl/compare.ts";
import { sanitize } from "../../../wgsl/mod.ts";
import { launchesOf, run, type Setup } from "../support.ts";

Deno.test("a check can group accesses into the requests that subgroups make", () => {
  const requests = new Map<string, number[]>();
  const check: Check = {
    needs: { paths: true },
    watch: (dispatch) => ({
      access: (site, { variable }) =>
        variable.name !== "x" ? undefined : (offset) => {
          const { subgroup, path, depth } = dispatch.current;
          const key = [subgroup, ...path.slice(0, depth), site.id].join();
          requests.set(key, [...requests.get(key) ?? [], offset / 4]);
        },
    }),
  };
  const body = "for (var i = 0u; i < 2; i++) { if l % 2 == i { y[l] = get(l) + get(7 - l); } }";
  const before = "fn get(i: u32) -> f32 { return x[i]; }";
  run(body, { before, size: 8, length: 8, subgroupSize: 4, checks: [check] });
  assert.deepEqual([...requests.values()].map(String).sort(), [
    "0,2",
    "1,3",
    "2,0",
    "3,1",
    "4,6",
    "5,7",
    "6,4",
    "7,5",
  ]);
});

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
