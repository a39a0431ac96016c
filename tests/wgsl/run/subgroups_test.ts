import assert from "node:assert/strict";
import { sanitize } from "../../../wgsl/mod.ts";
import { launchesOf, run, type Setup } from "../support.ts";

const yOf = (body: string, setup: Setup = {}) =>
  run(body, { size: 8, length: 8, subgroupSize: 4, ...setup }).y;

Deno.test("each subgroup function gives its answer", () => {
  const answers: [string, number[]][] = [
    ["subgroupAdd(vec2(0, x[l])).y", [10, 10, 10, 10, 26, 26, 26, 26]],
    ["subgroupExclusiveMul(x[l])", [1, 1, 2, 6, 1, 5, 30, 210]],
    ["subgroupInclusiveAdd(l)", [0, 1, 3, 6, 4, 9, 15, 22]],
    ["subgroupMin(x[l]) + f32(subgroupXor(l + 1))", [5, 5, 5, 5, 17, 17, 17, 17]],
    ["subgroupAll(l < 5)", [1, 1, 1, 1, 0, 0, 0, 0]],
    ["subgroupElect()", [1, 0, 0, 0, 1, 0, 0, 0]],
    ["subgroupBallot(l % 3 == 0).x", [9, 9, 9, 9, 4, 4, 4, 4]],
    ["subgroupBroadcast(l, 2)", [2, 2, 2, 2, 6, 6, 6, 6]],
    ["subgroupShuffleXor(l, 1)", [1, 0, 3, 2, 5, 4, 7, 6]],
    ["subgroupShuffleDown(x[l], 1)", [2, 3, 4, NaN, 6, 7, 8, NaN]],
    ["subgroupShuffleUp(x[l], 2)", [NaN, NaN, 1, 2, NaN, NaN, 5, 6]],
    ["quadSwapDiagonal(l)", [3, 2, 1, 0, 7, 6, 5, 4]],
  ];
  for (const [call, answer] of answers) assert.deepEqual(yOf(`y[l] = f32(${call});`), answer, call);
});

Deno.test("lanes part at a branch, and meet again after it", () => {
  const before = "fn count() -> f32 { return subgroupAdd(1.0); }";
  const answers: [string, number[]][] = [
    ["if l < 3 { y[l] = count(); } else { y[l] = count(); } y[l] += 10 * count();", [
      83,
      83,
      83,
      85,
      85,
      85,
      85,
      85,
    ]],
    ["for (var i = 0u; i < l; i++) { y[l] = count(); } y[l] += 10 * count();", [
      80,
      87,
      86,
      85,
      84,
      83,
      82,
      81,
    ]],
    ["for (var i = 0u; i < 3; i++) { if i != l % 3 { continue; } y[l] = count(); }", [
      3,
      3,
      2,
      3,
      3,
      2,
      3,
      3,
    ]],
    ["if l < 6 { return; } y[l] = f32(subgroupBroadcastFirst(l));", [0, 0, 0, 0, 0, 0, 6, 6]],
  ];
  for (const [body, answer] of answers) {
    assert.deepEqual(yOf(body, { before, subgroupSize: 8 }), answer, body);
  }
});

Deno.test("every width and order deals each invocation one lane", () => {
  const body = "y[l] = subgroupExclusiveAdd(1.0);";
  for (const subgroupSize of [4, 8, 16, 32, 64, 128]) {
    const setup = { size: 200, length: 200, subgroupSize };
    const linear = yOf(body, setup);
    assert.deepEqual(linear, linear.map((_, i) => i % subgroupSize));
    for (const laneOrder of ["reversed", "shuffled"] as const) {
      const lanes = yOf(body, { ...setup, laneOrder });
      assert.notDeepEqual(lanes, linear);
      assert.deepEqual(lanes.toSorted(), linear.toSorted());
    }
  }
  assert.deepEqual([run(body).usesSubgroups, run("").usesSubgroups], [true, false]);
});

Deno.test("a shader that fixes its width keeps it", () => {
  const { dispatches: [dispatch], buffers } = launchesOf("y[l] = subgroupAdd(1.0);", {
    size: 16,
    length: 16,
  });
  const code = dispatch.shader.code.replace("@compute", "@compute @subgroup_size(8)");
  const { y } =
    sanitize({ dispatches: [{ ...dispatch, shader: { label: "fixed", code } }], buffers }, {
      subgroupSize: 4,
    }).buffers;
  assert.equal(new Float32Array(y.read().buffer)[0], 8);
});
