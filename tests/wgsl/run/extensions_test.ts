import assert from "node:assert/strict";
import { assertVerdicts, run } from "../support.ts";

const LEFT = "subgroup_matrix_left<f32, 2, 2>";
const RIGHT = "subgroup_matrix_right<f32, 2, 2>";

Deno.test("subgroup matrices are loaded, multiplied and stored, in either form of the calls", () => {
  const answers: [string, number[]][] = [
    [
      `let a = subgroupMatrixLoad<${LEFT}, row_major>(&x, 0, 2); let b = subgroupMatrixLoad<${RIGHT}, col_major>(&x, 0, 2);
       var sums: array<subgroup_matrix_result<f32, 2, 2>, 2>;
       for (var i = 0; i < 2; i++) { sums[w] = subgroupMatrixMultiplyAccumulate(a, b, sums[w]); }
       subgroupMatrixStore<row_major>(&y, 0, subgroupMatrixScalarSubtract(sums[w], 1), 2);`,
      [9, 21, 21, 49],
    ],
    [
      `let a = subgroupMatrixLoad<${LEFT}>(&x, 0, false, 2);
       subgroupMatrixStore(&y, 0, subgroupMatrixMultiply<f32>(a, ${RIGHT}(2)), true, 2);`,
      [6, 14, 6, 14],
    ],
  ];
  for (const [body, answer] of answers) {
    const { y, verdicts } = run(body);
    assert.deepEqual([y, verdicts], [answer, ""]);
  }
  const { buffers } = run(
    `let a = subgroupMatrixLoad<subgroup_matrix_left<i8, 4, 1>, row_major>(&bytes, 0, 1);
     let sum = subgroupMatrixMultiply<subgroup_matrix_result<i32, 1, 1>>(a, subgroup_matrix_right<i8, 1, 4>(2));
     subgroupMatrixStore<row_major>(&bytes, 1, sum, 1);`,
    {
      before: "@group(1) @binding(0) var<storage, read_write> bytes: array<i32>;",
      bindings: { bytes: Int8Array.of(1, -2, 3, -128, 0, 0, 0, 0) },
    },
  );
  assert.equal(new Int32Array(buffers.bytes.read().buffer)[1], -252);
});

Deno.test("subgroup matrices are checked like any other access", () => {
  const copy = (from: string, to = "&y, 0") =>
    `subgroupMatrixStore<row_major>(${to}, subgroupMatrixLoad<${LEFT}, row_major>(${from}, 2), 2);`;
  const setup = { before: "var<workgroup> t: array<f32, 4>;" };
  assertVerdicts("error out-of-bounds", [copy("&x, 1"), copy("&x, 0", "&y, 1")]);
  assert.match(run(copy("&x, 1")).findings[0].message, /reads x\[4\], but x has 4 elements/);
  assertVerdicts("error race", [
    `t[l] = x[l]; ${copy("&t, 0")}`,
    `${copy("&x, 0", "&t, 0")} y[l] = t[l];`,
  ], setup);
  assertVerdicts("error non-uniform", [
    `if l < 2 { ${copy("&x, 0")} }`,
    copy("&x, l / 3 * 0 + l % 2 * 4"),
  ]);
  // The second row comes from a stray read, and is thrown away.
  assertVerdicts("note out-of-bounds", [
    `t[l] = x[l + 2]; workgroupBarrier();
     let a = subgroupMatrixLoad<${LEFT}, row_major>(&t, 0, 2);
     subgroupMatrixStore<row_major>(&s, 0, subgroupMatrixMultiply<f32>(a, ${RIGHT}(1)), 2);
     storageBarrier(); y[l] = s[l % 2];`,
  ], setup);
});

Deno.test("a texture's bounds and races are checked", () => {
  const setup = {
    before: `@group(1) @binding(0) var image: texture_storage_2d<r8uint, read_write>;
      fn get(t: texture_storage_2d<r8uint, read_write>, i: u32) -> f32 { return f32(textureLoad(t, vec2(i % 2, i / 2)).x); }`,
    bindings: { image: { tensor: "texels", format: "r8uint", extent: [2, 2, 1] } },
    buffers: { texels: new Uint8Array(4) },
  } as const;
  const put = "textureStore(image, vec2(l % 2, l / 2), vec4(100 * l));";
  const { y, verdicts } = run(`${put} textureBarrier(); y[l] = get(image, 3 - l);`, setup);
  assert.deepEqual([y, verdicts], [[255, 200, 100, 0], ""]);
  assertVerdicts("error race", [`${put} storageBarrier(); y[l] = get(image, 3 - l);`], setup);
  assertVerdicts("note out-of-bounds", ["textureStore(image, vec2(l, 0), vec4u(1));"], setup);
  assert.match(
    run("y[l] = get(image, l + 1);", setup).findings[0].message,
    /reads t\[0, 2\], but t has 2×2 texels; the value reaches an output/,
  );
});

Deno.test("a buffer's views have their own types and bounds", () => {
  const setup = {
    before: `@group(1) @binding(0) var<storage> raw: buffer; var<workgroup> room: buffer<16>;
      fn last(p: ptr<storage, array<f32>>) -> f32 { return p[arrayLength(p) - 1]; }`,
    bindings: { raw: Float32Array.of(1, 2, 3, 4, 5, 6) },
  };
  const answers: [string, number[]][] = [
    ["y[l] = bufferView<vec2f>(&raw, 4 * l).y + f32(bufferLength(&raw));", [26, 26, 28, 28]],
    ["let p = bufferArrayView<array<f32>>(&raw, 4, 4 * l + 4); y[l] = last(p);", [2, 3, 4, 5]],
    [
      "*bufferView<f32>(&room, 4 * l) = x[l]; workgroupBarrier(); y[l] = bufferView<vec4f>(&room, 0)[3 - l];",
      [4, 3, 2, 1],
    ],
  ];
  for (const [body, answer] of answers) {
    const { y, verdicts } = run(body, setup);
    assert.deepEqual([y, verdicts], [answer, ""], body);
  }
  assertVerdicts("error out-of-bounds", [
    "y[l] = bufferView<vec4f>(&raw, 16).x;",
    "y[l] = bufferArrayView<array<f32>>(&raw, 0, 12)[l];",
  ], setup);
});

Deno.test("a swizzle can be assigned to, and an immediate is bound to bytes", () => {
  const body =
    "var v = vec4(1.0, 2, 3, 4); v.wx = v.xw; v.zy += vec2(10, 20); v.yzx.zy[l % 2] *= scale; y[l] = v[l];";
  const setup = { before: "var<immediate> scale: f32;", bindings: { scale: Float32Array.of(2) } };
  assert.deepEqual(run(body, setup).y, [8, 22, 13, 1]);
  assertVerdicts("error race", ["if l < 2 { t.xy = vec2(x[l]); }"], {
    before: "var<workgroup> t: vec4f;",
  });
});
