import assert from "node:assert/strict";
import { describeRatio } from "../../../bench/try/ratios.ts";

Deno.test("a verdict's interval is never narrower than two measurements agree", () => {
  const timed = (variant: string, ns: number) =>
    ({ id: `try/k/f32/9/${variant}`, status: "pass", samplesNs: Array(30).fill(ns) }) as const;
  assert.deepEqual([994, 505, 42].map((ns) => describeRatio(timed("b", ns), timed("a", 1000))), [
    "b takes 0.99× (0.98–1.01) the time of a, which is within the noise",
    "b takes 0.51× (0.50–0.52) the time of a",
    "b takes 0.042× (0.041–0.043) the time of a",
  ]);
});
