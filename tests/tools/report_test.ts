import assert from "node:assert/strict";
import type { Result, Results } from "../../bench/results/results.ts";
import { lineTable } from "../../tools/output/explanation.ts";
import { figureOf } from "../../tools/output/table.ts";
import { lineCounts } from "../../tools/report/html/findings.ts";
import { buildReport } from "../../tools/report/model.ts";
import { reportText } from "../../tools/report/render_text.ts";
import { runOf, save, stored, timedResult } from "../fixtures/results/runs.ts";
import { kgauge, temporaryFolder } from "../support/cli.ts";

const ID = "a/b/f32/4/tuned";

function markdownOf(...runs: Results[]) {
  const sources = runs.map((run, index) => ({ file: `${index}.json`, runs: [run] }));
  return reportText(buildReport(sources), true);
}

function on(name: string, results: Result[], more: Partial<Results> = {}) {
  return runOf(results, { device: { name, software: false }, ...more });
}

function assertHas(text: string, ...parts: string[]) {
  for (const part of parts) assert.ok(text.includes(part), `${part} is not in\n${text}`);
}

Deno.test("variants and a peer on their card stand side by side, each with its run", () => {
  const ours = [timedResult("a/b/f32/4/basic", 8000), timedResult(ID, 2000)];
  assertHas(
    markdownOf(runOf([timedResult("a/b/f32/4/torch", 1000)]), runOf(ours)),
    "a/b · Test device · tuned against torch: 0.500× as fast (1 slower)",
    "| case | basic (1.json) | tuned (1.json) | torch (0.json) |",
    "| f32 4 | 8.00 µs ±0.1% | 2.00 µs ±0.1% | ▸ 1.00 µs ±0.1% |",
  );
});

Deno.test("a peer on another card gives no speed-up", () => {
  const peer = on("B", [timedResult("a/b/f32/4/torch", 1000)]);
  assert.doesNotMatch(markdownOf(on("A", [timedResult(ID, 2000)]), peer), /against|▸ \d/);
});

Deno.test("a peer's file and one with no runtime are two platforms, and both say so", () => {
  const device = { name: "A", software: false, runtime: "deno" } as const;
  assertHas(
    markdownOf(
      on("A", [timedResult("a/b/f32/4/torch", 100)], { command: "torch" }),
      on("A", [timedResult(ID, 200)]),
      runOf([timedResult(ID, 300)], { device }),
    ),
    "### A · torch · 0.json",
    "### A · runtime not recorded · 1.json",
  );
});

Deno.test("the first ratio is against the fastest peer, and cases of peers alone are left out", () => {
  const peers = ["4", "8"].flatMap((size) => [
    timedResult(`a/b/f32/${size}/torch`, 8000),
    timedResult(`a/b/f32/${size}/torch-compiled`, 1000),
  ]);
  const text = markdownOf(runOf(peers, { command: "torch" }), runOf([timedResult(ID, 2000)]));
  assertHas(text, "the fastest peer: 0.500× as fast (1 slower) · tuned against torch: 4.00×");
  assert.match(text, /### Test device · 1.json[^]*### Test device · torch · 0.json/);
  assert.doesNotMatch(text, /\| f32 8 \|/);
});

Deno.test("two peers with no kernel of ours stand side by side, once", () => {
  const peer = (command: string, ns: number) =>
    runOf([timedResult(`a/b/f32/4/${command}`, ns)], { command });
  assert.equal(markdownOf(peer("torch", 100), peer("jax-js", 900)).match(/▸ 100 ns/g)!.length, 1);
});

Deno.test("a run is judged against the earlier one that shares the most ids with it", () => {
  const both = (ns: number) => runOf([timedResult(ID, ns), timedResult("a/b/f32/8/tuned", ns)]);
  assertHas(
    markdownOf(both(100), runOf([timedResult(ID, 200)]), both(300)),
    "2.json against 0.json",
  );
});

Deno.test("no variant wins within the noise", () => {
  const pair = (ns: number, spread: number) =>
    markdownOf(
      runOf([timedResult(ID, 1000, {}, spread), timedResult("a/b/f32/4/x", ns, {}, spread)]),
    );
  assert.doesNotMatch(pair(1030, 0.002), /▸ \d/);
  assert.doesNotMatch(pair(1200, 0.4), /▸ \d/);
  assert.match(pair(1200, 0.002), /▸ 1.00 µs/);
});

Deno.test("rates are those of the result's own time and run, furthest from the roof first", () => {
  const roofs = (copyBytesPerSecond: number) => ({
    copyBytesPerSecond,
    flopsPerSecond: 2 * copyBytesPerSecond,
  });
  const heavy = timedResult("a/c/f32/4/tuned", 4000, { flops: 24_000 });
  assertHas(
    markdownOf(
      on("Slow", [timedResult(ID, 2000), heavy], { roofs: roofs(5e9) }),
      on("Fast", [timedResult(ID, 2)], { roofs: roofs(8e12) }),
    ),
    "### Slow · 0.json",
    "| a/c/f32/4/tuned | 4.00 µs ±0.1% | 2.00 | 6.00 | 60% | arithmetic |\n" +
      `| ${ID} | 2.00 µs ±0.1% | 4.00 | 0.500 | 80% | memory |\n\n### Fast · 1.json`,
    `| ${ID} | 2.00 ns ±0.1% | 4000 | 500 | 50% | memory |`,
  );
});

Deno.test("a failed or unchecked result is never a time or a rate", () => {
  const rate = { value: 777, unit: "GB/s" };
  const wrong = (id: string, status: "fail" | "unchecked") =>
    timedResult(id, 777, { status, rate, bytes: 777 * 777 });
  const cell = "a/b/f32/4/basic@workgroupSize=64,workgroups=";
  const text = markdownOf(
    runOf([wrong(ID, "fail"), wrong("a/b/f32/4/torch", "unchecked")]),
    runOf([wrong("probes/copy/f32/4/plain", "fail")], { command: "peaks" }),
    runOf([wrong(`${cell}8`, "fail"), timedResult(`${cell}cover`, 900)], { command: "sweep" }),
  );
  assert.doesNotMatch(text, /777|against/);
  assertHas(text, "| f32 4 | wrong result | unchecked |", "900 ns");
});

Deno.test("the matrix puts disagreements first, and judges only runs on one card", () => {
  const other = "a/b/f32/8/tuned";
  assertHas(
    markdownOf(
      on("A", [timedResult(ID, 100), timedResult(other, 100)]),
      on("A", [timedResult(ID, 200), { id: other, status: "fail" }, timedResult("new/x", 1)]),
      on("B", [timedResult(ID, 300)]),
    ),
    "2 ids in more than one run · 1 passed in one and failed in another",
    "| id | A · 0.json | A · 1.json | 1.json against 0.json | B · 2.json |",
    `| ${other} | 100 ns ±0.1% | wrong result | newly failing | not run |\n` +
      `| ${ID} | 100 ns ±0.1% | 200 ns ±0.1% | 2.00× slower | 300 ns ±0.1% |\n\n`,
  );
});

Deno.test("the later run by date is the current one, whatever the order of the files", () => {
  const basic = timedResult("a/b/f32/4/basic", 900);
  assertHas(
    markdownOf(
      runOf([basic, { id: ID, status: "fail" }], { created: "2026-02-01T00:00:00Z" }),
      runOf([basic, timedResult(ID, 100)], { created: "2026-01-01T00:00:00Z" }),
    ),
    "newly failing",
    "| f32 4 | 900 ns ±0.1% | wrong result |",
  );
});

Deno.test("runtimes are told apart, and so are two browsers that give one name", () => {
  const under = (runtime: "deno" | "dawn" | "browser", runtimeVersion: string, ns: number) =>
    runOf([timedResult(ID, ns)], {
      device: { name: "A", software: false, runtime, runtimeVersion },
    });
  assertHas(
    markdownOf(under("deno", "2", 100), under("dawn", "1", 200)),
    "| id | Deno 2 · 0.json | Dawn 1 · 1.json | 1.json against 0.json |",
    "Kernels · A · 1 id",
  );
  const browsers = markdownOf(
    under("browser", "Safari 26", 100),
    under("browser", "Safari 26", 900),
  );
  assertHas(browsers, "A · Safari 26 (1.json)");
  assert.doesNotMatch(browsers, /against/);
});

Deno.test("one run counts once, under any name", async () => {
  using folder = temporaryFolder();
  const run = runOf([timedResult(ID, 100)]);
  const paths = [
    save(folder, "a.json", run),
    `${folder.path}/./a.json`,
    save(folder, "b.json", run),
  ];
  const { stdout } = await kgauge(["report", ...paths]);
  assert.equal(stdout.match(/1 passed/g)!.length, 1);
});

Deno.test("a file is named by as few folders as tell it from the others", async () => {
  using folder = temporaryFolder();
  const paths = ["old", "new"].map((name, index) => {
    Deno.mkdirSync(`${folder.path}/${name}`);
    return save(folder, `${name}/run.json`, runOf([timedResult(ID, 100 + index)]));
  });
  assert.match((await kgauge(["report", ...paths])).stdout, / new\/run.json against old\/run.json/);
});

Deno.test("each failure stands under its cause, and a finding over its source line", () => {
  const race = {
    kind: "race",
    severity: "error",
    file: "k.wgsl",
    line: 7,
    source: "  t = 1;",
  } as const;
  const fault = { kind: "compiler-fault", severity: "error", message: "remainder" } as const;
  const text = markdownOf(runOf([
    { id: "a/wrong", status: "fail", reason: "y is off" },
    { id: "a/broken", status: "fail", reason: "the GPU failed while compiling k: no" },
    { id: "a/known", status: "fail", reason: "got 4", findings: [fault] },
    ...["x", "y"].map((id): Result => ({
      id,
      status: "fail",
      findings: [{ ...race, message: id }],
    })),
    {
      id: "a/weak",
      status: "pass",
      findings: [{ ...fault, kind: "weak-case", severity: "warning" }],
    },
  ]));
  for (
    const pattern of [
      /5 failed \(wrong result: 1, does not compile: 1, compiler fault: 1, unsafe: 2\)/,
      /### Wrong results.*\n\n- a\/wrong on .*\n.*y is off\n\n###/,
      /### Shaders that do not compile.*\n\n- a\/broken /,
      /### Faults of the shader compiler.*\n\n- a\/known /,
      /### Faults in shaders.*\n\n- x, y on .*\n {2}- k.wgsl:7: error: race: x\n {2}- t = 1;/,
      /### Warnings.*\n\n- a\/weak /,
    ]
  ) assert.match(text, pattern);
});

Deno.test("without -o, every stored format prints as tables", async () => {
  const names = ["bench", "peaks", "selftest", "sweep"].map((it) => `schema1_${it}.json`);
  const { code, stdout } = await kgauge(["report", ...[...names, "deno_bench.json"].map(stored)]);
  assert.equal(code, 0);
  for (
    const table of [/basic +float4 +tuned/, / 8 +cover$/m, / GFLOP\/s ±/, / native +pass/, /p75/]
  ) {
    assert.match(stdout, table);
  }
});

Deno.test("a failed benchmark of deno bench is a failure; a newer version is refused", async () => {
  using folder = temporaryFolder();
  const results = [{ failed: { message: "it is wrong" } }];
  const benches = [{ origin: "file:///a.ts", group: null, name: "sum", baseline: false, results }];
  const output = { version: 1, runtime: "Deno", cpu: "CPU", benches };
  const { stdout } = await kgauge(["report", save(folder, "a.json", output)]);
  assert.match(stdout, /^- sum on a.json\n +- it is wrong/m);
  const newer = await kgauge(["report", save(folder, "a.json", { ...output, version: 2 })]);
  assert.equal(newer.code, 2);
  assert.match(newer.stderr, /version 2 of the deno bench format/);
});

Deno.test("-o never replaces results, nor an old page when a file is bad", async () => {
  using folder = temporaryFolder();
  const good = save(folder, "run.txt", runOf([]));
  const other = save(folder, "other.json", runOf([]));
  const page = save(folder, "old.html", "old");
  const attempts = [[good, "-o", good], [good, "-o", other], [good, page, "-o", page + "x"], [
    save(folder, "bad.json", {}),
    "-o",
    page,
  ]];
  const contents = () => [good, other, page].map((path) => Deno.readTextFileSync(path));
  const before = contents();
  for (const args of attempts) assert.equal((await kgauge(["report", ...args])).code, 2);
  assert.deepEqual(contents(), before);
  assert.equal([...Deno.readDirSync(folder.path)].length, 4);
});

Deno.test("times that were not taken alike say so, across runs and against a peer", () => {
  const warm = { cache: "warm", timer: "host", bytes: 5 } as const;
  const cold = runOf([timedResult(ID, 200, { cache: "cold", timer: "gpu" })]);
  assertHas(
    markdownOf(cold, runOf([timedResult(ID, 100, warm)])),
    "2.00× faster (not comparable)",
    "Warning: 1.json against 0.json: the cache state differs in 1 of the cases: cold against warm",
    "the timer differs",
    "the bytes moved differ",
  );
  const peer = runOf([timedResult("a/b/f32/4/torch", 100, warm)]);
  assertHas(markdownOf(cold, peer), "Warning: the cache state differs");
});

Deno.test("a self-test from before faults were named blames the compiler for the known one alone", () => {
  const failing = (got: number) => {
    const reason =
      `remainder: with a = -77, b = 5, shift = 4 in lane 1 of iteration 1, got ${got}, ` +
      "wanted -2 (6152 wrong in all)";
    const id = "probes/integers/i32/32-bit/native";
    return markdownOf(runOf([{ id, status: "fail", reason }], { command: "selftest" }));
  };
  assertHas(failing(4), "(compiler fault: 1)", "naga, is at fault and not the card");
  assertHas(failing(3), "(wrong result: 1)");
});

Deno.test("a check lists its kernels, runs have their times, and peaks have distinct names", () => {
  const peak = (sums: string) =>
    timedResult(`p/matrix/f16/8x8,sums=${sums}/tile`, 9, { rate: { value: 1, unit: "GFLOP/s" } });
  assertHas(
    markdownOf(
      runOf([{ id: ID, status: "pass", error: { maxAbs: 1e-7, maxUlp: 2 } }], { command: "check" }),
      runOf([peak("f16"), peak("f32")], { command: "peaks", created: "2026-02-01T10:20:30+01:00" }),
    ),
    `| ${ID} | pass | 2.00 | 1.0e-7 |`,
    "2026-02-01 09:20:30 UTC",
    "| matrix f16 sums=f16 |",
    "| matrix f16 sums=f32 |",
  );
});

Deno.test("a program's kernels come by their total time, and a finding names its caller", () => {
  const findings = [
    { kind: "race", severity: "warning", message: "m", caller: "app.ts:3", count: 2 } as const,
  ];
  const kernel = (name: string, calls: number, more = {}) =>
    timedResult(`inspect/${name}/main/yours`, 100, { calls, totalNs: 100 * calls, ...more });
  const text = markdownOf(
    runOf([kernel("a", 1, { findings }), kernel("b", 50)], { command: "inspect" }),
  );
  assert.match(text, /inspect\/b.* \| 50 \| 5.00 µs .*\n.*inspect\/a/);
  assertHas(text, "dispatched at app.ts:3 (2 recorded calls)");
});

Deno.test("the tables say what an inspection left unchecked", () => {
  const gaps = ["2 render passes were not checked"];
  assertHas(markdownOf(runOf([timedResult(ID, 100)], { command: "inspect", gaps })), gaps[0]);
});

Deno.test("the table and the margin mark the same lines: those from 1.5 times their ideal", () => {
  const load = { column: 1, variable: "x", space: "storage", access: "load" } as const;
  const accesses = [[149, 100], [150, 100], [199, 100], [8, 1]]
    .map(([transactions, ideal], at) => ({
      ...load,
      line: at + 1,
      requests: 1,
      transactions,
      ideal,
    }));
  const result: Result = { id: ID, status: "pass", accesses };
  const inTable = lineTable(result).rows.map((row) => row.some((it) => figureOf(it).isWarned));
  const inMargin = [...lineCounts(result).values()].map(([it]) => it.source.includes("warned"));
  assert.deepEqual([inTable, inMargin], [[false, true, true, true], [false, true, true, true]]);
});
