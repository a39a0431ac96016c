import assert from "node:assert/strict";
import { assertVerdicts, run } from "./support.ts";

const TILE = { before: "var<workgroup> t: array<f32, 4>; var<workgroup> n: atomic<u32>;" };

Deno.test("a write out of bounds is an error, wherever the array is", () => {
  assertVerdicts("error out-of-bounds", [
    "y[l + 1] = 1;",
    "if l == 0 { y[i32(l) - 1] += 1; }",
    "t[l + 1] = 1;",
    "var a: array<array<f32, 2>, 4>; a[0][l] = 1;",
    "var v: vec3f; v[l] = 1;",
    "let p = &y[l + 1]; put(p);",
  ], { before: `${TILE.before} fn put(p: ptr<storage, f32, read_write>) { *p = 1; }` });
  assert.deepEqual(run("y[g] = 1;", { grid: [2], length: 6 }).findings, [{
    kind: "out-of-bounds",
    severity: "error",
    message: "invocation 2 of workgroup 1 writes y[6], but y has 6 elements",
    line: 2,
    column: 1,
    dispatch: 0,
  }]);
  assertVerdicts("", ["let p = &y[l + 1]; if l < 3 { *p = 1; }"]);
});

const HELPERS = {
  before: `${TILE.before} fn relu(v: f32) -> f32 { if v > 0 { return v; } return 0; }`,
};

Deno.test("a read out of bounds is an error if an output depends on it", () => {
  assertVerdicts("error out-of-bounds", [
    "y[l] = 0 * x[l + 1];",
    "y[l] = relu(x[l + 1]);",
    "y[l] = select(1.0, 2.0, x[l + 1] > 0);",
    "y[l] = x[u32(x[l + 1]) % 4];",
    "y[l] = array(1.0, 2.0, 3.0)[l];",
    "var best = 9.0; if x[l + 1] > best { best = 10; } y[l] = best;",
    "if x[l + 1] > 0 { y[l] = 1; }",
    "var sum = 0.0; for (var i = 0.0; i < x[l + 1]; i += 1) { sum += 1; } y[l] = sum;",
    "t[l] = x[l + 1]; workgroupBarrier(); y[l] = t[3 - l];",
    "let sum = subgroupAdd(x[l + 1]); if l == 0 { y[0] = sum; }",
    ["s[l] = x[l + 1];", "y[l] = s[l];"],
  ], HELPERS);
});

Deno.test("a read out of bounds is a note if it is discarded", () => {
  assertVerdicts("note out-of-bounds", [
    "_ = x[l + 1];",
    "y[l] = select(0, x[l + 1], l < 3);",
    "y[l] = select(0, relu(x[l + 1]), l < 3);",
    "let v = relu(x[l + 1]); if l < 3 { y[l] = v; }",
    "var v = x[l + 1]; if l == 3 { v = 0; } y[l] = v;",
    "y[l] = vec2(x[l], x[l + 1]).x;",
    "y[l] = f32(u32(x[l + 1]) & select(0u, 255u, l < 3));",
    "var best = 9.0; if x[l + 1] > best && l < 3 { best = 10; } y[l] = best;",
    "var best = 9.0; if x[l + 1] > best { if l < 3 { best = 10; } } y[l] = best;",
    "if x[l + 1] > 0 { if l == 3 { return; } y[l] = 1; }",
    "for (var i = 1; i >= 0; i--) { if x[i32(l) + i] > 99 { continue; } if i == 0 { y[l] = 1; } }",
    "t[l] = x[l + 1]; workgroupBarrier(); y[l] = t[l % 3];",
    "y[l] = x[l + 1]; y[l] = 1;",
    "s[l] = x[l + 1];",
  ], HELPERS);
});

Deno.test("accesses that nothing orders are races, in either order", () => {
  assertVerdicts("error race", [
    "t[l] = x[l]; y[l] = t[(l + 1) % 4];",
    "if l == 0 { t[0] = 1; } y[l] = t[0];",
    "if l == 3 { t[0] = 1; } y[l] = t[0];",
    "y[0] = x[l];",
    "y[0] += 1;",
    "t[l] = x[l]; storageBarrier(); y[l] = t[3 - l];",
    "y[l] = x[l]; workgroupBarrier(); let v = y[3 - l]; storageBarrier(); y[l] = v;",
    "t[l] = x[l]; _ = subgroupAdd(1); y[l] = t[3 - l];",
    "let v = t[0]; let u = subgroupAdd(v); if l == 0 { t[0] = u + 1; } y[l] = v;",
    "for (var i = 0; i < 2; i++) { t[l] = x[l]; workgroupBarrier(); y[l] += t[3 - l]; }",
  ], TILE);
  assertVerdicts("error race", [
    "y[l] = x[l] + f32(w);",
    "if w == 1 { y[l] = 1; } storageBarrier(); if w == 0 && l == 0 { y[0] = y[1]; }",
    "let v = y[1]; storageBarrier(); if g == 0 { y[0] = v; } if g == 4 { y[1] = 1; }",
  ], { grid: [2] });
  assert.equal(
    run("t[l] = x[l];\nif l == 3 { y[l] = t[1]; }", TILE).findings[0].message,
    "invocation 3 of workgroup 0 reads t[1], and invocation 1 of workgroup 0 writes it at line 2; " +
      "no workgroupBarrier is between them; the value reaches an output",
  );
});

Deno.test("writing the same bits is a warning", () => {
  assertVerdicts("error race, warning race", ["if l > 1 { y[0] = 1;\nif l == 3 { y[0] = 2; } }"]);
  assertVerdicts("warning race", ["y[0] = 1;", "t[0] = 1; y[g] = t[0];"], {
    ...TILE,
    grid: [2],
    length: 8,
  });
});

Deno.test("barriers, atomics and dispatches order accesses", () => {
  assertVerdicts("", [
    "t[l] = x[g]; workgroupBarrier(); y[g] = t[3 - l];",
    "s[g] = x[g]; storageBarrier(); y[g] = s[g ^ 1];",
    "y[g] = f32(atomicAdd(&n, 1));",
    "if l == 0 { t[0] = 1; } y[g] = workgroupUniformLoad(&t[0]); t[l] = 2;",
    "y[g] = t[l]; t[l] = 1;",
    ["s[g] = x[g];", "y[g] = s[7 - g];", "s[g] = 0;"],
  ], { ...TILE, grid: [2], length: 8 });
});

Deno.test("neighbouring f16s are separate places, but a vector's components are not", () => {
  const holding = (type: string) => ({
    before: `@group(0) @binding(1) var<storage, read_write> y: array<${type}>;`,
  });
  assertVerdicts("", ["y[l] = f16(l + 1);"], holding("f16"));
  assertVerdicts("error race", ["y[l / 2] = f16(l + 1);"], holding("f16"));
  assertVerdicts("error race", ["y[0][l] = x[l];"], holding("vec4f"));
  assertVerdicts("", ["y[l].x = 1; y[l].y = 2;"], holding("vec2h"));
});

Deno.test("a barrier that some invocations miss is an error", () => {
  assertVerdicts("error non-uniform", [
    "if l == 3 { return; } workgroupBarrier();",
    "if l < 2 { workgroupBarrier(); } else { workgroupBarrier(); }",
    "if l < 2 { sync(); } else { sync(); }",
    "for (var i = 0u; i < 2; i++) { if i == l % 2 { storageBarrier(); } }",
    "for (var i = l; i < 6; i += 4) { sync(); }",
  ], { before: "fn sync() { workgroupBarrier(); }" });
  assertVerdicts("", [
    "if w == 1 { return; } for (var i = w; i < 8; i += 4) { workgroupBarrier(); }",
  ], { grid: [2] });
});

Deno.test("scratch must be written before it is read", () => {
  assertVerdicts("warning unwritten-read", ["y[l] = s[l];", "s[l] += 1;", [
    "if l < 3 { s[l] = 0; }",
    "y[l] = s[l];",
  ]]);
  assertVerdicts("", ["y[l] += 1;"]);
});

Deno.test("a loop that repeats its state is an error, and one past the budget a warning", () => {
  assertVerdicts("error endless-loop", [
    "for (var i = 8u; i >= 0u; i >>= 1) { y[l] = 1; }",
    "for (var i = 8u; i >= 0u; i >>= 1) { workgroupBarrier(); }",
    "var i = 0; while i != 7 { i = (i + 2) % 6; }",
    "while atomicLoad(&n) == 0 {}",
  ], TILE);
  assertVerdicts("warning endless-loop", ["for (var i = 0; i != -1; i += 2) {}"], {
    loopLimit: 5000,
  });
  assertVerdicts("", [
    "for (var i = 0; i < 5000; i++) {}",
    "var a: array<u32, 1>; while a[0] < 5000 { a[0]++; }",
    "while y[l] < 5000 { y[l] += 1; }",
    "if l == 3 { atomicStore(&n, 1); } while atomicLoad(&n) == 0 {}",
    "var i = 0; loop { if l == 0 { i++; t[0] = f32(i / 2000); } if workgroupUniformLoad(&t[0]) > 0 { break; } }",
  ], { ...TILE, loopLimit: 5000 });
});
