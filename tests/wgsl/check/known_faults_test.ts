import assert from "node:assert/strict";
import { type Compiler, faultsMetBy, KNOWN_FAULTS } from "../../../wgsl/check/known_faults.ts";

function met(body: string, compiler: Compiler = "naga") {
  return faultsMetBy(`fn f() {\n${body}\n}`, compiler).map(({ fault, line, column }) =>
    `${fault === KNOWN_FAULTS["loop-variable"] ? "var" : "%"} ${line}:${column}`
  );
}

Deno.test("a var with no initializer is a suspect only within a loop", () => {
  assert.deepEqual(met("for (;;) { var sum: f32; }"), ["var 2:12"]);
  assert.deepEqual(met("while a { if b {\n var sums: array<f32, 4>; } }", "Tint"), ["var 3:2"]);
  assert.deepEqual(met("loop { for (var k: u32; k < 4; k++) {} }"), ["var 2:13"]);
  for (
    const harmless of [
      "var sum: f32; for (var k: u32; k < 4; k++) { var x = 1.0; } if a { var y: f32; }",
      "loop { var v: vec2<f32>= vec2f(); /* var x: f32; */ }",
    ]
  ) assert.deepEqual(met(harmless), []);
});

Deno.test("a % is a suspect only among signed integers, and only under naga", () => {
  assert.deepEqual(met("let r = i32(a) % 5;"), ["% 2:16"]);
  assert.deepEqual(met("let r = i32(a) % 5;", "Tint"), []);
  assert.deepEqual(met("let r = a % 5u;"), []);
});
