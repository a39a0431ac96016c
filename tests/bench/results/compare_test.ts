import assert from "node:assert/strict";
import * as fc from "fast-check";
import type { Result, Results } from "../../../bench/results/results.ts";
import { compareRuns, isRegression } from "../../../bench/results/compare/compare_runs.ts";
import { mannWhitneyP } from "../../../bench/results/compare/judge_times.ts";
import { runOf, timedResult } from "../../fixtures/results/runs.ts";

const ID = "a/b/f32/4x4/tuned";
const OPTIONS = { threshold: 0.05 };

const at = (ns: number, more: Partial<Result> = {}, spread?: number) =>
  timedResult(ID, ns, more, spread);

function rowOf(before?: Result, after?: Result) {
  return compareRuns(runOf(before ? [before] : []), runOf(after ? [after] : []), OPTIONS).rows[0];
}

Deno.test("p-values match SciPy's asymptotic mannwhitneyu, ties included", () => {
  const known: [number[], number[], number][] = [
    [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], 0.01218578],
    [[19, 22, 16, 29, 24], [20, 11, 17, 12], 0.11134689],
    [[1, 2, 2, 3, 3, 3, 4], [3, 3, 4, 4, 5, 6], 0.03183708],
    [[5, 5, 5, 5, 5, 5], [7, 7, 7, 7, 7, 7], 0.00126194],
  ];
  for (const [left, right, p] of known) assert.ok(Math.abs(mannWhitneyP(left, right) - p) < 1e-6);
  assert.equal(mannWhitneyP([5, 5], [5, 5, 5]), 1);
});

Deno.test("a clean change counts only past the threshold", () => {
  const verdicts = [900, 960, 1000, 1050, 1060].map((ns) => rowOf(at(1000), at(ns)).verdict);
  assert.deepEqual(verdicts, ["faster", "same", "same", "same", "slower"]);
});

Deno.test("a change that chance or the machine could explain is inconclusive", () => {
  const doubts: [Result, Result, RegExp][] = [
    [at(1000, { samplesNs: [1000] }), at(2000, { samplesNs: [2000] }), /too few samples/],
    [at(1000, { samplesNs: undefined }), at(2000), /too few samples/],
    [at(1000, {}, 0.9), at(1100, {}, 0.9), /overlap/],
    [at(1000, { controlNs: 50 }), at(1200, { controlNs: 59 }), /control kernel moved 18.0%/],
    [at(1000), at(1200, { drift: 0.18 }), /control kernel moved 18.0%/],
    [at(1000, { noise: 0.025 }), at(1060, { noise: 0.025 }), /noise of 3.5%/],
    [at(1000), at(1100, { noise: 0.04, noisy: true }), /noise of 4.0%/],
    [at(1000, {}, 0.1), at(1200, {}, 0.1), /noise of 10.5%/],
  ];
  for (const [before, after, reason] of doubts) {
    const row = rowOf(before, after);
    assert.equal(row.verdict, "inconclusive");
    assert.match(row.reason!, reason);
    assert.ok(!isRegression(row));
  }
});

Deno.test("a large slowdown shows through noise and drift", () => {
  const before = at(1000, { controlNs: 50 }, 0.1);
  assert.equal(rowOf(before, at(2000, { controlNs: 59 }, 0.1)).verdict, "slower");
});

Deno.test("control times from different devices are not compared", () => {
  const other = runOf([at(1200, { controlNs: 500 })], { device: { name: "B", software: false } });
  const { rows, warnings } = compareRuns(runOf([at(1000, { controlNs: 50 })]), other, OPTIONS);
  assert.equal(rows[0].verdict, "slower");
  assert.deepEqual(warnings, ["the devices differ: Test device against B"]);
});

Deno.test("only verified results have a ratio, and only new failures regress", () => {
  const as = (status?: Result["status"], ns = 1000) => status && at(ns, { status });
  const outcomes: [Result["status"] | undefined, Result["status"] | undefined, string][] = [
    ["pass", "fail", "newly failing"],
    ["bypassed", "fail", "newly failing"],
    [undefined, "fail", "newly failing"],
    ["fail", "fail", "still failing"],
    ["fail", "pass", "fixed"],
    ["fail", "unchecked", "not timed"],
    ["pass", "unchecked", "not timed"],
    ["unchecked", "pass", "not timed"],
    ["pass", "bypassed", "not timed"],
    [undefined, "pass", "added"],
    ["pass", undefined, "removed"],
  ];
  for (const [before, after, verdict] of outcomes) {
    const row = rowOf(as(before), as(after, 9000));
    assert.deepEqual([row.verdict, row.ratio], [verdict, undefined]);
    assert.equal(isRegression(row), verdict === "newly failing");
  }
});

Deno.test("warm against cold, and an interrupted run, get warnings", () => {
  const after = runOf([at(1000, { cache: "warm" })], { interrupted: true });
  assert.deepEqual(compareRuns(runOf([at(1000, { cache: "cold" })]), after, OPTIONS).warnings, [
    "the second run was interrupted",
    "the cache state differs in 1 of the cases: cold against warm",
  ]);
});

Deno.test("swapping the runs swaps slower and faster, and nothing else", () => {
  const result = fc.tuple(fc.integer({ min: 900, max: 1500 }), fc.nat(99), fc.nat(9))
    .map(([ns, spread, control]) => at(ns, { controlNs: 101 + control }, spread / 1000));
  fc.assert(
    fc.property(result, result, (left, right) => {
      const { verdict } = rowOf(left, right);
      const mirrored = { slower: "faster", faster: "slower" }[verdict as string] ?? verdict;
      assert.equal(rowOf(right, left).verdict, mirrored);
    }),
    { seed: 1 },
  );
});

Deno.test("a strict comparison fails wherever a slower or wrong result could hide", () => {
  const kept = timedResult("a/kept/f32/1/tuned", 1000);
  const run = (result?: Result, more = {}) => runOf(result ? [kept, result] : [kept], more);
  const on = (runtime: string) => run(at(1000), { device: { ...run().device, runtime } });
  const unchecked = at(1000, { status: "unchecked" });
  const once = (ns: number) => at(ns, { samplesNs: [ns] });
  const outcomes: [Results | Results[], Results | Results[], string?][] = [
    [run(undefined, { interrupted: true }), run(at(9000)), "the rest of the interrupted old run"],
    [run(unchecked), run(at(9000)), "1 unchecked before"],
    [run(unchecked), run(unchecked), "1 unchecked"],
    [run(), run(unchecked), "1 unchecked"],
    [run({ id: ID, status: "pass" }), run(at(9000)), "1 not timed before"],
    [run(once(1000)), run(once(9000)), "1 slower on too few samples"],
    [
      [on("deno")],
      [on("deno"), on("chrome")],
      "anything on chrome, as no id is verified in both files",
    ],
    [run(once(9000)), run(once(1000))],
    [run({ id: ID, status: "bypassed" }), run(at(1000))],
    [run({ id: ID, status: "bypassed" }), run({ id: ID, status: "bypassed" })],
    [run({ id: ID, status: "fail" }), run(at(1000))],
  ];
  for (const [before, after, gap] of outcomes) {
    const { gaps, regressed } = compareRuns(before, after, { ...OPTIONS, strict: true });
    assert.deepEqual([gaps, regressed], gap ? [[gap], true] : [[], false]);
    assert.ok(!compareRuns(before, after, OPTIONS).regressed);
  }
});
