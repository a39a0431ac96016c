import assert from "node:assert/strict";
import type { Result, Results } from "../../bench/results/results.ts";
import { renderSideBySide } from "../../tools/output/side_by_side.ts";
import type { Attempt } from "../../tools/session.ts";

function runOf(results: Result[], behaviour: Record<string, string> = {}): Results {
  return {
    schema: 1,
    device: { name: "card", software: false, runtimeVersion: "7" },
    behaviour: Object.entries(behaviour).map(([name, value]) => ({ name, value })),
    results,
  };
}

function textsOf(columns: Attempt[], view = {}) {
  const [table] = renderSideBySide(columns, { ...view, markdown: true }).split("\n\n");
  return table.split("\n").slice(2).map((row) => row.slice(2, -2).split(" | "));
}

Deno.test("results are paired by id, and a time shows its doubts", () => {
  const timed = { id: "a", status: "pass", medianNs: 2000, minNs: 1000 } as const;
  const columns: Attempt[] = [
    { runtime: "deno", run: runOf([timed, { id: "b", status: "pass" }]) },
    {
      runtime: "dawn",
      run: runOf([{ ...timed, id: "c", status: "fail" }, { ...timed, status: "unchecked" }]),
    },
    { runtime: "chrome", error: new Error("it would not compile") },
  ];
  assert.deepEqual(textsOf(columns), [
    ["a", "2.00 µs", "2.00 µs (unchecked)", "error"],
    ["b", "pass", "", "error"],
    ["c", "", "fail", "error"],
  ]);
  assert.equal(textsOf(columns, { timing: "min" })[0][1], "1.00 µs");
});

Deno.test("a shared reason is given once, and behaviour only where it differs", () => {
  const failed: Result = { id: "a", status: "fail", reason: "wrong" };
  const columns: Attempt[] = [
    { runtime: "deno", run: runOf([failed], { fma: "fused", subnormals: "kept", f16: "kept" }) },
    {
      runtime: "dawn",
      run: runOf([failed], { fma: "fused", subnormals: "flushed", f16: "not observed: no f16" }),
    },
    { runtime: "chrome", error: new Error("first line\nsecond line") },
  ];
  assert.deepEqual(textsOf(columns).slice(1), [["subnormals", "kept", "flushed", ""]]);
  const notes = renderSideBySide(columns, {}).split("\n\n")[1].split("\n");
  assert.equal(notes[0], "on deno, dawn, a: wrong");
  assert.match(notes[1], /^deno 7: card.*0 passed, 1 failed$/);
  assert.equal(notes[3], "chrome: first line");
});
