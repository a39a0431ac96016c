import assert from "node:assert/strict";
import { compare } from "../../references/comparisons.ts";

const tensor = (shape: number[], ...values: (number | bigint)[]) => ({ shape, values });

Deno.test("comparison references follow IEEE 754, and are exact on bigints", () => {
  const a = tensor([6], NaN, -0, 1e-40, -1, 2n ** 53n + 1n, 7n);
  const b = tensor([6], NaN, 0, 0, 1, 2n ** 53n, 7n);
  const want = {
    eq: "010001",
    ne: "101110",
    lt: "000100",
    le: "010101",
    gt: "001010",
    ge: "011011",
  };
  for (const [operation, bits] of Object.entries(want)) {
    assert.equal(compare(operation as keyof typeof want, a, b).join(""), bits, operation);
  }
});

Deno.test("comparison references broadcast from either side", () => {
  const [column, row, scalar] = [tensor([2, 1], 1, 2), tensor([3], 1, 2, 3), tensor([], 2)];
  assert.equal(compare("lt", column, row).join(""), "011001");
  assert.equal(compare("lt", row, column).join(""), "000100");
  assert.equal(compare("lt", scalar, row).join(""), "001");
  assert.equal(compare("eq", scalar, scalar).join(""), "1");
  assert.equal(compare("eq", column, tensor([0])).length, 0);
});
