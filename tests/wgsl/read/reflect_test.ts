import assert from "node:assert/strict";
import { reflect } from "../../../wgsl/read/reflect.ts";
import { tokenize, withoutComments } from "../../../wgsl/read/syntax/tokens.ts";

const valueOf = (expression: string, before = "") =>
  reflect(`${before} const it = ${expression};`).valueOf("it");

Deno.test("constant expressions are exact", () => {
  const answers: [string, unknown][] = [
    ["round(64.5)", 64],
    ["round(-1.5f)", -2],
    ["u32(0.7f * 90.0f)", 63],
    ["u32(0.7 * 90.0)", 62],
    ["select(1, 2, 3 > 2)", 2],
    ["~5u ^ 1u", 4294967291],
    ["-7 / 2", -3],
    ["-7 % 2", -1],
    ["7 / 2.0", 3.5],
    ["(1 << 40) >> 38", 4],
    ["1--1", 2],
    ["0x1.8p1f + 0x.8 + 0x1f", 34.5],
    ["1e-1h", Math.f16round(0.1)],
    ["u32(1e20f)", 4294967040],
    ["i32(-1e20f)", -2147483648],
    ["bitcast<u32>(1.0f)", 0x3f800000],
    ["bitcast<u32>(0xffffffff)", 0xffffffff],
    ["bitcast<vec2h>(0x40003c00u)", [1, 2]],
    ["u32((1lu << 40) >> 39)", 2],
    ["f32(16777217li * 4294967296li + 1li)", 16777218 * 2 ** 32],
    ["vec3(1, 2.5, 3).zyx", [3, 2.5, 1]],
    ["vec4(vec2u(1), 2, 3)[2]", 2],
    ["mat2x2(1, 2, 3, 4) * vec2(1, 10)", [31, 42]],
    ["vec2(1, 10) * mat2x2(1, 2, 3, 4)", [21, 43]],
    ["determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4))", 18],
    ["array<vec2<u32>, (4 >> 1)>(vec2(1), vec2(2))[1]", [2, 2]],
    ["frexp(48.0)", { fract: 0.75, exp: 6 }],
    ["modf(-1.5f)", { fract: -0.5, whole: -1 }],
    ["ldexp(3.0, -2)", 0.75],
    ["extractBits(-8i, 2, 3)", -2],
    ["firstLeadingBit(0u)", 4294967295],
    ["pack4x8unorm(vec4(0, 1, 0.5, 2))", 0xff80ff00],
    ["dot4I8Packed(0xff02u, 0x0303u)", 3],
    ["false && 1 / 0 == 0 || true", 1],
  ];
  for (const [expression, answer] of answers) {
    assert.deepEqual(valueOf(expression), answer, expression);
  }
  assert.equal(
    valueOf("S(2, vec2(3, 4)).b.y * N", "struct S { a: u32, b: vec2u } const N = 2;"),
    8,
  );
});

Deno.test("structs are laid out as the specification's example is", () => {
  const { variables: [{ layout }] } = reflect(`
    struct A { u: f32, v: f32, w: vec2<f32>, @size(16) x: f32 }
    struct B { a: vec2f, b: vec3f, c: f32, d: f32, @align(16) e: A, f: vec3f, g: array<A, 3>, h: i32 }
    @group(0) @binding(0) var<uniform> b: B;`);
  assert.ok(layout.kind === "struct");
  assert.deepEqual(layout.members.map((it) => it.offset), [0, 16, 28, 32, 48, 80, 96, 192]);
  assert.deepEqual([layout.size, layout.align], [208, 16]);
});

Deno.test("an entry point uses what it reaches and no local hides", () => {
  const shader = reflect(`enable f16, subgroups;
    @group(0) @binding(0) var<storage> x: array<f16>;
    @group(1) @binding(1 + 1) var<storage, read_write> texture_width: array<atomic<u32>>;
    @group(0) @binding(3) var<uniform> hidden: u32;
    @id(7) override size: u32;
    override twice = size * 2;
    override spare = 0.5;
    var<workgroup> tile: array<f32, twice + 1>;
    fn read(hidden: u32) -> f16 { let x = x[hidden]; return x; }
    @compute @workgroup_size(size, 2) fn a() { tile[0] = f32(read(0)); }
    @compute @workgroup_size(1) fn b(@builtin(subgroup_size) n: u32) {
      for (var hidden = 0; hidden < 1; hidden++) {}
      _ = &texture_width;
    }`);
  const [a, b] = shader.entryPoints;
  assert.deepEqual(shader.enables, ["f16", "subgroups"]);
  assert.deepEqual(a.variables.map((it) => it.name), ["x"]);
  assert.deepEqual(b.variables.map((it) => [it.group, it.binding, it.access]), [[
    1,
    2,
    "read_write",
  ]]);
  assert.deepEqual(
    a.overrides.map((it) => [it.key, it.type, it.hasDefault]),
    [["7", "u32", false], ["twice", "u32", true]],
  );
  assert.deepEqual([a.usesSubgroups, b.usesSubgroups], [false, true]);
  assert.deepEqual(a.workgroupSize({ 7: 8 }), [8, 2, 1]);
  assert.equal(a.workgroupBytes((name) => name === "size" ? 8 : undefined), 80);
  assert.throws(() => a.workgroupSize(), { message: "the override size has no default", line: 5 });
  assert.throws(() => a.workgroupSize({ size: -1 }), /u32, which cannot hold -1/);
  assert.throws(() => shader.entryPoint(), /several entry points: a, b/);
  assert.throws(() => shader.entryPoint("c"), /no entry point c; it has a, b/);
});

Deno.test("shaders that cannot be run are still reflected", () => {
  const { variables } = reflect(`
    diagnostic(off, chromium.subgroup_matrix_uniformity);
    @group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
    var<immediate> count: u64;
    @compute @workgroup_size(32) fn main() {
      let a = subgroupMatrixLoad<subgroup_matrix_left<f16, 16, 16>, row_major>(&image, count, 1);
    }`).entryPoint();
  assert.deepEqual(variables.map((it) => [it.space, it.layout.size]), [["handle", 0], [
    "immediate",
    8,
  ]]);
});

Deno.test("errors name their cause and place", () => {
  const faults: [string, RegExp, number, number][] = [
    ["fn f() {\n  let a = ;\n}", /expected an expression, but found ";"/, 2, 11],
    ["const it = 1;\n/* /* */", /never closed/, 2, 1],
    ["#if A", /expected a declaration, but found "#"/, 1, 1],
    ["const it = 1u + 1i;", /u32 and i32 do not mix/, 1, 12],
    ["const it = b; const b = it;", /defined by itself/, 1, 25],
    ["const it = 4294967296u;", /does not fit u32/, 1, 12],
  ];
  for (const [code, message, line, column] of faults) {
    assert.throws(() => reflect(code).valueOf("it"), { name: "WgslError", message, line, column });
  }
});

Deno.test("comments nest, and leave places as they were", () => {
  assert.equal(withoutComments("a /* /* // */\n*/ b // /*\nc"), "a            \n   b      \nc");
  assert.deepEqual(tokenize("é>>=1.e3f/**/$").map((it) => it.kind), [
    "name",
    "symbol",
    "number",
    "other",
  ]);
});
