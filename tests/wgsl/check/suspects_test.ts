import assert from "node:assert/strict";
import { sanitize } from "../../../wgsl/mod.ts";
import { assertVerdicts, launchesOf, run } from "../support.ts";

const TILE = {
  before:
    "struct P { a: f32, b: f32 } var<workgroup> t: array<f32, 4>; var<workgroup> p: array<P, 4>;",
};

Deno.test("a racy read is a note if it is discarded, whichever access comes first", () => {
  assertVerdicts("note race", [
    "t[l] = x[l]; y[l] = select(t[3 - l], 0, l < 9);",
    "let v = t[min(l + 1, 3)]; t[l] = 1; y[l] = select(0, v, l == 3);",
    "let other = p[3 - l]; p[l].b = 1; y[l] = other.a;",
  ], TILE);
  assertVerdicts(
    "error race",
    ["let v = t[min(l + 1, 3)]; t[l] = 1; y[l] = select(0, v, l == 2);"],
    TILE,
  );
});

Deno.test("a value that only keeps an if from being taken reaches what the if would change", () => {
  const before = `${TILE.before} var<private> kept: f32; fn keep() { kept = 1; }`;
  assertVerdicts("error out-of-bounds", [
    "if x[l + 1] > 0 { if l < 9 { y[l] = 1; } }",
    "if x[l + 1] > 0 { t[l] = 1; } workgroupBarrier(); y[l] = t[l];",
    "var own: array<f32, 2>; if x[l + 1] > 0 { own[l % 2] = 1; } y[l] = own[1];",
    "if x[l + 1] > 0 { keep(); } y[l] = kept;",
    "if x[l + 1] == 0 { return; } y[l] = 1;",
    "var sum = 0.0; for (var i = 0; i < 2; i++) { if x[l + 1] == 0 { continue; } sum += 1; } y[l] = sum;",
  ], { before });
  assertVerdicts("note out-of-bounds", [
    "if x[l + 1] > 0 { if l < 3 { y[l] = 1; } }",
    "if x[l + 1] == 0 { return; } if l < 3 { y[l] = 1; }",
    "if x[l + 1] > 0 { t[l] = 1; } workgroupBarrier(); y[l] = t[l % 3];",
    "var n = 0.0; while n < x[l + 1] { n += 1; } if l < 3 { y[l] = n; }",
  ], { before });
});

/** Stores an integer expression of a `good` and a `stray` word, and of `both` in one. */
const withStray = (it: string) =>
  `let good = u32(x[l]); let stray = u32(x[l + 4]); let both = good | stray << 16; y[l] = f32(${it});`;

Deno.test("a stray value that is packed into a word and masked off reaches no output", () => {
  const before = "var<workgroup> t: array<u32, 4>; fn low(w: u32) -> u32 { return w & 255; }";
  assertVerdicts("note out-of-bounds", [
    ...[
      "both & 0xffff",
      "both << 16",
      "(~both ^ good) | 0xffff0000",
      "low(both)",
      "extractBits(i32(both), 8 * (l % 2), 8)",
      "insertBits(both, good, 16, 16)",
      "unpack4xU8(pack4xU8(vec4(good, stray, good, good))).z",
      "unpack2x16float(pack2x16float(vec2(x[l + 4], x[l]))).y",
      "bitcast<vec2h>(bitcast<u32>(vec2h(f16(stray), f16(good)))).y",
      "subgroupShuffleXor(both, 1) & 0xffff",
    ].map(withStray),
    "t[l] = pack2x16unorm(vec2(x[l], x[l + 4])); workgroupBarrier(); y[l] = f32(t[3 - l] & 0xffff);",
  ], { before });
});

Deno.test("a stray value is still followed where it leaves its own bytes", () => {
  assertVerdicts(
    "error out-of-bounds",
    [
      "both & 0x1ffff",
      "both >> 16",
      "(i32(both) >> 24) & -0x1000000",
      "(both / 3) & 255",
      "(both & stray) & 255",
      "(good << (both >> 16 << 8)) & 255",
      "select(1u, 2u, both == 1) & 255",
      "array(1u, 2u, 3u, 4u, 5u)[both] & 255",
      "unpack2x16float(both).y",
      "bitcast<u32>(bitcast<f32>(both) + 1) & 255",
      "subgroupMax(both) & 255",
      "subgroupShuffle(good, both & 0xffff0003) & 255",
    ].map(withStray),
  );
});

Deno.test("an undefined value in what may be a buffer's padding is a note", () => {
  const padded = (mayBePadded: boolean) => ({
    before: "@group(0) @binding(1) var<storage, read_write> y: array<vec4f>;",
    length: 32,
    buffers: { y: { size: 128, mayBePadded } },
  });
  const upTo = (last: number) => `y[l] = sqrt(${last} - vec4(0, 1, 2, 3) - 4 * f32(l));`;
  assertVerdicts("note undefined-value", [upTo(12)], padded(true));
  assertVerdicts("error undefined-value", [upTo(11)], padded(true));
  assertVerdicts("error undefined-value", [upTo(14)], padded(false));
  assertVerdicts("error out-of-bounds", ["y[l] = vec4(0, 0, 0, x[l + 29]);"], padded(true));
});

Deno.test("a race is an error where too little ran to follow it", () => {
  const body =
    "t[l] = x[l]; var v = t[3 - l]; workgroupBarrier(); for (var i = 0u; i < 4000000000u; i++) {} y[l] = v;";
  const [{ severity, message }] =
    run(body, { ...TILE, stepBudget: 0, loopLimit: Infinity }).findings;
  assert.equal(severity, "error");
  assert.match(message, /too little of the launch ran/);
});

Deno.test("a race says when its barrier is for the other address space", () => {
  const [{ message }] = run("t[l] = x[l];\nstorageBarrier();\ny[l] = t[3 - l];", TILE).findings;
  assert.match(
    message,
    /the storageBarrier at line 3 is between them, .* t needs a workgroupBarrier/,
  );
  const [late] = run("let v = y[3 - l];\nworkgroupBarrier();\ny[l] = v + 1;").findings;
  assert.match(
    late.message,
    /the workgroupBarrier at line 3 is between them, .* y needs a storageBarrier/,
  );
  assert.equal(late.line, 2);
});

Deno.test("of many stray reads, the one that reaches an output is blamed", () => {
  for (const guilty of [0, 19, 20, 21, 47]) {
    const reads = Array.from(
      { length: 48 },
      (_, i) => `sum += select(0, x[l + 4], ${i === guilty ? "l < 9" : "l > 9"});`,
    );
    const { findings } = run(`var sum = 0.0;\n${reads.join("\n")}\ny[l] = sum;`);
    const errors = findings.filter(({ severity }) => severity === "error");
    assert.deepEqual([errors.map(({ line }) => line), findings.length], [[guilty + 3], 48]);
  }
});

Deno.test("the blame names the value, and the dispatch, that reach an output", () => {
  const body =
    "for (var i = 0u; i < 900; i++) { y[l] += select(0, x[i + 4], i == 700 && l == 2); }";
  assert.match(run(body).findings[0].message, /^invocation 2 of workgroup 0 reads x\[704\]/);

  const { dispatches: [dispatch], buffers } = launchesOf("y[l] = x[l + 1];");
  const toScratch = { ...dispatch, bindings: { ...dispatch.bindings, y: dispatch.bindings.s } };
  const blamed = (second: typeof dispatch) =>
    sanitize({ dispatches: [toScratch, second], buffers }).findings.map((it) =>
      `${it.severity} ${it.dispatch}`
    );
  assert.deepEqual(blamed(dispatch), ["error 1"]);
  assert.deepEqual(blamed({ ...dispatch, shader: { ...dispatch.shader, label: "other" } }), [
    "error 1",
    "note 0",
  ]);
});

Deno.test("an output may not depend on a built-in outside its domain, or on an inactive lane", () => {
  assertVerdicts("error undefined-value", [
    ...[
      "pow(-x[l], 2)",
      "pow(0 * x[l], 0)",
      "sqrt(-x[l])",
      "log(-x[l])",
      "inverseSqrt(-x[l])",
      "acos(x[l])",
      "atanh(x[l] + 1)",
      "acosh(x[l] - 1)",
      "atan2(0 * x[l], 0)",
      "smoothstep(x[l], x[l], 9)",
    ]
      .map((it) => `y[l] = ${it};`),
    "y[l] = max(sqrt(-x[l]), 0);",
    "y[l] = normalize(vec2(x[l] - 1)).x;",
    "y[l] = log2(vec2(1, -x[l])).y;",
    "if sqrt(-x[l]) > 0 { y[l] = 1; }",
    "y[l] = subgroupShuffleDown(x[l], 1);",
  ]);
  assertVerdicts("", [
    "y[l] = select(0, sqrt(x[l] - 3), x[l] >= 3);",
    "y[l] = log2(vec2(1, -x[l])).x;",
    "y[l] = pow(x[l] - 1, 2) + exp(1000 * x[l]) + log(x[l] - 1);",
    "y[l] = sqrt(-exp(1000 * x[l]));",
    "y[l] = refract(vec2(x[l], 0), vec2(0, 1), 2).x;",
    "var v = x[l]; for (var d = 2u; d > 0; d /= 2) { v += subgroupShuffleDown(v, d); } if l == 0 { y[0] = v; }",
  ]);
  assert.equal(
    run("y[l] = pow(2 - x[l], 2);").findings[0].message,
    "invocation 2 of workgroup 0 computes pow(-1, 2), which WGSL leaves undefined; the value reaches an output",
  );
});

Deno.test("when asked, the place that makes a NaN is blamed, and not those that pass it on", () => {
  const body = "let e = exp(99 * x[l]);\n_ = e - e;\nlet v = e / e;\ny[l] = v + 1;";
  assertVerdicts("", [body]);
  const { findings } = run(body, { nonFinite: true });
  assert.deepEqual(findings.map(({ kind, severity, line }) => [kind, severity, line]), [[
    "non-finite",
    "warning",
    4,
  ]]);
  assert.match(findings[0].message, /computes Infinity \/ Infinity, which is NaN/);
});
