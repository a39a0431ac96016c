import assert from "node:assert/strict";
import { sanitize, sanitizeAsync } from "../../wgsl/mod.ts";
import { launchesOf, run } from "./support.ts";

/** With no steps, the first and the last workgroup run. */
const SAMPLED = { grid: [8], length: 32, stepBudget: 0 };
/** Takes so many steps that any workgroup is cut short. */
const SLOW = "for (var i = 0u; i < 4000000000u; i++) {}";

Deno.test("a sample holds the first and the last workgroup", () => {
  const grid = [65535, 65535];
  const { coverage, findings } = run("if group.y == 65534 && w == 65534 { y[l + 1] = 1; }", {
    grid,
    stepBudget: 0,
  });
  assert.ok(coverage.run >= 2 && !coverage.whole);
  assert.equal(coverage.total, 65535 ** 2);
  assert.match(findings[0].message, /of workgroup \(65534, 65534\) writes y\[4\]/);
});

Deno.test("with steps enough, a sample is every workgroup once", () => {
  for (const grid of [[0], [1], [2], [7], [3, 5], [4, 3, 2], [64]]) {
    const length = grid.reduce((a, b) => a * b);
    const body = `y[w + ${grid[0]} * (group.y + ${grid[1] ?? 1} * group.z)] += 1;`;
    const { y, coverage } = run(body, { grid, size: 1, length: length || 1, stepBudget: 1e12 });
    assert.deepEqual([y.slice(0, length), coverage.whole], [Array(length).fill(1), true]);
  }
});

Deno.test("what a skipped workgroup might have written raises nothing, and is not trusted", () => {
  const first = `if w > 0 && w < 7 { ${SLOW} } s[g] = x[g];`;
  const options = { ...SAMPLED, loopLimit: Infinity, grid: [8] };
  const seconds = [
    "y[g] = s[g] + s[16];",
    "y[u32(s[4 + g % 24]) - 5 + 24 * (g / 24)] = 1;",
    "if s[16] == 0 { y[99] = 1; }",
    "while s[16] == 0 {}",
    "var v = 1.0; if s[16] > 0 { if l < 9 { v = 2; } } y[g] = v;",
    "y[g] = positive(s[16]);",
  ];
  const before = "fn positive(v: f32) -> f32 { if v > 0 { return 1; } return 0; }";
  for (const second of seconds) {
    const { verdicts, buffers } = run([first, second], { ...options, before });
    assert.equal(verdicts, "", second);
    assert.deepEqual(buffers.y.trusted().filter(([start]) => start < 96), [], second);
  }
  const { buffers } = run([first, "y[g] = s[g];"], options);
  assert.deepEqual(buffers.y.trusted(), [[0, 16], [112, 128]]);
});

Deno.test("a sum of atomics, and the writes of a workgroup cut short, are not trusted", () => {
  const before = "@group(0) @binding(1) var<storage, read_write> y: array<atomic<u32>>;";
  const sampled = run("atomicAdd(&y[0], 1);", { before, grid: [65535, 65535], stepBudget: 0 });
  const cut = run(`y[0] = 1; ${SLOW}`, { size: 1, stepBudget: 0, loopLimit: Infinity });
  for (const { buffers: { y }, verdicts } of [sampled, cut]) {
    assert.deepEqual([y.written(), y.trusted(), verdicts], [[[0, 4]], [], ""]);
  }
  assert.deepEqual(run("atomicAdd(&y[0], 1);", { before }).buffers.y.trusted(), [[0, 4]]);
});

Deno.test("a workgroup that waits for another runs, and is warned of", () => {
  const before = "@group(0) @binding(1) var<storage, read_write> y: array<atomic<u32>>;";
  const chain = (wait: string) =>
    `while ${wait} && atomicLoad(&y[(w + 7) % 8]) == 0 {} atomicStore(&y[w], 1);`;
  const setup = { before, size: 1, grid: [8], length: 8, stepBudget: 1e12 };
  const { verdicts, coverage } = run(chain("w > 0"), setup);
  assert.deepEqual([verdicts, coverage.whole], ["warning forward-progress", true]);
  assert.equal(run(chain("true"), setup).verdicts, "warning forward-progress");
});

Deno.test("a window onto a huge buffer is run without a copy, and inputs stay as they were", () => {
  const launches = launchesOf("y[l] = x[l] + y[l];");
  const bytes = new Uint8Array(Float32Array.of(5, 5, 5, 5).buffer);
  const offset = 2 ** 32 - 256;
  const bind = (
    y: object,
  ) => [{
    ...launches.dispatches[0],
    bindings: { ...launches.dispatches[0].bindings, y: { tensor: "y", offset: 0, size: 16, ...y } },
  }];
  const far = sanitize({
    dispatches: bind({ offset, size: 16 }),
    buffers: { ...launches.buffers, y: { size: 2 ** 32 } },
  });
  assert.deepEqual(far.buffers.y.trusted(), [[offset, offset + 16]]);
  assert.deepEqual([...new Float32Array(far.buffers.y.read(offset, 16).buffer)], [1, 2, 3, 4]);
  const near = sanitize({
    dispatches: bind({}),
    buffers: { ...launches.buffers, y: bytes },
  });
  assert.deepEqual([...new Float32Array(near.buffers.y.read().buffer)], [6, 7, 8, 9]);
  assert.deepEqual([...new Float32Array(bytes.buffer)], [5, 5, 5, 5]);
});

Deno.test("a NaN's bits survive a copy", () => {
  const body = "var a = array(bitcast<f32>(0x7f800001u + l)); y[l] = a[0];";
  assert.deepEqual([...new Uint32Array(run(body).buffers.y.read(0, 8).buffer)], [
    0x7f800001,
    0x7f800002,
  ]);
});

Deno.test("a trace shows one invocation's values", () => {
  const body = "var v = vec2(x[g] / 10, 1);\nif l > 0 { v.y += half(3); }\ny[ g ] = v.y;";
  const setup = { before: "fn half(a: f32) -> f32 { return a / 2; }", grid: [2], length: 8 };
  const { trace, traceIsCut } = run(body, { ...setup, trace: { workgroup: 1, invocation: 2 } });
  assert.deepEqual(
    trace.filter((it) => it.line > 1).map((it) => `${it.line}: ${it.target} = ${it.value}`),
    [
      "2: v = vec2(0.7, 1)",
      "3: l > 0 = true",
      "6: a = 3",
      "6: return = 1.5",
      "3: v.y = 2.5",
      "4: y[ g ] = 2.5",
    ],
  );
  assert.equal(traceIsCut, false);
  const long = run("for (var i = 0; i < 999; i++) {}", { trace: { workgroup: 0, invocation: 0 } });
  assert.deepEqual([long.trace.length, long.traceIsCut], [1000, true]);
  assert.throws(() => run(body, { ...setup, trace: { workgroup: 2, invocation: 0 } }), RangeError);
});

Deno.test("a trace marks the values that the GPU would not have", () => {
  const trace = { workgroup: 0, invocation: 0 };
  const last = (bodies: string[]) =>
    run(bodies, { ...SAMPLED, loopLimit: Infinity, trace }).trace.at(-1)!.value;
  assert.equal(last(["let v = x[99] + 1;"]), "1 (a GPU may have another value)");
  assert.match(last([`if w > 0 { ${SLOW} } s[g] = 1;`, "let v = s[16];"]), /^unknown/);
});

Deno.test("a shader that cannot be run says why", () => {
  const reasons: [body: string, before: string, reason: RegExp][] = [
    [
      "_ = textureDimensions(image);",
      "@group(1) @binding(0) var image: texture_external;",
      /texture_external is not supported/,
    ],
    ["var m: subgroup_matrix_left<bool, 8, 8>;", "", /no subgroup matrix holds bool/],
    [
      "var a: array<f32, 60000>; var b: array<f32, 60000>; var c: array<f32, 60000>;",
      "",
      /hold over 131072 numbers/,
    ],
    ["constructor(1);", "", /function constructor is not supported/],
    ["y[0] = n;", "override n: f32;", /n has no default/],
    ["y[0] = u;", "@group(1) @binding(0) var<uniform> u: f32;", /u is not bound/],
    [
      "y[0] = 1;",
      "@group(0) @binding(1) var<storage, read_write> y: array<f32, 9>;",
      /needs 36 bytes, but is bound to 16/,
    ],
    ["f();", "fn f() { f(); }", /f calls itself/],
    ["a[0] = 1;", "var<workgroup> a: array<f32, 100000000>;", /a has over 1048576 bytes/],
  ];
  for (const [body, before, reason] of reasons) {
    const expected = { name: "SanitizerError", message: reason, dispatch: 1 };
    const [first, second] = [launchesOf(""), launchesOf(body, { before })];
    const dispatches = [...first.dispatches, ...second.dispatches];
    assert.throws(() => sanitize({ ...first, dispatches }), expected, body);
  }
});

Deno.test("names that mean something to JavaScript mean nothing here", () => {
  const before =
    "fn constructor(__proto__: f32) -> f32 { let I = __proto__; return I; } override toString = 2.0;";
  assert.deepEqual(run("let R = constructor(x[l]); y[l] = R * toString;", { before }).y, [
    2,
    4,
    6,
    8,
  ]);
});

Deno.test("an asynchronous run can be aborted", async () => {
  const launches = launchesOf("for (var i = 0; i < 100000; i++) {}", { grid: [65535, 65535] });
  await assert.rejects(sanitizeAsync(launches, { signal: AbortSignal.timeout(1) }), {
    name: "TimeoutError",
  });
  assert.ok((await sanitizeAsync(launchesOf("y[l] = 1;"))).coverage.whole);
});
