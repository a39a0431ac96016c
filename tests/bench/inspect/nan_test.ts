import assert from "node:assert/strict";
import { program, shader, X, Y } from "./support.ts";

const BLAMED = "pass, warning non-finite 2";

Deno.test("a NaN made in the 500th call is traced to its line, and those that pass it on are not blamed", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const [count, ratio, copy] = [Array(4).fill(500), [0, 0, 0, 0], [0, 0, 0, 0]].map((it) =>
    buffer(it)
  );
  const down = kernel("down", shader(Y, "y[i] -= 1.0;"));
  const divide = kernel("divide", shader(X + Y, "y[i] = (x[i] * 2.0) / (x[i] * x[i]);"));
  const passOn = kernel("pass-on", shader(X + Y, "y[i] = x[i] + 1.0;"));
  const inPlace = kernel("in-place", shader(Y, "y[i] *= 2.0;"));
  submit((pass) => {
    for (let call = 0; call < 510; call++) {
      down(pass, [undefined, count]);
      divide(pass, [count, ratio]);
      passOn(pass, [ratio, copy]);
      inPlace(pass, [undefined, copy]);
    }
  });
  const { summary, results } = await finish();
  assert.deepEqual(summary, {
    "down": "pass",
    "divide": BLAMED,
    "pass-on": "pass",
    "in-place": "pass",
  });
  assert.match(results[1].findings![0].message, /^call 500 writes a NaN: .* 0 \/ 0/);
});

Deno.test("a kernel that makes a NaN in place is run again on what it found", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const y = buffer([1, 2, 1e10, 4]);
  const square = kernel("square", shader(Y, "y[i] = y[i] * y[i] - y[i] * 2.0;"));
  submit((pass) => {
    for (let call = 0; call < 3; call++) square(pass, [undefined, y]);
  });
  const { summary, results } = await finish({ strict: true });
  assert.deepEqual(summary, { square: "fail, error non-finite 2" });
  assert.match(results[0].findings![0].message, /^call 3 .*invocation 2/);
});

Deno.test("integers, padding and a pool's old NaNs are no NaNs of a kernel's", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const mixed = "struct Cell { id: i32, at: f32 } " + Y.replace("f32", "Cell");
  submit((pass) => {
    kernel("mixed", shader(mixed, "y[i] = Cell(-1, 2.0);"))(pass, [
      undefined,
      buffer(Array(8).fill(0)),
    ]);
    kernel("pool", shader(Y, "y[i] = 2.0;"))(pass, [undefined, buffer(Array(8).fill(NaN))]);
    const divide = kernel("divide", shader(X + mixed, "y[i].at = (x[i] * 2.0) / (x[i] * x[i]);"));
    divide(pass, [buffer([1, 0, 1, 1, NaN]), buffer(Array(8).fill(0))]);
  });
  assert.deepEqual((await finish()).summary, { mixed: "pass", pool: "pass", divide: BLAMED });
});

Deno.test("a NaN that the program uploaded gets a note", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const copy = kernel("copy", shader(X + Y, "y[i] = x[i] + 1.0;"));
  submit((pass) => copy(pass, [buffer([1, NaN, 3, 4]), buffer([0, 0, 0, 0])]));
  assert.deepEqual((await finish()).summary, { copy: "pass, note non-finite undefined" });
});
