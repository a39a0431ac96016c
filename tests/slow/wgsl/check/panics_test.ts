import assert from "node:assert/strict";
import { findPanic } from "../../../../wgsl/check/panics.ts";

const UNIFORM = "@group(0) @binding(0) var<uniform> u";
const MIXED = "struct S { m: mat2x2f, v: f32 }";
const OTHER = "fn g() { var b: array<u32, 2>; f(&b[1]); }";

/** Declarations, a body, and the text at which Deno crashes, if it does. */
const SHADERS: [string, string, string?][] = [
  ["", "f(&a[l]);", "&a[l]"],
  ["", "let q = &a[1]; if l > 0 { f(q); }", "q"],
  ["struct P { u: u32, v: u32 }", "var p: P; f(&p.v);", "&p.v"],
  [OTHER, "", "&b[1]"],
  [`@compute @workgroup_size(1) ${OTHER}`, ""],
  ["", "let q = &a[l]; *q = 2u; var b = a[l]; f(&b); f(&*&b);"],
  ["", "return; f(&a[l]);"],
  ["var<workgroup> w: array<atomic<u32>, 2>;", "atomicAdd(&w[l], 1u);"],
  [`${MIXED} ${UNIFORM}: S;`, "let s = u;", "u"],
  [
    `${MIXED} ${UNIFORM}: array<S, 2>;`.replace("v: f32", "v: vec4f"),
    "let q = &u; _ = q[l];",
    "q[l]",
  ],
  [`${MIXED} ${UNIFORM}: S;`.replace("v: f32", "v: vec4f"), "let q = &u; _ = *q;", "*q"],
  [`${MIXED} ${UNIFORM}: S;`, "let q = &u; _ = (*q).v + u.m[l].x; _ = u.m;"],
  [`${MIXED} ${UNIFORM}: S; fn g() { _ = u; }`, ""],
  [`struct S { m: mat2x2f, n: mat3x2f } ${UNIFORM}: S;`, "_ = u;"],
  [`struct S { m: mat2x3f, v: f32 } ${UNIFORM}: S;`, "_ = u;"],
];

const COMPILE = `
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: Deno.args[0] });
  device.createComputePipeline({ layout: "auto", compute: { module, entryPoint: "main" } });
  console.log((await device.popErrorScope())?.message ?? "compiled");`;

// A Deno that no longer crashes fails this test, and then the refusal can go.
Deno.test("just the shaders that crash Deno are found", async () => {
  for (const [declarations, body, fatal] of SHADERS) {
    const code = `fn f(p: ptr<function, u32>) { *p = 1u; } ${declarations}
      @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) l: u32) {
        var a: array<u32, 4>; ${body}
      }`;
    const at = findPanic(code, "main")?.at;
    assert.equal(at && code.slice(at.start, at.end), fatal, code);
    if (Deno.build.os === "darwin") continue;
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: ["eval", "--no-config", COMPILE, code],
    }).output();
    assert.match(
      new TextDecoder().decode(fatal ? stderr : stdout),
      fatal ? /panicked/ : /^compiled/,
      code,
    );
  }
});
