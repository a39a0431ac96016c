import assert from "node:assert/strict";
import { sanitize } from "../../../../wgsl/mod.ts";
import { launchesOf, run, type Setup } from "../../support.ts";

const TILE = "var<workgroup> t: array<f32, 4096>;";

function counted(bodies: string | string[], setup: Setup = {}) {
  const result = run(bodies, { size: 64, length: 4096, explain: true, ...setup });
  const costs = result.accesses?.map((it) =>
    `${it.access} ${it.variable} ${it.requests} ${it.transactions} ${it.ideal}`
  );
  return { ...result, costs, counts: result.counts! };
}

Deno.test("each access in the source has one entry, even if it never runs", () => {
  const { accesses, costs } = counted("y[l] += get(l) + get(2 * l); if l > 64 { t[0] = 1; }", {
    before: `${TILE} fn get(i: u32) -> f32 { return x[i]; }`,
  });
  assert.deepEqual(costs, ["load y 2 8 8", "store y 2 8 8", "store t 0 0 0", "load x 4 24 16"]);
  assert.deepEqual(accesses![2], {
    ...{ line: 2, column: 42, variable: "t", space: "workgroup", access: "store" },
    ...{ requests: 0, transactions: 0, ideal: 0, dispatch: 0 },
  });
  assert.equal(run("y[l] = 1;").accesses, undefined);
});

Deno.test("dispatches of one shader are summed, and an access out of bounds costs nothing", () => {
  const body = "y[l] = select(0, x[l + 32], l < 32);";
  const { costs, counts } = counted([body, body], { length: 64 });
  assert.deepEqual(costs, ["store y 4 16 16", "load x 4 8 8"]);
  assert.equal(counts.neededBytes, 2 * 4 * (64 + 32));
});

Deno.test("the lanes and the banks can be set, and the shader sees that width", () => {
  const passes = (setup: Setup) => counted("t[8 * l] = 1;", { before: TILE, ...setup }).costs;
  assert.deepEqual(passes({}), ["store t 2 16 2"]);
  assert.deepEqual(passes({ banks: 16 }), ["store t 2 32 4"]);
  assert.deepEqual(passes({ subgroupSize: 64, banks: 64 }), ["store t 1 8 1"]);
  assert.deepEqual(passes({ subgroupSize: 4 }), ["store t 16 16 16"]);
  const { y, counts } = counted("y[l] = subgroupAdd(1f);", { subgroupSize: 16 });
  assert.deepEqual([y[0], counts.model], [16, { lanes: 16, banks: 32 }]);
  assert.throws(() => passes({ banks: 33 }), /banks is one of .*, not 33/);
  assert.throws(() => passes({ laneOrder: "shuffled" }), RangeError);
});

Deno.test("the kernel as a whole", () => {
  const { counts } = counted(
    `t[l] = x[l]; workgroupBarrier();
    var sum = vec2f();
    for (var i = 0u; i < 10; i++) { sum = fma(sum, sum, vec2(t[i])) * 2; if i == 2 { break; } }
    if l < 8 && sum.x + 1 != 0 { y[g] = sum.y; }`,
    { before: TILE, grid: [3] },
  );
  const { instructions: _, activeShare, ...exact } = counts;
  assert.deepEqual(exact, {
    ...{ model: { lanes: 32, banks: 32 }, workgroups: 3, of: 3 },
    requestedBytes: 3 * 4 * (64 + 8),
    neededBytes: 4 * (64 + 3 * 8),
    flops: 3 * (64 * 3 * 2 * 3 + 8),
    ...{ matrixFlops: 0, barriers: 1, workgroupBytes: 4 * 4096 },
    grid: { workgroups: 3, invocations: 192 },
  });
  assert.ok(activeShare > 0.9 && activeShare < 1);
  assert.equal(counted("y[l] = x[l] + 1;", { size: 8 }).counts.activeShare, 0.25);
});

Deno.test("a subgroup matrix is one request, and its rows stand for lanes", () => {
  const body = (stride: number) =>
    `let a = subgroupMatrixLoad<subgroup_matrix_left<f32, 8, 8>>(&t, 0, false, ${stride});
    let b = subgroupMatrixLoad<subgroup_matrix_right<f32, 8, 8>>(&x, 0, false, 64);
    subgroupMatrixStore(&y, 0, subgroupMatrixMultiply<f32>(a, b), false, 8);`;
  const { costs, counts, findings } = counted(body(32), { before: TILE, size: 32 });
  assert.deepEqual(costs, ["load t 1 16 2", "load x 1 8 8", "store y 1 8 8"]);
  assert.deepEqual([counts.flops, counts.matrixFlops], [1024, 1024]);
  assert.match(findings.at(-1)!.message, /8 rows share one bank; rows of 36 would remove that/);
  assert.equal(counted(body(36), { before: TILE, size: 32 }).costs![0], "load t 1 2 2");
});

Deno.test("a sample is scaled up, and its edges are not taken as typical", () => {
  const body = `var sum = 0.0;
    for (var i = 0u; i < select(60u, 1u, w == 0 || w == 199); i++) { sum += x[l + i]; }
    y[g] = sum;`;
  const setup = { grid: [200], length: 200 * 64 };
  const [whole, sample] = [counted(body, setup), counted(body, { ...setup, stepBudget: 1 })];
  assert.ok(sample.counts.workgroups < 100 && sample.counts.of === 200);
  assert.deepEqual(sample.costs, whole.costs);
  assert.equal(sample.counts.flops, whole.counts.flops);
});

Deno.test("a dispatch that cannot be counted gives no counts, and no wrong ones", () => {
  const { accesses, counts } = counted(["y[l] = 1;", "loop { y[l] = 2; }"]);
  assert.deepEqual([accesses, counts], [undefined, undefined]);
});

Deno.test("counting changes neither the outputs nor the other findings", () => {
  const input = launchesOf("t[l] = x[l]; y[l] = t[63 - l];", {
    before: TILE,
    size: 64,
    length: 64,
  });
  const [plain, explained] = [sanitize(input), sanitize(input, { explain: true })];
  assert.equal(plain.findings[0].kind, "race");
  assert.deepEqual(explained.findings, plain.findings);
  assert.deepEqual(explained.buffers.y.read(), plain.buffers.y.read());
  assert.deepEqual([explained.steps, explained.accesses![0].requests], [plain.steps, 2]);
});

Deno.test("a texture's bytes are needed, though its requests are not counted", () => {
  const { costs, counts } = counted("y[l] = textureLoad(image, vec2(l % 4, 1), 0).x;", {
    before: "@group(1) @binding(0) var image: texture_2d<f32>;",
    bindings: { image: { tensor: "x", format: "r32float", extent: [8, 8, 1] } },
  });
  assert.deepEqual([costs, counts.neededBytes], [["store y 2 8 8"], 4 * (64 + 4)]);
});
