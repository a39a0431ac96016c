import assert from "node:assert/strict";
import type { Result, Results } from "../../bench/harness/mod.ts";
import { applyFilters } from "../../bench/results/filters.ts";
import { ratesOf } from "../../bench/results/rates.ts";
import { parseShape } from "../../tools/flags.ts";
import { csvOf, toCsv } from "../../tools/output/csv.ts";
import { renderRun } from "../../tools/output/emit_results.ts";
import { heatmaps } from "../../tools/output/heatmap.ts";
import { notesOf, resultsTable } from "../../tools/output/results_table.ts";
import { renderParts, toMarkdown, toText } from "../../tools/output/text_table.ts";
import { formatBytes, formatTime } from "../../bench/results/units.ts";
import { compareRuns } from "../../bench/results/compare/compare_runs.ts";
import {
  comparisonJson,
  comparisonMarkdown,
  comparisonText,
} from "../../tools/compare/render_comparison.ts";
import { describeFindings } from "../../tools/output/findings.ts";
import { printable } from "../../tools/output/printable.ts";
import { reportFile } from "../../tools/report/html/report_file.ts";
import { buildReport } from "../../tools/report/model.ts";
import { reportText } from "../../tools/report/render_text.ts";
import { kgauge } from "../support/cli.ts";

const TIMED: Result = {
  id: "a/b/f32/c/d",
  status: "pass",
  medianNs: 50_000,
  minNs: 40_000,
  noise: 0.012,
  bytes: 100e6,
  flops: 25e6,
};

const RUN: Results = {
  schema: 1,
  device: { name: "Card", software: false },
  roofs: { copyBytesPerSecond: 2500e9 },
  results: [TIMED],
};

Deno.test("rates come from the median, or from the minimum on request", () => {
  const cells = (timing?: "best" | "min") => resultsTable(RUN, { timing }).rows[0].slice(2);
  assert.deepEqual(cells(), ["50.0 µs", "40.0 µs", "1.2%", "2000", "500", "80%"]);
  assert.deepEqual(cells("best"), ["50.0 µs", "40.0 µs", "1.2%", "2500", "625", "100%"]);
  assert.deepEqual(cells("min"), cells("best"));
});

Deno.test("notes flag noise, drift, host timing and sampled verification", () => {
  assert.equal(notesOf({ ...TIMED, drift: 0.01, timer: "gpu" }), "");
  assert.equal(
    notesOf({ ...TIMED, noisy: true, drift: 0.2, timer: "host", sampled: { rows: 8, of: 64 } }),
    "noisy, drift +20%, host-timed, verified on 8 of 64 rows",
  );
});

Deno.test("units change where the digits would run out", () => {
  assert.deepEqual([999, 999.6, 46_100, 2.5e9].map(formatTime), [
    "999 ns",
    "1.00 µs",
    "46.1 µs",
    "2.50 s",
  ]);
  assert.deepEqual([0, 999, 2 ** 27].map(formatBytes), ["0 B", "999 B", "128 MiB"]);
});

Deno.test("CSV quotes what it must, and defuses formulas but not numbers", () => {
  assert.equal(
    toCsv([["4x4,slope=0.1", 'a "b"', "one\ntwo", undefined], ["=1+1", "@x", "-a,b", -0.5, false]]),
    `"4x4,slope=0.1","a ""b""","one\ntwo",\n'=1+1,'@x,"'-a,b",-0.5,false`,
  );
});

Deno.test("users' text stays text in Markdown and in a terminal", () => {
  const table = {
    columns: [{ title: "id" }, { title: "n", numeric: true }],
    rows: [["a|b <i>*c*\n[d](e)", "1"], ["\x1b[2J", "22"]],
  };
  assert.deepEqual(toMarkdown(table).split("\n"), [
    "| id | n |",
    "| --- | --: |",
    String.raw`| a\|b \<i\>\*c\* \[d\](e) | 1 |`,
    String.raw`| \\x1b\[2J | 22 |`,
  ]);
  assert.match(toText(table), /^\\x1b\[2J +22$/m);

  const run: Results = { ...RUN, results: [{ id: "a_b", status: "fail", reason: "x\n# y" }] };
  const around = (reason: string) =>
    `Card, copy 2500 GB/s\n\nview\n\n- ${reason}\n\n0 passed, 1 failed`;
  assert.equal(renderRun(run, {}, ["view"]), around("a_b: x\n  # y"));
  assert.equal(renderRun(run, { markdown: true }, ["view"]), around(String.raw`a\_b: x \# y`));
});

Deno.test("--markdown and --csv keep an id with a comma whole", async () => {
  const printed = async (flag: string) =>
    (await kgauge(["check", "3x1,slope", "--kernel=tuned", flag])).stdout;
  const id = "activations/leaky-relu/f32/3x1,slope=0.05/tuned";
  assert.ok((await printed("--markdown")).includes(`--: |\n| ${id} | pass |`));
  assert.ok((await printed("--csv")).split("\n")[1].startsWith(`"${id}",pass,`));
});

Deno.test("filters are plain substrings, and a miss suggests the nearest ids", () => {
  const items = ["a/relu/f32", "a/gelu/f16", "a/gelu/f32", "m/gemm/f32"].map((id) => ({ id }));
  assert.deepEqual(applyFilters(items, ["gemm", "f16", "gelu/f1"]), [items[1], items[3]]);
  assert.deepEqual(applyFilters(items, []), items);
  const nearest = { "gleu/f32": "a/gelu/f32", "GEMM": "m/gemm/f32", "r.lu": "a/relu/f32" };
  for (const [filter, id] of Object.entries(nearest)) {
    const message = new RegExp(`^no id contains "${filter}". The nearest are:\n  ${id}\n`);
    assert.throws(() => applyFilters(items, ["relu", filter]), { name: "InputError", message });
  }
});

Deno.test("shapes are read as people write them", () => {
  for (const text of ["3x4", "3X4", "3×4", "3, 4"]) assert.deepEqual(parseShape(text), [3, 4]);
  for (const text of ["", "3x", "0", "1.5", "-2", "1e3", "1x1x1x1x1x1x1x1x1"]) {
    assert.throws(() => parseShape(text), /positive sizes/);
  }
});

Deno.test("a table aligns wide characters, and takes 100,000 rows", () => {
  const columns = [{ title: "id" }, { title: "n", numeric: true }];
  assert.equal(
    toText({ columns, rows: [["行列", "1"], ["µs", "22"]] }),
    "id     n\n行列   1\nµs    22",
  );
  const rows = Array.from({ length: 100_000 }, (_, at) => ["a", String(at)]);
  assert.ok(toText({ columns, rows }).endsWith("\na   99999"));
});

Deno.test("nothing is claimed that was not measured", () => {
  const result: Result = { ...TIMED, flops: 0, noise: 0, samplesNs: [50_000], cache: "warm" };
  const run = { ...RUN, roofs: { ...RUN.roofs!, flopsPerSecond: 1e12 }, results: [result] };
  const { columns, rows } = resultsTable(run);
  assert.equal(columns.map(({ title }) => title).join(), "id,status,median,min,GB/s,of copy,notes");
  assert.equal(rows[0].at(-1), "warm");
  assert.match(csvOf([run], {}), /,pass,50000,40000,,,/);
});

Deno.test("a finding is shown once, at its place, in every format", () => {
  const resultAt = (size: number): Result => ({
    id: `size ${size}`,
    status: "fail",
    sanitized: { workgroups: 3, of: size },
    findings: [{
      ...{ kind: "race", severity: "error", message: `t[${size}] has two writers` },
      ...{ file: "a.wgsl", line: 12, column: 9, source: "\tlet v = t[i]; // ```\x1b" },
    }],
  });
  const run = { ...RUN, results: [resultAt(3), resultAt(64)] };
  const finding = [
    "a.wgsl:12:9: error: race: t[3] has two writers",
    "  12 |   let v = t[i]; // ```\\x1b",
    "     |          ^",
  ].join("\n");
  const text = renderRun(run, {});
  assert.ok(text.includes(`\n\n${finding}\n  in size 3 and 1 more\n\n0 passed`), text);
  assert.match(text, /race, sanitized\n.*race, sanitized 3 of 64 workgroups\n/);
  assert.ok(renderRun(run, { markdown: true }).includes(`\n\`\`\`\`text\n${finding}\n`));
  assert.ok(csvOf([run], {}).includes(`,sanitized,"${finding}"\n`));
  const sanitized = { workgroups: 0, of: 8, reason: "it uses a texture" };
  assert.equal(notesOf({ ...TIMED, sanitized }), "unsanitized: it uses a texture");
});

Deno.test("a heatmap has a best point only where it stands clear of the noise", () => {
  const mapOf = (noise: number, samplesNs = [1, 1]) =>
    renderParts(heatmaps([
      ...[["16,B=cover", 100], ["16,B=8", 110], ["4,B=8", 300]].map(([point, medianNs]) => (
        { id: `case/k@A=${point}`, status: "pass", medianNs, noise, samplesNs } as Result
      )),
      { id: "case/k@A=4,B=cover", status: "fail" },
      TIMED,
    ]));
  assert.deepEqual(mapOf(0.01).split("\n").slice(0, 5), [
    "case/k",
    "A \\ B         8      cover",
    "    4  300 ns ░       fail",
    "   16  110 ns ▓  *100 ns █",
    "best: A=16,B=cover, 100 ns",
  ]);
  assert.match(
    mapOf(0.1),
    / {2}100 ns █\nleast time: A=16,B=cover, 100 ns; 1 more within the noise/,
  );
  assert.match(mapOf(0, [1]), / {2}100 ns █\nleast time: .*; the noise was not measured/);
});

Deno.test("subgroup matrices stand under their own roof, or under none", () => {
  const result = { ...TIMED, bytes: 1, flops: 1e9, matrices: true as const };
  const roofs = { copyBytesPerSecond: 1e12, flopsPerSecond: 10e12 };
  assert.equal(ratesOf(result, { roofs }).roofShare, undefined);
  assert.equal(
    ratesOf(result, { roofs: { ...roofs, matrixFlopsPerSecond: 80e12 } }).roofShare,
    0.25,
  );
});

Deno.test("warnings, notes and excused misses show in every format, and only the first two mark", () => {
  const found = (severity: "warning" | "note"): Partial<Result> => (
    { findings: [{ kind: "special-input", severity, message: "the message" }] }
  );
  const formats = (more: Partial<Result>) => {
    const result = { ...TIMED, samplesNs: [50_000], ...more };
    const run = { ...RUN, results: [result] };
    const comparison = compareRuns(RUN, run, { threshold: 0.05 });
    const report = buildReport([{ file: "a", runs: [run] }]);
    return {
      data: [csvOf([run], {}), comparisonJson(comparison)],
      views: [
        ...[false, true].flatMap((
          markdown,
        ) => [renderRun(run, { markdown }), reportText(report, markdown)]),
        comparisonText(comparison),
        comparisonMarkdown(comparison),
        reportFile(report).split("<script")[0],
      ],
    };
  };
  const cases = [[found("warning"), true], [{ excused: ["the message"] }, true], [
    found("note"),
    false,
  ]] as const;
  for (const [more, isMarked] of cases) {
    const { data, views } = formats(more as Partial<Result>);
    for (const text of [...data, ...views]) assert.match(text, /the message/);
    for (const text of views) {
      assert.equal(/(pass|µs|<\/small>) ⚠/.test(text), isMarked, text);
      assert.equal(/with warnings/.test(text), isMarked, text);
    }
  }
  const swept = { ...TIMED, id: "case/k@TILE=8", ...found("warning") };
  assert.match(renderParts(heatmaps([swept])), /^TILE +8\ntime +\*50.0 µs ⚠/m);
});

Deno.test("the races on one line are one finding, with a caret for each", () => {
  const race = {
    kind: "race",
    severity: "error",
    file: "k",
    line: 1,
    source: "a[i] * b[i]",
  } as const;
  const findings = [{ ...race, column: 1, message: "a" }, { ...race, column: 8, message: "b" }];
  assert.deepEqual(describeFindings([{ ...TIMED, findings }], { withIds: false }), [
    "k:1:1: error: race: a\n  1 | a[i] * b[i]\n    | ^      ^",
  ]);
});

Deno.test("cleaned text cannot drive a terminal, and cleaned JSON keeps its value", () => {
  const text = "a\tb\n\x1b[2J\r\x7f\x9b\u202e";
  assert.equal(printable(text), "a\tb\n\\x1b[2J\\x0d\\u007f\\u009b\\u202e");
  assert.equal(JSON.parse(printable(JSON.stringify(text))), text);
});
