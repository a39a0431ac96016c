import assert from "node:assert/strict";
import { compilerOf, findingOf, KNOWN_FAULTS } from "../../../bench/harness/verify/known_faults.ts";
import { dispatchGroups } from "../../../bench/probes/selftest/dispatch_groups.ts";
import { CHECKS } from "../../../bench/probes/selftest/checks.ts";
import { runSelfTest, type SelfTestSettings } from "../../../bench/probes/selftest/mod.ts";
import { checkLayoutOf } from "../../../kernels/probes/checks/records.ts";
import { checkShader } from "../../../kernels/probes/mod.ts";
import type { Gpu } from "../../../kernels/runtime/mod.ts";
import { gpuTest, lowerLimits, openTestGpu } from "../../support/gpu.ts";
import { miscompiling } from "../../support/probes.ts";
import RELEASED_IDS from "../../fixtures/released_check_ids.txt" with { type: "text" };

const SMALL: SelfTestSettings = {
  batchSize: 128,
  blockSize: 64,
  iterations: 2,
  mfmaMode: "both",
  seed: 1,
};

async function start(settings: Partial<SelfTestSettings> = {}) {
  return miscompiling(await openTestGpu(), { ...SMALL, ...settings });
}

function named(filter: string) {
  return CHECKS.find(({ id }) => id.includes(filter))!;
}

function replacing(before: string | RegExp, after: string) {
  return (code: string) => {
    const changed = code.replace(before, after);
    assert.notEqual(changed, code, `the shader has no ${before}`);
    return changed;
  };
}

Deno.test("there are 99 checks in 19 groups, with the ids that were released", () => {
  const ids = CHECKS.map(({ id }) => id);
  assert.equal(new Set(ids).size, 99);
  assert.equal(new Set(CHECKS.map(({ group }) => group)).size, 19);
  assert.deepEqual(RELEASED_IDS.trim().split(/\s+/).filter((id) => !ids.includes(id)), []);
});

Deno.test("a remainder that ignores signs is found, in the smallest run, and alone", async () => {
  using test = await start({ batchSize: 64, iterations: 1 });
  const unsigned = replacing("= a % b", "= Word(Natural(a) % Natural(b))");
  for (const width of ["32-bit", "64-bit"]) {
    const { reason, findings } = await test.run(named(width), unsigned);
    // Its overflow, the least integer % -1, is not guarded as naga's is.
    assert.equal(findings, undefined);
    assert.match(
      reason!,
      /^remainder: with a = -77, b = 5, [^;]* got 4, wanted -2 \(\d+ wrong in all\)$/,
    );
  }
});

Deno.test("atomics meet real contention: a plain load and store loses updates", async () => {
  using test = await start();
  const racy = replacing(
    "return atomicAdd(&cells[cell], value);",
    "let held = atomicLoad(&cells[cell]); atomicStore(&cells[cell], held + value); return held;",
  );
  for (const filter of ["workgroup-counter", "global-integer"]) {
    assert.match(
      (await test.run(named(filter), racy)).reason!,
      /no other lane had already replaced/,
    );
  }
});

Deno.test("conversions cover every code, however small the batch", async () => {
  using test = await start({ batchSize: 64, iterations: 1 });
  const wrongAt = (code: number) =>
    replacing(
      /(decode_float8|widen_pair|unpack2x16float)\(own.code/,
      `$& ^ u32(own.code == ${code}u)`,
    );
  for (
    const [filter, code] of [["e4m3", 0xfe], ["bf16-conv", 0xff7f], ["f16-arith", 0xfbff]] as const
  ) {
    const { reason } = await test.run(named(filter), wrongAt(code));
    assert.match(reason!, new RegExp(`code = (${code}|0x${code.toString(16)}),`));
  }
});

Deno.test("a batch past one dispatch is judged to its last lane", async () => {
  using test = await start({ batchSize: 70_001, iterations: 1 });
  const { lanes, reason } = await test.run(
    named("host-comparison"),
    replacing("+ 1.0", "+ f32(x != 70000.0)"),
  );
  assert.equal(lanes, 70_016);
  assert.match(reason!, /x = 70000 in lane 70000 of iteration 1, got 140000, .*\(1 wrong in all\)/);
});

Deno.test("a shader that does not compile fails", async () => {
  using test = await start();
  const { status, reason } = await test.run(named("/sine"), replacing("sin(x)", "sine(x)"));
  assert.deepEqual([status, /compiling/.test(reason!)], ["fail", true]);
});

Deno.test("a lost device hides no later check", async () => {
  const opened: Gpu[] = [];
  const { results } = await runSelfTest({
    ...SMALL,
    checks: Array(3).fill(named("/sine")),
    open: async () => opened[opened.push(await openTestGpu()) - 1],
    onResult: () => opened[0].dispose(),
  });
  assert.deepEqual(results.map(({ status }) => status), ["pass", "fail", "pass"]);
  assert.equal(opened.length, 2);
  for (const gpu of opened) assert.throws(() => gpu.zeros([1]), /disposed of/);
});

Deno.test("a program gets each result as it finishes, and can stop within a check", async () => {
  const controller = new AbortController();
  const seen: unknown[] = [];
  const run = await runSelfTest({
    checks: ["flat-integer", "/sine", "/cosine"].map(named),
    batchSize: 2 ** 24,
    open: () => openTestGpu(),
    signal: controller.signal,
    onResult({ status }, done, total) {
      seen.push([status, done, total]);
      setTimeout(() => controller.abort(), 20);
    },
  });
  assert.deepEqual(seen, [["bypassed", 1, 3]]);
  assert.deepEqual([run.interrupted, run.results.length], [true, 1]);
});

Deno.test("settings that would judge nothing are refused", async () => {
  await assert.rejects(runSelfTest({ iterations: 0 }), /iterations must be .* 1 to 10000/);
  await assert.rejects(runSelfTest({ batchSize: NaN }), /batchSize must be/);
  await assert.rejects(runSelfTest({ blockSize: 100 }), /blockSize must be 64, 128, 256/);
});

const UNSIGNED_REMAINDER = replacing(
  "= a % b",
  "= select(Word(Natural(a) % Natural(b)), Word(0), b == Word(-1) && a == -a)",
);

/** Each fault is written into its shader, so that this holds whether or not the compiler has it. */
const SIMULATED = [
  ["32-bit", /wgpu 9674.*a - b \* \(a \/ b\)/, UNSIGNED_REMAINDER],
  ["64-bit", /wgpu 9674/, UNSIGNED_REMAINDER],
  [
    "variables-in-loops",
    /naga, is at fault and not the card.*wgpu 9489.*var sum = 0.0/,
    replacing(/( +for .*\n)((?: +var \w+: .*\n)+)/, "$2$1"),
  ],
] as const;

Deno.test("a known fault fails, and is put down to the compiler", async () => {
  using test = await start();
  for (const [filter, message, edit] of SIMULATED) {
    const { status, findings } = await test.run(named(filter), edit);
    assert.equal(status, "fail");
    assert.deepEqual(findings!.map(({ kind, severity }) => [kind, severity]), [[
      "compiler-fault",
      "error",
    ]]);
    assert.match(findings![0].message, message);
  }
});

Deno.test("a known fault excuses no other wrong answer, and none that comes and goes", async () => {
  using test = await start();
  const [[integers, , edit]] = SIMULATED;
  for (
    const change of ["remainder ^= 4", "sum ^= 4", "remainder = own.a - own.b * (own.a / own.b)"]
  ) {
    const inSomeLanes = replacing("  out.ones", `  if id.x % 16u == 1u { out.${change}; }\n$&`);
    const { status, findings } = await test.run(named(integers), (code) => inSomeLanes(edit(code)));
    assert.deepEqual([status, findings], ["fail", undefined], change);
  }
});

gpuTest("a fault is known only of the compilers that have it", (gpu) => {
  assert.equal(compilerOf(gpu), "naga");
  Object.assign(gpu.info, { runtime: "chrome" });
  assert.equal(findingOf(KNOWN_FAULTS["signed-remainder"], compilerOf(gpu)), undefined);
  assert.equal(findingOf(KNOWN_FAULTS["loop-variable"], undefined), undefined);
});

Deno.test("the way round a variable in a loop passes", async () => {
  using test = await start();
  const initialized = replacing(/var (\w+): (u32|vec2u|array<u32, 2>|Pair);/g, "var $1 = $2();");
  assert.equal((await test.run(named("variables-in-loops"), initialized)).status, "pass");
});

Deno.test("each language check catches the miscompilation that it is there for", async () => {
  using test = await start();
  const miscompilations: [string, string | RegExp, string][] = [
    [
      "variables-in-calls",
      /fn one_slot(.*\n) +var slots(.*\n)/,
      "var<private> slots$2fn one_slot$1",
    ],
    [
      "value-copies",
      "pair = Pair(pair.second, pair.first)",
      "pair.first = pair.second; pair.second = pair.first",
    ],
    ["pointers", "*chosen = own.a", "list[index] = own.a"],
    ["break-if", "break if done", "break if second > own.b % 8u"],
    ["switch-in-a-loop", "case 0u: { continue; }", "case 0u: { break; }"],
    ["short-circuits", "ask(1u, own.a) &&", "ask(1u, own.a) &"],
    ["order-of-operands", "counter + advance(own.b)", "advance(own.b) + counter"],
    [
      "order-in-assignments",
      "total += replace_total(own.b)",
      "total = replace_total(own.b) + total",
    ],
    ["shifts", "in_place >>= own.c | 32u", "in_place = 0u"],
    ["signed-overflow", "a + 1 > a", "true"],
    ["float-to-int", "Results(i32(x),", "Results(i32(i64(x)),"],
    ["bit-built-ins", "clamp(a, i32(own.b), i32(own.c))", "max(min(a, i32(own.c)), i32(own.b))"],
    ["rounding", "Results(round(x)", "Results(floor(x + 0.5)"],
    ["storage-layout", "@align(16) inner", "inner"],
    ["uniform-layout", "first: u32, pair: vec2u", "pair: vec2u, first: u32"],
    ["padding", "cells[id.x].triple =", "cells[id.x].tail = 0u; $&"],
    [
      "zeroed-workgroup",
      "  var out = Results();",
      "  words[WORDS - 1u] = 1u; workgroupBarrier();\n$&",
    ],
  ];
  for (const [filter, before, after] of miscompilations) {
    const { reason } = await test.run(named(`/${filter}`), replacing(before, after));
    assert.match(reason ?? "", /, wanted /, filter);
  }
});

Deno.test("what WGSL leaves open fails no check", async () => {
  using test = await start();
  const flushing = `fn flush(x: f32) -> f32 {
    return select(x, 0.0, ((bitcast<u32>(x) + 0x800000u) & 0x7f000000u) == 0u);
  }\n`;
  const liberties: [string, (code: string) => string][] = [
    // Subnormals, −0, infinities and NaNs all become 0.
    [
      "bf16-conv",
      (code) =>
        flushing +
        replacing(/widen_pair\(own.code\).x|bitcast<f32>\(own.bits\)/g, "flush($&)")(code),
    ],
    [
      "f16-arith",
      replacing("unpack2x16float(own.code).x", "select($&, 7.0, (own.code & 0x7c00u) == 0x7c00u)"),
    ],
    ["packed/bf16", replacing("narrow_pair(a + b)", "$& | select(0u, 0x8000u, a.x == -b.x)")],
    [
      "atomic-paths/bf16",
      replacing(
        /return (narrow_pair\(widen.*);/,
        "let sum = $1; return sum | select(0u, 0x8000u, sum % 0x10000u == 0u);",
      ),
    ],
  ];
  for (const [filter, edit] of liberties) {
    const { status, reason } = await test.run(named(filter), edit);
    assert.equal(status, "pass", reason);
  }
});

Deno.test("subgroups that are not full fail no check, but a wrong lane in one does", async () => {
  using test = await start();
  // Each run of 5 lanes of work gets a subgroup of its own, whose other lanes return at once.
  const partial = (code: string) =>
    code.replace("workgroup_size(BLOCK_SIZE)", "workgroup_size(1024)").replace(
      /id: vec3u(,\n.*) local: u32([^{]*\{)/,
      `actual: vec3u$1 index: u32$2
      let used = min(size - 1u, 5u);
      let local = index / size * used + member;
      let id = vec3u(actual.x / 1024u * BLOCK_SIZE + local);
      if member >= used || local >= BLOCK_SIZE { return; }`,
    );
  const checks = CHECKS.filter(({ id }) => /cross-lane|lane-identity|wmma\/i8/.test(id));
  for (const check of checks) {
    const { status, reason } = await test.run(check, partial);
    assert.equal(status, "pass", `${check.id}: ${reason}`);
  }
  const wrong = replacing("subgroupAdd(own.value)", "$& + i32(id.x == 37u)");
  assert.match(
    (await test.run(named("/reduction"), (code) => wrong(partial(code)))).reason!,
    /^by_builtin/,
  );
});

Deno.test("dispatches grow only as far as the measured time allows", () => {
  const sizesAt = (msPerLane: number) => {
    let clock = 0;
    const sizes = [];
    const size = { batchSize: 2 ** 19, iterations: 1 };
    for (
      const group of dispatchGroups(
        checkLayoutOf(checkShader("sin", 256).code),
        size,
        0,
        () => clock,
      )
    ) {
      sizes.push(...group.map(({ lanes }) => lanes));
      clock += group.reduce((sum, { lanes }) => sum + lanes * msPerLane, 0);
    }
    assert.equal(sizes.reduce((sum, lanes) => sum + lanes), 2 ** 19);
    return [...new Set(sizes)];
  };
  assert.deepEqual(sizesAt(1e-4), [1024, 65536]);
  assert.deepEqual(sizesAt(0.02), [1024, 4096]);
  assert.deepEqual(sizesAt(1), [1024]);
});

Deno.test("a block size past the device's limit is refused, not failed", async () => {
  const open = async () => {
    const gpu = await openTestGpu();
    lowerLimits(gpu, { workgroupSize: 128 });
    return gpu;
  };
  await assert.rejects(runSelfTest({ open }), /block size is 256, but .* hold 128/);
});
