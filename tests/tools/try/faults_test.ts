import assert from "node:assert/strict";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, RELU, tried } from "./support.ts";

const ARGS = "--op relu --shape 1000";
const COUNTER = "@group(1) @binding(0) var<storage, read_write> runs: atomic<u32>;";

gpuTest("a wrong shader fails, naming the first bad index", async (gpu) => {
  const faults: [string, RegExp][] = [
    [`if i != 617u { ${RELU} }`, /1 of 1000 .* index 617 .*never written/],
    [`${RELU} if i >= 40u { y[i] += 0.01; }`, /960 of 1000 .* index 40 /],
    [`${RELU} if i == 12u { x[i] = 99.0; }`, /input x was changed in 1 .* index 12: .* became 99/],
    [
      `let old = bitcast<u32>(y[i]); ${RELU} if i == 5u && old == 0u { y[i] += 1e-6; }`,
      /y varies between runs .* index 5 .*what y held before/,
    ],
  ];
  for (const [body, reason] of faults) {
    const [result] = await tried(gpu, elementwise(body), ARGS);
    assert.equal(result.status, "fail", body);
    assert.match(result.reason!, reason);
  }
});

gpuTest("variation within the tolerance fails unless it is allowed", async (gpu) => {
  const varying = (step: string) =>
    elementwise(`${RELU} if i == 9u { y[i] += f32(atomicAdd(&runs, 1u)) * ${step}; }`, COUNTER);
  const args = `${ARGS} --scratch runs=4`;
  assert.match(
    (await tried(gpu, varying("1e-6"), args))[0].reason!,
    /varies between runs.* index 9 /,
  );
  assert.equal((await tried(gpu, varying("1e-6"), `${args} --allow-variation`))[0].status, "pass");
  assert.equal((await tried(gpu, varying("0.1"), `${args} --allow-variation`))[0].status, "fail");
});

gpuTest("extreme finite inputs must be right, and written", async (gpu) => {
  const capped = elementwise("y[i] = clamp(x[i], 0.0, 10.0);");
  const [{ status, findings }] = await tried(gpu, capped, ARGS);
  assert.equal(status, "fail");
  assert.match(findings![0].message, /x = 12, got 10/);
  assert.equal((await tried(gpu, capped, `${ARGS} --range -9,9`))[0].status, "pass");
  assert.equal((await tried(gpu, capped, `${ARGS} --range -20,20`))[0].status, "fail");
  assert.equal((await tried(gpu, elementwise(RELU), `${ARGS} --strict`))[0].status, "pass");
  const skipsLarge = elementwise(`if abs(x[i]) < 1e3 { ${RELU} }`);
  assert.match((await tried(gpu, skipsLarge, ARGS))[0].findings![0].message, /never written/);
});

gpuTest("--strict fails a shader that has no reference", async (gpu) => {
  const args = "--in x=f32[9] --out y=f32[9] --strict";
  const [{ status, reason }] = await tried(gpu, elementwise(RELU), args);
  assert.deepEqual([status, reason], ["fail", "--strict needs a reference, and it has none"]);
});

gpuTest("with no reference, elements that are never written are still found", async (gpu) => {
  const args = "--in x=f32[99] --out y=f32[99] --workgroups 1";
  const [{ reason }] = await tried(gpu, elementwise(RELU), args);
  assert.match(reason!, /^y: 35 elements were never written; .* index 64 .*--workgroups/);
});

gpuTest("a list for a struct sets even the fields that would fill themselves", async (gpu) => {
  const struct = "struct P { numel: u32, n: u32 } @group(0) @binding(2) var<uniform> p: P;";
  const code = elementwise(`if p.numel == 7 && p.n == 8 { ${RELU} }`, struct);
  for (
    const flags of ["7 --set p=7,8", "7 --set p=8", "9 --set p=7,8", "9 --set p=7,0 --set n=8"]
  ) {
    assert.equal((await tried(gpu, code, `--op relu --shape ${flags}`))[0].status, "pass", flags);
  }
});

gpuTest("no tolerance is offered for a shader with a race", async (gpu) => {
  const [{ reason }] = await tried(gpu, elementwise(`${RELU} y[i / 2u] = x[i];`), ARGS);
  assert.match(reason!, /^race; y: \d+ of 1000 elements are wrong/);
  assert.doesNotMatch(reason!, /would pass|atol/);
});

gpuTest("the tolerance flags tighten and loosen", async (gpu) => {
  const scaled = (factor: string) => elementwise(`${RELU} y[i] *= ${factor};`);
  const status = async (factor: string, flags = "") =>
    (await tried(gpu, scaled(factor), ARGS + flags))[0].status;
  assert.deepEqual(
    [await status("1.00001"), await status("1.00001", " --rtol 0 --atol 0")],
    ["pass", "fail"],
  );
  assert.deepEqual([await status("1.01"), await status("1.01", " --rtol 0.02")], ["fail", "pass"]);
});

gpuTest("a sweep verifies each launch, and bypasses what the device lacks", async (gpu) => {
  const code = elementwise(`if SIZE != 32 { ${RELU} }`, "override SIZE = 64;", "SIZE");
  const results = await tried(gpu, code, `${ARGS} --sweep SIZE=32,64,65536`);
  assert.deepEqual(results.map(({ id, status }) => [id.split("/").at(-1), status]), [
    ["yours@SIZE=32", "fail"],
    ["yours@SIZE=64", "pass"],
    ["yours@SIZE=65536", "bypassed"],
  ]);
});

gpuTest(
  "default sizes are ragged, and those past the workgroup limit are bypassed",
  async (gpu) => {
    const code = elementwise(`if i < arrayLength(&y) / 4u * 4u { ${RELU} }`, "", "2");
    const results = await tried(gpu, code, "--op relu");
    assert.deepEqual(results.slice(0, 4).map(({ status }) => status), [
      "pass",
      "fail",
      "fail",
      "bypassed",
    ]);
  },
);

gpuTest("what cannot run is refused with its cause and remedy", async (gpu) => {
  const plain = elementwise(RELU);
  const withUniform = elementwise(
    `${RELU} _ = p;`,
    "struct P { numel: u32, n: u32, v: vec2f } @group(0) @binding(2) var<uniform> p: P;",
  );
  const refusals: [string, string, RegExp][] = [
    ["fn f() {\r\n  let a = nothing;\r\n}", "", /^k.wgsl:2:11: no definition/],
    ["fn f() {\n\tlet a = 1u;\n\tlet b = a + 1.0f;\n}", "", /^k.wgsl:3:10: /],
    [elementwise("_ = subgroupElect();", "enable subgroups;"), "", /known gap in Deno's/],
    ["fn f(p: ptr<workgroup, f32>) {}", "", /known gap in Deno's/],
    ["enable f16; fn f(w: u32) { let h = bitcast<vec2h>(w);\n_ = h.x; }", "", /known gap/],
    ["", "", /no @compute entry point/],
    [`${plain} @compute @workgroup_size(1) fn other() {}`, "", /--entry: main, other/],
    [plain.replace(/\bx\b(?!;)/g, "src"), "", /bound to src.*inputs x; outputs y/],
    [plain, " --bind z=x", /no variable z; it uses x, y/],
    [plain, " --bind x=w", /names on offer/],
    [plain, " --bind y=x", /x and y are both x/],
    [withUniform, "", /nothing sets p.n, p.v\./],
    [withUniform, " --set n=numel/3 --set v=0", /p.n is u32.*ceil/],
    [withUniform, " --set n=-1 --set v=0", /cannot hold -1/],
    [withUniform, " --set n=1 --set v=1,2,3", /holds 2 numbers/],
    [withUniform, " --set n=v --set v=n", /depends on itself/],
    [withUniform, " --set p=0 --set m=1", /no field or override m; it has numel, n, v/],
    [elementwise(RELU, "override N: u32;", "N"), "", /override N has no default/],
    [elementwise(RELU, "override N: u32;", "N"), " --set N=0", /k.wgsl:4:26: .*at least 1/],
    [elementwise(RELU, "override N: u32;", "N"), " --set N=65536", /65536 invocations/],
    [elementwise(RELU, "const N = 8;", "N"), " --set N=16", /declare it as an override/],
    [plain, " --workgroups 70000", /past the limit.*--per-thread/],
    [plain, " --shape 5000000", /78125 workgroups/],
    [plain, " --shape 100000x100000", /binds at most/],
    [plain, " --workgroups rows", /rows is unknown; the names on offer are numel, x, y/],
    [plain.replace("binding(1)", "binding(999)"), "", /which timing needs/],
    [
      elementwise(`${RELU} _ = t;`, "@group(1) @binding(0) var t: texture_depth_2d;"),
      "",
      /try cannot bind/,
    ],
  ];
  for (const [code, args, message] of refusals) {
    await assert.rejects(tried(gpu, code, ARGS + args), {
      name: /^(Input|Unsupported)Error/,
      message,
    });
  }
});
