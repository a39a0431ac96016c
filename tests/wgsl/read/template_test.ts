import assert from "node:assert/strict";
import * as fc from "fast-check";
import { filesOf } from "../../../bench/try/files.ts";
import { withConstants } from "../../../wgsl/read/template/constants.ts";
import { expand } from "../../../wgsl/read/template/expand.ts";
import { loadTemplate, roleOf } from "../../../wgsl/read/template/template.ts";
import { InputError } from "../../../kernels/mod.ts";
import { reflect } from "../../../wgsl/read/reflect.ts";
import { parse } from "../../../wgsl/read/syntax/parse.ts";
import { ModuleScope } from "../../../wgsl/read/values/module_scope.ts";

const templateOf = (text: string, others = {}) =>
  loadTemplate("dir/k.wgsl", filesOf({ "dir/k.wgsl": text, ...others }));

async function expanded(text: string, defines = {}, others = {}) {
  return expand(await templateOf(text, others), defines).code.replace(/\s+/g, " ").trim();
}

Deno.test("conditions nest, and a define from outside wins", async () => {
  const text = [
    "#define N 4u",
    "#if defined(A) && N / 3 == 1 // why",
    "  one",
    "#elif B",
    "#  ifndef C",
    "  two N",
    "#  else",
    "#    error never",
    "#  endif",
    "#else",
    "  three",
    "#endif",
  ].join("\r\n");
  assert.equal(await expanded(text, { A: "" }), "one");
  assert.equal(await expanded(text, { A: "", N: "9", B: "" }), "two 9");
  assert.equal(await expanded(text), "three");
});

Deno.test("defines expand within each other, and leave other words alone", async () => {
  const text =
    "#define T vec4<S>\n#define S f16\n#define f f + \\\n 1\nT TS 1.0f f {{ S }}x\n#undef S\nS";
  assert.equal(await expanded(text), "vec4<f16> TS 1.0f f + 1 f16x S");
});

Deno.test("plain WGSL keeps its lines, whatever its comments hold", async () => {
  const text = "/* notes\n# a heading {{name}}\n*/ fn f() {{ }}";
  assert.equal(expand(await templateOf(text)).code.split("\n")[2], "   fn f() {{ }}");
});

Deno.test("a place leads back through includes and defines", async () => {
  const others = {
    "lib/a.tmpl": '#pragma once\n#include "b.tmpl"',
    "lib/b.tmpl": "\nLONG x LONG y",
  };
  const text = '#define LONG z\n#include "../lib/a.tmpl"\n#include "../lib/a.tmpl"\nend';
  const source = expand(await templateOf(text, others));
  assert.equal(source.code, "\nz x z y\nend");
  assert.deepEqual(source.locate(2, 7), {
    file: "lib/b.tmpl",
    line: 2,
    column: 13,
    source: "LONG x LONG y",
  });
  assert.deepEqual([source.locate(2, 5).column, source.locate(3, 1).line], [8, 4]);
});

Deno.test("a fault in a template names its line", async () => {
  const bomb = Array.from({ length: 40 }, (_, i) => `#define M${i} M${i + 1} M${i + 1}`).join("\n");
  const faults: [string, RegExp][] = [
    ["\n#if 1", /k.wgsl:2:1: this has no #endif/],
    ["#endif", /1:1: #endif has no #if/],
    ["#if 1\n#else\n#elif 1\n#endif", /3:1: #elif comes after #else/],
    ["#if 1 +\n#endif", /1:1: it ends too soon/],
    ["let a = {{size}};", /1:9: nothing defines {{size}}/],
    ['#include "gone.tmpl"', /1:1: cannot read dir\/gone.tmpl/],
    ['#include "k.wgsl"', /includes itself/],
    ["#define F(x) x", /takes arguments/],
    ["#import x", /#import is unknown/],
    [`${bomb}\nM0`, /41:1: defines may nest/],
  ];
  for (const [text, message] of faults) await assert.rejects(expanded(text), { message });
  assert.equal(await expanded('#ifdef X\n#include "gone.tmpl"\n#endif'), "");
});

Deno.test("a template that would exhaust memory or the stack is refused, in a short message", async () => {
  const lines = (length: number, line: (i: number) => string) =>
    Array.from({ length }, (_, i) => line(i)).join("\n");
  const doubled = lines(18, (i) => `#define M${i + 1} M${i}+M${i}`);
  const nested = lines(60, (i) => `#define M${i} ${"(".repeat(50)}M${i + 1}${")".repeat(50)}`);
  const faults: [string, RegExp][] = [
    [`#define M0 ${"x".repeat(5000)}\n${doubled}\nM18`, /20:1: the defines expand to over 16 MiB/],
    [`#define M0 1${" ".repeat(5000)}+1\n${doubled}\n#if M18`, /expand to over 16 MiB/],
    [`#if ${"(".repeat(990)}`, /nested more than 100 deep/],
    [`${nested}\n#if M0`, /nested more than 100 deep/],
    [`#if ${"vec4(".repeat(20)}1${")".repeat(20)}`, /over 65536 numbers/],
    [`${"x ".repeat(5000)}{{gone}}${" y".repeat(5000)}`, /…( x)+ {{gone}}( y)+ ?…\n/],
  ];
  for (const [text, pattern] of faults) {
    const error = await expanded(text).catch((error) => error);
    assert.ok(error instanceof InputError && error.message.length < 600, String(error));
    assert.match(error.message.replace("…x", "… x"), pattern);
  }
});

Deno.test("any template expands or is refused", async () => {
  const words =
    "#if #ifdef #else #elif #endif #define #undef #include A B {{A}} ( \\ /* */ \n \n \n";
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...words.split(" "))),
      (parts) => expanded(parts.join(" ")).then(() => true, (error) => error instanceof InputError),
    ),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("a swept const keeps its type and the shader's lines", async () => {
  const text =
    "const A = 8u;\nconst B: i32 =\n 1;\nconst C = 1.5;\nconst D = false; // const A = 1;";
  const { code } = withConstants(expand(await templateOf(text)), { A: 16, B: -3, C: 2, D: 1 });
  const [{ valueOf }, scope] = [reflect(code), new ModuleScope(parse(code))];
  assert.deepEqual(
    [...scope.module.declarations.values()]
      .map((it) => [valueOf(it.name), scope.typeOf(it).name, scope.placeOf(it).line]),
    [[16, "u32", 1], [-3, "i32", 2], [2, "abstract-float", 4], [1, "bool", 5]],
  );
});

Deno.test("a name's role follows from the template", async () => {
  const template = await templateOf(
    "#if FAST\n#endif\nconst TILE = {{T}}; override WG = WIDE; struct P { n: u32 }",
  );
  assert.deepEqual(
    ["FAST", "T", "WIDE", "TILE", "WG", "n", "other"].map((name) => roleOf(template, name)),
    ["define", "define", "define", "const", "setting", "setting", undefined],
  );
});

Deno.test("arithmetic in a define from outside stays whole", async () => {
  const template = await loadTemplate("k", filesOf({ k: "64 / {{area}}, {{eps}}f, {{size}}" }));
  const { code } = expand(template, { area: "side*side", side: "4", eps: "1e-5", size: "8,area" });
  assert.equal(code, "64 / (4*4), 1e-5f, 8,(4*4)");
});
