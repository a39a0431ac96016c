import assert from "node:assert/strict";
import { membersUsed, replaceCalls } from "../../../wgsl/read/uses.ts";

Deno.test("calls are replaced at any depth, but not in comments or longer names", () => {
  const code = "f(min((a + b) * (c - 1), f(0))) + of(1) // f(2)";
  const replaced = replaceCalls(code, "f", (index) => `x[${index}]`);
  assert.equal(replaced, "x[min((a + b) * (c - 1), x[0])] + of(1) // f(2)");
});

Deno.test("members are found in code alone", () => {
  assert.deepEqual(membersUsed("p.a + up.b + p . c // p.d", "p"), ["a", "c"]);
});
