import assert from "node:assert/strict";
import { OPERATIONS } from "../../../bench/families.ts";
import type { Result } from "../../../bench/results/results.ts";
import { parseSuite } from "../../../bench/try/suite/suite.ts";
import type { Limits } from "../../../kernels/mod.ts";
import { type Draft, DraftStore } from "../../../tools/page/app/draft.ts";
import { suiteOf } from "../../../tools/page/app/draft_suite.ts";
import { withFieldNames } from "../../../tools/page/app/field_names.ts";
import { ownShaderOf, referenceOutline } from "../../../tools/page/app/own_shader.ts";
import { headline, obstacleTo } from "../../../tools/page/app/verdict.ts";
import { runOf } from "../../fixtures/results/runs.ts";

const DRAFT: Draft = {
  op: "own",
  dtype: "f32",
  code: "",
  shape: "N=9",
  workgroups: "",
  perThread: "",
};

const SHADER = `enable f16;
#define SIZE 32
struct Params { n: u32, gain: f32 }
struct Points { count: u32, at: array<vec4f> }
override steps: u32;
override fast = true;
@group(0) @binding(0) var<storage> points: Points;
@group(0) @binding(1) var<storage, read_write> halves: array<f16>;
@group(0) @binding(2) var<storage, read_write> total: atomic<i32>;
@group(0) @binding(3) var<storage, read_write> parts: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;
@group(0) @binding(5) var<storage> unused: array<f32>;
@compute @workgroup_size(SIZE) fn main() { _ = &points; _ = &halves; _ = &total; _ = &parts; _ = p; _ = steps; _ = fast; }`;

Deno.test("the form guesses from the bindings, and what was typed wins", () => {
  const fields = {
    "role halves": "inPlace",
    "role parts": "scratch",
    "value p.gain": "0.5",
    "type gone": "u8[1]",
  };
  const [[name, text]] = suiteOf({ ...DRAFT, code: SHADER, fields }).texts;
  assert.deepEqual(parseSuite(text, name, OPERATIONS).experiments, [{
    name: "kernel",
    in: { points: "f32[N,4]", halves: "f16[N]" },
    out: { halves_out: "f16[N]", total: "i32[1]" },
    size: [{ N: 9 }],
    bind: { halves: "halves,halves_out", total: "zeros,total" },
    scratch: { parts: "4*N" },
    set: { "points.count": "N", "p.n": "N", "p.gain": "0.5", "steps": "1" },
    workgroups: "N/32",
    options: {},
    shaders: [{ file: "kernel.wgsl" }],
  }]);
  assert.throws(() => suiteOf({ ...DRAFT, code: SHADER, shape: "9x9" }), /Sizes must be such as/);
});

Deno.test("a shader with a square workgroup gets a height and a width, and a fixed one no sizes", () => {
  const shaderOf = (array: string) =>
    ownShaderOf({
      ...DRAFT,
      shape: "",
      code: `struct P { width: u32, height: u32, size: vec2u }
        @group(0) @binding(0) var<storage, read_write> a: ${array};
        @group(0) @binding(1) var<uniform> p: P;
        @compute @workgroup_size(16, 8) fn main() { _ = &a; _ = p; }`,
    })!;
  const { sizes, buffers, values, workgroups } = shaderOf("array<vec2f>");
  assert.equal(sizes, "height=64,width=64; height=37,width=53");
  assert.deepEqual([buffers[0].type, workgroups], ["f32[height,width,2]", "width/16,height/8"]);
  assert.deepEqual(values.map(([, value]) => value), ["width", "height", "width,height"]);
  assert.equal(shaderOf("array<f32, 4>").sizes, "");
});

Deno.test("a type from a link cannot put code into the outline of a reference", () => {
  const fields = { "type total": "i32:[theirs()]" };
  assert.doesNotMatch(referenceOutline(ownShaderOf({ ...DRAFT, code: SHADER, fields })!), /theirs/);
});

Deno.test("a shader says what the device lacks for it", () => {
  const on = (features: "f16"[], storageBuffers: number) =>
    obstacleTo(SHADER, {
      device: runOf([]).device,
      features,
      limits: { storageBuffers } as Limits,
    });
  assert.match(on([], 8)!, /needs f16/);
  assert.match(on(["f16"], 3)!, /binds 4 storage buffers. This browser allows 4 .* needs one/);
  assert.equal(on(["f16"], 4), undefined);
});

Deno.test("the verdict is green only where there is nothing to add", () => {
  const right: Result = {
    id: "a/b/f32/4/yours",
    status: "pass",
    sanitized: { workgroups: 4, of: 4 },
  };
  const said = (more: Partial<Result>) => headline(runOf([right, { ...right, ...more }])).source;
  const finding = { kind: "limits", message: "" } as const;
  assert.match(
    said({ findings: [{ ...finding, severity: "note" }] }),
    /pass">✓ Verified on 2 of 2/,
  );
  const doubts: [Partial<Result>, RegExp][] = [
    [{ findings: [{ ...finding, severity: "warning" }] }, /with warnings/],
    [{ excused: ["a miss"] }, /with warnings/],
    [{ sanitized: { workgroups: 1, of: 4 } }, /only partly sanitized/],
    [{ sanitized: undefined }, /only partly sanitized/],
    [{ status: "bypassed" }, /1 of 2 shapes, 1 not run/],
  ];
  for (const [more, doubt] of doubts) {
    assert.match(said(more), doubt);
    assert.doesNotMatch(said(more), /pass|Verified/);
  }
});

Deno.test("messages name fields, and no flags", () => {
  const message = "N has no value; give it with --size N=1. Or use --on dawn\n3 │ i--x; --y";
  assert.equal(
    withFieldNames(message, true),
    "N has no value; give it with “Sizes” N=1.\n3 │ i--x; --y",
  );
  assert.equal(withFieldNames(message, false), "N has no value.\n3 │ i--x; --y");
});

Deno.test("two tabs keep both their drafts, and one that cannot be stored stays in memory", () => {
  const held = new Map<string, unknown>();
  let isFull = false;
  const store = {
    keys: () => [...held.keys()],
    get: (key: string) => held.get(key),
    set: (key: string, value?: unknown) => !isFull && Boolean(held.set(key, value)),
  };
  const [first, second] = [new DraftStore(store), new DraftStore(store)];
  assert.equal(first.save("a", { ...DRAFT, code: "1" }), "a");
  assert.equal(second.save("a", { ...DRAFT, code: "2" }), "a (2)");
  assert.equal(first.save("a", { ...DRAFT, code: "3" }), "a");
  isFull = true;
  first.save("b", { ...DRAFT, code: "4" });
  assert.deepEqual(first.names.map((name) => first.read(name)!.code), ["3", "2", "4"]);
  assert.deepEqual([first.hasUnstored, second.hasUnstored], [true, false]);
});
