import assert from "node:assert/strict";
import { assertVerdicts, run } from "../support.ts";

const SETUP = {
  before: `var<workgroup> t: u32; var<private> own: u32;
    fn sync_if(test: bool) { if test { workgroupBarrier(); } }
    fn set(p: ptr<function, u32>, v: u32) { *p = v; }
    fn sync_on(p: ptr<function, u32>) { if *p < 9 { workgroupBarrier(); } }
    fn twice(v: u32, unused: u32) -> u32 { return 2 * v; }`,
};

Deno.test("a barrier that these inputs reach uniformly is an error if others might not", () => {
  assertVerdicts("error non-uniform", [
    "if l > 9 { return; } workgroupBarrier();",
    "if t == 0 { workgroupBarrier(); }",
    "if own == 0 { storageBarrier(); }",
    "if y[0] == 0 { workgroupBarrier(); }",
    "for (var i = l; i < 8; i += 4) { workgroupBarrier(); }",
    "for (var i = 0; i < 2; i++) { workgroupBarrier(); if l > 9 { break; } }",
    "var a = 0u; var b = 0u; for (var i = 0; i < 2; i++) { sync_if(a < 9); a = b; b = l; }",
    "var v = vec2(l); v.x = 0; sync_if(v.x == 0);",
    "var v = 0u; set(&v, l); sync_on(&v);",
    "var v = 0u; if l > 9 { v = 1; } sync_if(v == 0);",
    "var v = 0u; let p = &v; *p = twice(l, 0); sync_if(v < 9);",
    "_ = l < 9 && workgroupUniformLoad(&t) == 0;",
    "switch l { case 9 { return; } default {} } workgroupBarrier();",
  ], SETUP);
  const [{ message, line }] = run("let n = t;\nif n == 0 { workgroupBarrier(); }", SETUP).findings;
  assert.equal(line, 3);
  assert.match(
    message,
    /^Chrome refuses this workgroupBarrier, since it depends on t at line 2, .*workgroupUniformLoad/,
  );
});

Deno.test("what the analysis can show to be uniform is clean", () => {
  assertVerdicts("", [
    "if w > 9 || x[w] < 0 || arrayLength(&y) == 0 { return; } workgroupBarrier();",
    "if l > 1 { y[l] = 1; } workgroupBarrier();",
    "for (var i = 0u; i < l; i++) { if i == 1 { break; } } workgroupBarrier();",
    "switch l { case 1 { break; } default {} } workgroupBarrier();",
    "if workgroupUniformLoad(&t) == 0 { workgroupBarrier(); }",
    "var v = l; v = 0; sync_if(v == 0);",
    "var v = l; set(&v, w); sync_on(&v);",
    "sync_if(twice(w, l) < 9);",
    "loop { workgroupBarrier(); break; if l > 9 { return; } }",
  ], SETUP);
});

Deno.test("a subgroup function that Chrome would refuse is a warning", () => {
  const divergent = "if l < 2 { y[l] = subgroupAdd(1.0); }";
  assertVerdicts("warning non-uniform", [
    divergent,
    divergent.replace("l < 2", "subgroupAny(l < 2)"),
  ]);
  assertVerdicts("", [
    `@diagnostic(off, subgroup_uniformity) { ${divergent} }`,
    "if subgroupAny(w < 2) { y[l] = subgroupAdd(1.0); }",
  ]);
});
