import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import type { Result } from "../../bench/results/results.ts";
import { runOf, save, stored, timedResult } from "../fixtures/results/runs.ts";
import { kgauge, temporaryFolder } from "../support/cli.ts";
import { launch, Tab } from "./browsers.ts";

const HOSTILE = `</title></style></svg>"'><img src=x onerror=alert(1)><script>alert(1)<&amp;`;

/** Where a page shows a value that is no number, apart from the self-test's questions about NaN. */
function strayValues(source: string, files: string[]) {
  const questions = files
    .flatMap((file) => JSON.parse(Deno.readTextFileSync(file)).behaviour ?? [])
    .map(({ name }) => name);
  const rest = questions.reduce((text, question) => text.replace(question, ""), source);
  return rest.match(/.{0,20}(NaN|(?<!leaves )undefined|Infinity)/g) ?? [];
}

/** Writes a report of stored files and documents, and checks it in Chromium. */
function pageTest(name: string, inputs: unknown[], check: (tab: Tab) => Promise<void>) {
  Deno.test(name, async () => {
    using folder = temporaryFolder();
    const files = inputs.map((input, index) =>
      typeof input === "string" ? stored(input) : save(folder, `${index}.json`, input)
    );
    const path = `${folder.path}/report.html`;
    const { code, stderr } = await kgauge(["report", ...files, "-o", path]);
    assert.equal(code, 0, stderr);
    const markup = Deno.readTextFileSync(path).split("<script")[0];
    assert.deepEqual(strayValues(markup, files), []);
    await using browser = await launch("chrome", { webgpu: false });
    const tab = await Tab.open(browser, pathToFileURL(path).href);
    await check(tab);
    assert.deepEqual(await tab.cutOffOnPhone(), []);
    assert.equal((await tab.page.$$("script, img")).length, 1);
    assert.deepEqual(tab.problems, []);
  });
}

/** The red of the page's background, then of its text. */
async function brightness({ page }: Tab, value: string) {
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
  return await page.$eval("body", (body) => {
    const { backgroundColor, color } = getComputedStyle(body);
    return [backgroundColor, color].map((it) => Number(/\d+/.exec(it)![0]) > 128);
  });
}

pageTest("real results fill every section, in light and dark", [
  ...["bench", "sweep", "peaks", "selftest"].map((command) => `schema1_${command}.json`),
  "deno_bench.json",
], async (tab) => {
  assert.deepEqual(await tab.texts("h2"), [
    "Summary",
    "Roofline",
    "Kernels",
    "Variants",
    "Throughput",
    "Sweeps",
    "Peaks",
    "Self-test",
    "deno bench",
    "Runs",
  ]);
  assert.equal((await tab.texts("#roofline circle")).length, 1);
  assert.equal((await tab.texts("#throughput circle")).length, 6);
  assert.equal((await tab.texts("#sweeps table:has(td[style*=heat0])")).length, 2);
  const { results } = JSON.parse(await Deno.readTextFile(stored("schema1_selftest.json")));
  assert.equal((await tab.texts(".matrix .chip")).length, results.length);
  assert.deepEqual(await brightness(tab, "light"), [true, false]);
  assert.deepEqual(await brightness(tab, "dark"), [false, true]);
});

pageTest("a single bare result has no empty section", [
  runOf([timedResult("a/b/f32/4/tuned", 2000)]),
], async (tab) => {
  assert.deepEqual(await tab.texts("h2"), ["Summary", "Roofline", "Kernels", "Runs"]);
  assert.ok((await tab.texts("td")).includes("2.00 µs ±0.1%"));
  assert.ok((await tab.texts("#summary .value")).includes("4.00 GB/s"));
});

pageTest("600 results fold by operation, and a failure stays in sight", [
  runOf(Array.from({ length: 600 }, (_, index) => {
    const [operation, size] = [Math.floor(index / 40), Math.floor(index % 40 / 4)];
    const variant = ["basic", "float4", "tuned", "torch"][index % 4];
    const id = `family${operation % 3}/operation${operation}/f32/${size}/${variant}`;
    if (index === 0) return { id, status: "fail", reason: "y[3] is wrong" };
    return timedResult(id, 1000 + index, { bytes: 4096 << size });
  })),
], async (tab) => {
  assert.deepEqual(await tab.texts("#problems .reason"), ["y[3] is wrong"]);
  assert.equal((await tab.page.$$("#throughput svg")).length, 15);
  assert.equal((await tab.texts("#variants tbody tr")).length, 0);
  await tab.page.click("#variants summary");
  assert.equal((await tab.texts("#variants tbody tr")).length, 10);
  assert.equal((await tab.texts("#kernels tbody tr")).length, 12);
  await tab.page.click("#kernels .more");
  assert.equal((await tab.texts("#kernels tbody tr")).length, 600);
});

const TIMES = { "gelu/f32": 5e6, "gelu/f16": 900, "relu/f32": 20_000, "silu/f32": 20_100 };

pageTest("tables can be searched, filtered and sorted, and a dot tells its kernels", [
  runOf([
    ...Object.entries(TIMES).map(([name, ns]) => timedResult(`a/${name}/4/tuned`, ns)),
    { id: "a/elu/f32/4/tuned", status: "fail", reason: "y[3] is wrong ".repeat(20) },
  ], { roofs: { copyBytesPerSecond: 1e10, flopsPerSecond: 1e11 } }),
  runOf([timedResult("a/elu/f32/4/tuned", 5)], { device: { name: "Other", software: false } }),
], async (tab) => {
  const { page } = tab;
  const shown = async () =>
    (await tab.texts("#kernels .card:first-child td:first-child")).map((id) => id.slice(2, -8));
  assert.deepEqual(await shown(), ["elu/f32", "gelu/f32", "silu/f32", "relu/f32", "gelu/f16"]);
  await page.focus("#kernels th:nth-child(2) button");
  await page.keyboard.press("Enter");
  assert.deepEqual(await shown(), ["gelu/f16", "relu/f32", "silu/f32", "gelu/f32", "elu/f32"]);
  await page.click("[type=checkbox]");
  assert.deepEqual(await shown(), ["elu/f32"]);
  await page.click("[type=checkbox]");

  const chart = "#roofline .card:first-child .wide";
  assert.deepEqual(await tab.texts(`${chart} .labels text`), ["gelu f32", "gelu f16", "silu +1"]);
  await page.click(`${chart} circle:last-child`);
  assert.match((await tab.texts(".tip"))[0], /silu.*\n.*\n.*relu.*\n20.0 µs.* 4% of /);

  await page.type("[type=search]", "F32 gelu");
  assert.deepEqual(await shown(), ["gelu/f32"]);
  await page.locator("[type=search]").fill("a");
});

const MANY = Array.from(
  { length: 100 },
  (_, at) => timedResult(`a/gelu/bf16/${at + 1}x7/tuned`, 900),
);
const sample = (eluNs: number, siluNs: number, more: Partial<Result> = {}) => [
  timedResult("a/elu/f16/64x128/tuned", eluNs),
  timedResult("a/silu/f16/4/tuned", siluNs),
  timedResult("a/relu/f16/4/tuned", 900, more),
];

pageTest("a search matches whole words, counts, scrolls to its matches and survives Back", [
  runOf([...sample(900, 900), ...MANY]),
], async (tab) => {
  const { page } = tab;
  const found = async (query: string) => {
    await page.locator("[type=search]").fill(query);
    return (await tab.texts("#kernels td:first-child")).map((id) => id.split("/")[1]).sort();
  };
  assert.deepEqual(await found("elu"), ["elu"]);
  assert.match((await tab.texts(".toolbar [role=status]"))[0], /^[12] of \d+ shown$/);
  assert.deepEqual(await found("f16"), ["elu", "relu", "silu"]);
  assert.deepEqual(await found("128 f1"), ["elu"]);
  assert.deepEqual(await found("json"), []);

  await found("bf16");
  await page.click("#kernels .more");
  await page.$eval("#kernels tbody tr:nth-child(70)", (row) => row.scrollIntoView());
  const top = (selector: string) => page.$eval(selector, (it) => it.getBoundingClientRect().top);
  assert.equal(Math.round(await top("#kernels thead")), 52);
  await page.keyboard.press("Escape");
  await found("gelu");
  assert.ok(await top("#kernels tbody tr:not([hidden])") > 0);

  await found("silu");
  await page.click("nav a[href='#kernels']");
  await page.goto("about:blank");
  await page.goBack();
  await page.reload();
  assert.deepEqual(await tab.texts("#kernels td:first-child"), ["a/silu/f16/4/tuned"]);
  await found("a");
  await page.emulateMediaType("print");
  assert.equal((await tab.texts("#kernels tbody tr")).length, 103);
  await page.emulateMediaType();
});

pageTest("the summary counts each id once, and verdicts sort by severity", [
  runOf(sample(900, 900)),
  runOf(sample(100, 2000, { status: "fail" })),
], async (tab) => {
  assert.equal((await tab.texts("#summary .value"))[0], "2 of 3");
  await tab.page.click("#matrix th:last-child button");
  assert.deepEqual(await tab.texts("#matrix td:last-child"), [
    "newly failing",
    "2.22× slower",
    "9.00× faster",
  ]);
});

pageTest("a sweep of one parameter names it", [
  runOf([8, 16].map((size) => timedResult(`a/b/f32/4/k@TILE=${size}`, size))),
], async (tab) => {
  assert.deepEqual(await tab.texts("#sweeps th"), ["TILE", "8", "16"]);
});

const OLD_FAULT = "remainder: with a = -77, b = 5, shift = 4 in lane 1 of iteration 1, got 4, " +
  "wanted -2 (6152 wrong in all)";
const peak = (sums: string) =>
  timedResult(`p/matrix/f16/8x8,sums=${sums}/tile`, 9, { rate: { value: 1, unit: "GFLOP/s" } });

pageTest("doubts, checks, old faults, times of day and peaks' names all show", [
  runOf(sample(900, 900, { cache: "cold", timer: "gpu" })),
  runOf(sample(900, 901, { cache: "warm", timer: "host", bytes: 5 })),
  runOf([{ id: "a/b/f32/4/checked", status: "pass" }], { command: "check" }),
  runOf([{ id: "p/integers/i32/32-bit/native", status: "fail", reason: OLD_FAULT }], {
    command: "selftest",
  }),
  runOf([peak("f16"), peak("f32")], { command: "peaks", created: "2026-02-01T10:20:30Z" }),
], async (tab) => {
  assert.match((await tab.texts("#matrix .warning")).join(), /(?=.*cache)(?=.*timer)(?=.*bytes)/);
  assert.ok((await tab.texts("#kernels td")).includes("a/b/f32/4/checked"));
  assert.deepEqual(await tab.texts("#problems h3"), ["Faults of the shader compiler: 1"]);
  assert.ok((await tab.texts("#runs td")).includes("2026-02-01 10:20:30 UTC"));
  assert.equal(new Set(await tab.texts("#peaks td:first-child")).size, 2);
});

function inspected(name: string, calls: number, more: Partial<Result> = {}) {
  return timedResult(`inspect/${name}/main/yours`, 100, { calls, totalNs: 100 * calls, ...more });
}

const COST = { requests: 1000, transactions: 32_000, ideal: 4000 };

pageTest(
  "a program's kernels come by their share, and open to findings and counts on their lines",
  [
    runOf([
      inspected("small", 10),
      inspected("large", 30, {
        code: `fn main() {\r\n  y[i] = x[8 * i];\r\n} // ${HOSTILE}`,
        findings: [{ kind: "uncoalesced", severity: "note", message: "strided", line: 2 }],
        accesses: [{
          line: 2,
          column: 10,
          variable: "x",
          space: "storage",
          access: "load",
          ...COST,
        }],
      }),
      { id: "inspect/faulty/main/yours", status: "fail", calls: 1, reason: "race" },
    ], { command: "inspect", gaps: ["2 render passes were not checked"] }),
  ],
  async (tab) => {
    assert.deepEqual(await tab.texts(".kernel h3"), ["faulty/main", "large/main", "small/main"]);
    assert.deepEqual(await tab.texts(".kernel .share"), ["75%", "25%"]);
    assert.deepEqual(await tab.texts("#programs .warning"), ["2 render passes were not checked"]);
    assert.deepEqual(await tab.texts(".listing"), []);
    await tab.page.click(".kernel:nth-child(2) summary");
    assert.equal((await tab.texts(".listing li > code")).at(-1), `} // ${HOSTILE}`);
    assert.match((await tab.texts(".listing li"))[1], /x\[8 \* i\];32K 8×uncoalesced.*strided$/);
    await tab.page.click(".count");
    assert.match(
      (await tab.texts(".tip"))[0],
      /^1,000 requests cost 32,000 sectors .* ideal is 4,000/,
    );
    await tab.page.click("[type=checkbox]");
    assert.deepEqual(await tab.texts(".kernel h3"), ["faulty/main"]);
    await tab.page.click("[type=checkbox]");
    await tab.page.type("[type=search]", "strided");
    assert.deepEqual(await tab.texts(".kernel h3"), ["large/main"]);
  },
);

function hostileRun(command: string) {
  const part = HOSTILE.replaceAll("/", "");
  const fields = { group: HOSTILE, check: HOSTILE, rate: { value: 1, unit: HOSTILE } };
  const id = (size: number) =>
    `${part}/${part}/${part}/${HOSTILE}${size}/${part}@workgroupSize=64,workgroups=8`;
  const texts = { kind: HOSTILE as "race", message: `${HOSTILE}!`, file: HOSTILE, source: HOSTILE };
  const finding = { ...texts, severity: "error" as const, line: 1 };
  return runOf([
    ...[1, 9].map((it) => timedResult(id(it), 9, { ...fields, bytes: it, workingSetBytes: it })),
    { ...fields, id: id(0), status: "fail", reason: HOSTILE, findings: [finding] },
    ...[1, 9].map((bytes) => timedResult(id(bytes).split("@")[0], 9, { bytes })),
  ], {
    command,
    device: { name: HOSTILE, software: true, runtimeVersion: HOSTILE },
    behaviour: [{ name: HOSTILE, value: HOSTILE }],
  });
}

pageTest(
  "names from files stay text, in charts too",
  ["bench", "sweep", "peaks", "selftest", HOSTILE].map(hostileRun),
  async (tab) => {
    const attribute = (selector: string, name: string) =>
      tab.page.$eval(selector, (it, name) => it.getAttribute(name)!, name);
    assert.deepEqual(await tab.texts("h1"), [HOSTILE]);
    assert.equal(await tab.page.title(), `kgauge: ${HOSTILE}`);
    assert.ok((await attribute("li.chip.fail", "title")).endsWith(HOSTILE));
    assert.ok((await tab.texts("#roofline circle"))[0].includes(HOSTILE));
    assert.ok((await tab.texts(".source"))[0].endsWith(HOSTILE));
    assert.ok((await attribute("#roofline [role=group]", "aria-label")).endsWith(HOSTILE));
  },
);
