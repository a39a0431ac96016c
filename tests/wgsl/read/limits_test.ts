import assert from "node:assert/strict";
import { InputError, Plan } from "../../../kernels/runtime/mod.ts";
import type { Gpu } from "../../../kernels/mod.ts";
import { reflect } from "../../../wgsl/read/reflect.ts";
import { LimitError } from "../../../wgsl/read/syntax/error.ts";
import { gpuTest } from "../../support/gpu.ts";
import { elementwise, tried } from "../../tools/try/support.ts";
import { launchesOf, run, shaderOf } from "../support.ts";

const each = (count: number, make: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => make(i)).join("");
const nest = (count: number, open: string, inner: string, close: string) =>
  open.repeat(count) + inner + close.repeat(count);

/** Each is a body, declarations, and the limit that they pass. */
const PAST: [string, string, RegExp][] = [
  [`y[0] = ${nest(5000, "(", "1", ")")};`, "", /nested more than 600/],
  [`y[0] = ${nest(5000, "abs(", "1", ")")};`, "", /nested more than 600/],
  [`y[0] = ${nest(5000, "x[", "1", "]")};`, "", /nested more than 600/],
  [`unknown syntax; y[0] = ${nest(5000, "(", "1", ")")};`, "", /nested more than 600/],
  [`y[0] = ${"- ".repeat(5000)}1;`, "", /nested more than 600/],
  [`y[0] = vec2f()${".yx".repeat(5000)}.x;`, "", /nested more than 600/],
  [nest(5000, "{", "", "}"), "", /nested more than 600/],
  [`if l == 0 {}${" else if l == 1 {}".repeat(5000)}`, "", /nested more than 600/],
  [`var a: ${nest(5000, "array<", "f32", ", 1>")};`, "", /nested more than 600/],
  [`y[0] = ${nest(500, "abs(", "1", ")")};`, "", /or 320 calls/],
  [`y[0] = 1${" + 1".repeat(20000)};`, "", /over 1280 operators/],
  [`y[0] = ${nest(100, "(", "1", `${" + 1".repeat(100)})`)};`, "", /over 1280 operators/],
  ["", each(5000, (i) => `const c${i} = c${i + 1};`), /chain of over 256/],
  ["", each(5000, (i) => `alias c${i + 1} = c${i};`), /chain of over 256/],
  ["", each(5000, (i) => `struct c${i} { a: c${i + 1} }`), /chain of over 256/],
  ["", each(5000, (i) => `fn c${i}() { c${i + 1}(); }`), /chain of over 256/],
  ["", each(40, (i) => `fn c${i}() { c${i + 1}(); c${i + 1}(); }`), /calls inlined/],
  ["", each(40, (i) => `const c${i + 1} = array(c${i}, c${i});`), /limit for a value/],
  [each(40, (i) => `let c${i + 1} = array(c${i}, c${i});`), "", /limit for a value/],
  [
    "var a: c25;",
    `alias c0 = f32; ${each(25, (i) => `struct c${i + 1} { a: c${i}, b: c${i} }`)}`,
    /limit for a value/,
  ],
  ["const n = 1000000; var a: array<array<f32, n>, n>;", "", /limit for a value/],
  ["let a = array<f32, 100000000>();", "", /limit for a value/],
  ["", "var<private> a: array<f32, 100000000>;", /limit for a value/],
  [
    "let a = z;",
    "@group(1) @binding(0) var<storage> z: array<f32, 100000000>;",
    /limit for a value/,
  ],
  ["", each(2000, (i) => `@compute @workgroup_size(1) fn c${i}() {}`), /entry points/],
  [`switch l { ${each(20000, (i) => `case ${i} {}`)} default {} }`, "", /over 16383 cases/],
  [" ".repeat(3e6), "", /over 2097152 characters/],
];

Deno.test("shaders that could end a compiler's process are past a limit", () => {
  for (const [body, before, message] of PAST) {
    assert.throws(() => reflect(shaderOf(body, { before })), (error) => {
      assert.ok(error instanceof LimitError, `${error}`);
      assert.match(error.message, message);
      return true;
    }, (body + before).slice(0, 80));
  }
});

Deno.test("large buffers, tables and chains that compilers take are within the limits", () => {
  const before = `alias Big = array<f32, 100000000>; struct Whole { a: Big }
    @group(1) @binding(0) var<storage> z: Whole; fn get(p: ptr<storage, Big>) -> f32 { return p[0]; }
    const table = array(${each(20000, (i) => `${i},`)}); const c0 = 1u; ${
    each(200, (i) => `const c${i + 1} = c${i} | c${i};`)
  }`;
  assert.equal(
    reflect(shaderOf("y[0] = get(&z.a) + z.a[1]; _ = &z;", { before })).valueOf("c200"),
    1,
  );
  assert.equal(run(`y[l] = ${nest(250, "abs(", "x[l]", ")")};`).y[3], 4);
  assert.equal(
    run(`if l == 999 {}${each(250, (i) => ` else if l + 246 == ${i} { y[l] = ${i}; }`)}`).y[3],
    249,
  );
});

async function sumOf(gpu: Gpu, body: string) {
  const { dispatches } = launchesOf(body);
  using x = gpu.tensor(Float32Array.of(1, 2, 3, 4));
  using y = gpu.zeros([4]);
  using plan = new Plan(gpu, {
    label: "sum",
    inputs: { x },
    outputs: { y },
    build: () => ({ kernel: "sum", dispatches }),
  });
  plan.run({ x, y });
  return [...await y.read()];
}

gpuTest("a plan and try refuse such a shader as bad input, and run a long sum", async (gpu) => {
  const deep = nest(5000, "(", "1", ")");
  const isRefusal = (place: RegExp) => (error: Error) =>
    error instanceof InputError && place.test(error.message);
  await assert.rejects(sumOf(gpu, `y[l] = ${deep};`), isRefusal(/^test:2:608: this is nested/));
  await assert.rejects(
    tried(gpu, elementwise(`y[i] = ${deep};`), "--op relu --shape 4"),
    isRefusal(/^k.wgsl:8:610: this is nested/),
  );
  for (const terms of [700, 1250]) {
    const body = `let v = x[l]; y[l] = v${" + v * 1".repeat(terms - 1)};`;
    const answer = [1, 2, 3, 4].map((it) => it * terms);
    assert.deepEqual([await sumOf(gpu, body), run(body).y], [answer, answer]);
  }
});
