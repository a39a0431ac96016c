import assert from "node:assert/strict";
import { type Access, compareRuns, type Result, type Results } from "../../../bench/results/mod.ts";
import { comparisonMarkdown, comparisonText } from "../../../tools/compare/render_comparison.ts";

function counted(sectors: number, passes = 0, ideal = passes): Partial<Result> {
  const at = { line: 1, column: 1, variable: "x", access: "load", requests: 1 } as const;
  const accesses: Access[] = [
    { ...at, space: "storage", transactions: sectors, ideal: 1 },
    { ...at, space: "workgroup", transactions: passes, ideal },
  ];
  return { accesses };
}

function runOf(results: Partial<Result>[], medianNs: number): Results {
  return {
    schema: 1,
    device: { name: `card of ${medianNs}`, software: false },
    results: results.map((it, i) => (
      { id: `k${i}`, status: "pass", medianNs, samplesNs: Array(9).fill(medianNs), ...it }
    )),
  };
}

/** The new run is ten times as slow, which must not matter. */
function compare(old: Partial<Result>[], now: Partial<Result>[], options = {}) {
  return compareRuns(runOf(old, 1), runOf(now, 10), { threshold: 0.05, counts: true, ...options });
}

Deno.test("--counts fails on more sectors or more conflicts, and on nothing else", () => {
  const cases = [
    [counted(1000), counted(1040), "same"],
    [counted(1000), counted(1060), "more traffic"],
    [counted(0), counted(8), "more traffic"],
    [counted(1000, 250), counted(1000, 4000, 250), "more traffic"],
    [counted(1000, 250), counted(500, 4000, 250), "more traffic"],
    [counted(1000, 4000, 250), counted(1000, 250), "less traffic"],
    [counted(1000, 250), counted(1000, 9000), "same"],
    // From a naive kernel to a tiled one, with conflicts or without.
    [counted(4500), counted(1000, 9000), "less traffic"],
    [counted(4500), counted(1000, 4000, 250), "less traffic"],
    [counted(1000), counted(1000, 4000, 250), "more traffic"],
    [counted(1000), { status: "fail" }, "newly failing"],
  ] as const;
  for (const [old, now, wanted] of cases) {
    const { rows: [{ verdict }], regressed, warnings } = compare([old], [now], { strict: true });
    assert.deepEqual([verdict, regressed, warnings], [wanted, /more|failing/.test(wanted), []]);
  }
  assert.equal(compare([counted(1000)], [counted(1060)], { threshold: 0.1 }).regressed, false);
});

Deno.test("--counts says what grew", () => {
  const comparison = compare([counted(1000, 250)], [counted(2000, 500, 250)]);
  for (const text of [comparisonText(comparison), comparisonMarkdown(comparison)]) {
    assert.match(text, /1000 → 2000 .* 0 → 250 .*sectors grew by 100.0%, and excess bank passes/);
  }
});

Deno.test("--counts cannot pass for want of counts", () => {
  assert.throws(() => compare([counted(1)], [{}]), /second file has no counts; .*--explain/);
  const [old, now] = [[counted(1), counted(1)], [counted(1), {}]];
  assert.deepEqual(compare(old, now).gaps, ["1 not counted"]);
  assert.equal(compare(old, now, { strict: true }).regressed, true);
  const modelled = (lanes: number) =>
    ({ ...counted(1), counts: { model: { lanes, banks: 32 } } }) as Partial<Result>;
  assert.throws(() => compare([modelled(32)], [modelled(64)]), /for 32 lanes .* for 64 lanes/);
});

Deno.test("--counts judges an unchecked result, and misses only its answers", () => {
  const unchecked = (sectors: number) => ({ ...counted(sectors), status: "unchecked" as const });
  const cases = [
    [unchecked(1000), unchecked(2000), "more traffic", ["1 unchecked, except in counts"]],
    [unchecked(1000), unchecked(1000), "same", ["1 unchecked, except in counts"]],
    [counted(1000), unchecked(1000), "same", ["1 now unchecked"]],
    [unchecked(1000), counted(1000), "same", []],
  ] as const;
  for (const [old, now, wanted, missed] of cases) {
    const { rows: [{ verdict }], gaps, regressed } = compare([old], [now], { strict: true });
    assert.deepEqual([verdict, gaps, regressed], [wanted, missed, missed.length > 0]);
  }
});
