import assert from "node:assert/strict";
import { assertVerdicts, run } from "../support.ts";

const SHARED = {
  before: `var<workgroup> n: atomic<u32>; var<workgroup> m: atomic<u32>; var<workgroup> last: u32;
    fn peek() -> u32 { return atomicLoad(&n); }`,
};

/** Two counters that all workgroups share, over several workgroups. */
const GLOBAL = {
  before:
    `${SHARED.before} @group(1) @binding(0) var<storage, read_write> c: array<atomic<u32>, 9>;`,
  bindings: { c: new Uint32Array(9) },
  grid: [4],
  length: 16,
};

const TOTAL = "workgroupBarrier(); y[l] = f32(atomicLoad(&n));";

Deno.test("a clear among the adds, or a total read too early, is a race", () => {
  assertVerdicts("error race", [
    `if l == 0 { atomicStore(&n, 0); } atomicAdd(&n, 1); ${TOTAL}`,
    `if l == 3 { atomicStore(&n, 0); } atomicAdd(&n, 1); ${TOTAL}`,
    "atomicAdd(&n, 1); if l == 0 { y[0] = f32(peek()); }",
    "atomicMax(&n, l); if l == 3 { y[0] = f32(atomicLoad(&n)); }",
    "atomicAdd(&n, 1); storageBarrier(); y[l] = f32(atomicLoad(&n));",
    "let slot = atomicLoad(&n); atomicAdd(&n, 1); y[slot] = 1;",
    "y[atomicAdd(&n, 1)] = 1; if l == 0 { atomicStore(&n, 0); } workgroupBarrier(); y[l] = f32(peek());",
  ], SHARED);
  assertVerdicts("error race", [
    "if g == 0 { atomicStore(&c[0], 0); } storageBarrier(); atomicAdd(&c[0], 1);",
    "atomicAdd(&c[0], 1); storageBarrier(); y[g] = f32(atomicLoad(&c[0]));",
    "atomicAdd(&n, 1); if l == 0 { atomicAdd(&c[0], atomicLoad(&n)); }",
  ], GLOBAL);
  const [{ message, line }] =
    run("atomicAdd(&n, 1);\nif l == 0 { y[0] = f32(atomicLoad(&n)); }", SHARED).findings;
  assert.equal(line, 3);
  assert.match(
    message,
    /^invocation 0 .* reads n with atomicLoad, and invocation 1 .* atomicAdd at line 2; no workgroupBarrier/,
  );
});

Deno.test("a load and a store are no update, and in a workgroup they need a barrier", () => {
  assertVerdicts("error race", [
    "if g > atomicLoad(&c[0]) { atomicStore(&c[0], g); }",
    "let slot = atomicLoad(&c[0]); atomicStore(&c[0], slot + 1); y[slot] = 1;",
    "atomicAdd(&c[0], 1); if g == 0 { atomicStore(&c[1], atomicLoad(&c[0])); }",
  ], GLOBAL);
  assertVerdicts("warning race", [
    "if l == 0 { atomicStore(&n, 7); } y[l] = f32(peek());",
    "if l == 3 { atomicStore(&n, 7); } y[l] = f32(peek());",
  ], SHARED);
});

Deno.test("right uses of atomics are clean", () => {
  const addFloat = `var old = atomicLoad(&c[0]);
    loop {
      let swap = atomicCompareExchangeWeak(&c[0], old, bitcast<u32>(bitcast<f32>(old) + x[g]));
      if swap.exchanged { break; }
      old = swap.old_value;
    }`;
  assertVerdicts("", [
    "atomicAdd(&c[g % 3], 1);",
    "y[atomicAdd(&c[0], 1)] = x[g];",
    addFloat,
    "loop { let old = atomicLoad(&c[0]); if atomicCompareExchangeWeak(&c[0], old, old + 1).exchanged { break; } }",
    "if g > atomicLoad(&c[0]) { atomicMax(&c[0], g); }",
    "if 99 - g > atomicLoad(&c[0]) { atomicMax(&c[0], 99 - g); }",
    "if atomicLoad(&c[l]) == 0 { if atomicExchange(&c[l], 1) == 0 { y[atomicAdd(&c[8], 1)] = 1; } }",
    "if peek() == 0 { atomicStore(&n, 1); } workgroupBarrier(); y[g] = f32(peek());",
    "while atomicExchange(&n, 1) == 1 {} atomicStore(&m, atomicLoad(&m) + 1); atomicStore(&n, 0);",
    "let seen = atomicLoad(&c[0]); if seen >= 8 { return; } y[atomicAdd(&c[0], 1) % 16] = 1;",
    "atomicAdd(&n, 1); _ = atomicLoad(&n);",
    `if l == 0 { last = atomicLoad(&c[0]) & 1; atomicOr(&c[0], 2); }
     if workgroupUniformLoad(&last) == 0 { return; } y[g] = 1;`,
    "if x[g] > 3 { atomicStore(&c[0], 1); }",
    "atomicAdd(&n, 1); while peek() < 4 {} y[g] = f32(atomicLoad(&n));",
    "while atomicExchange(&n, 1) == 1 {} atomicAdd(&c[0], 1); atomicStore(&n, 0);",
    "loop { let task = atomicAdd(&c[0], 1); if task >= 16 { break; } y[task] = 1; }",
    `if l == 0 { atomicStore(&n, 0); } workgroupBarrier(); atomicAdd(&n, 1); workgroupBarrier();
     if l == 0 { atomicAdd(&c[0], atomicLoad(&n)); }`,
    `atomicAdd(&c[1], g); storageBarrier();
     if l == 0 { last = u32(atomicAdd(&c[0], 1) == 3); }
     if workgroupUniformLoad(&last) == 0 { return; }
     if l == 0 { y[0] = f32(atomicLoad(&c[1])); atomicStore(&c[0], 0); }`,
    ["atomicStore(&c[0], 0);", "atomicAdd(&c[0], 1);", "y[g] = f32(atomicLoad(&c[0]));"],
  ], GLOBAL);
});

Deno.test("a workgroup that waits for another without bound is warned of", () => {
  const ticket = "if l > 0 { return; } let own = atomicAdd(&c[8], 1);";
  assertVerdicts("warning forward-progress", [
    "if l == 0 { if w > 0 { while atomicLoad(&c[w - 1]) == 0 {} } atomicStore(&c[w], 1); }",
    "if l == 0 { if w > 0 { while atomicOr(&c[w - 1], 0) == 0 {} } atomicAdd(&c[w], 1); }",
    `${ticket} if own > 0 { while atomicLoad(&c[own - 1]) == 0 {} } atomicStore(&c[own], 1);`,
    `${ticket} var spins = 0; while own > 0 && atomicLoad(&c[own - 1]) == 0 { spins++; } atomicStore(&c[own], 1);`,
    "if l == 0 { atomicAdd(&c[0], 1); while atomicLoad(&c[0]) < 4 {} }",
    "if l == 0 { while atomicExchange(&c[0], 1) == 1 {} atomicStore(&c[0], 0); }",
    `loop { if l == 0 { last = u32(w == 0 || atomicLoad(&c[max(w, 1) - 1]) > 0); } if workgroupUniformLoad(&last) > 0 { break; } }
     if l == 0 { atomicStore(&c[w], 1); }`,
  ], GLOBAL);
  assertVerdicts("", [
    `${ticket} for (var i = 0; i < 1000 && own > 0; i++) { if atomicLoad(&c[own - 1]) > 0 { break; } }
     atomicStore(&c[own], 1);`,
  ], GLOBAL);
});

Deno.test("a vec2u atomic compares its high word first", () => {
  const { findings, buffers } = run(
    "atomicStoreMax(&pairs[0], vec2(9 - l, l / 2)); atomicStoreMin(&pairs[1], vec2(9 - l, l / 2));",
    {
      before: "@group(1) @binding(0) var<storage, read_write> pairs: array<atomic<vec2u>>;",
      bindings: { pairs: Uint32Array.of(0, 0, 99, 99) },
    },
  );
  assert.deepEqual([findings, [...new Uint32Array(buffers.pairs.read().buffer)]], [[], [
    7,
    1,
    8,
    0,
  ]]);
});
