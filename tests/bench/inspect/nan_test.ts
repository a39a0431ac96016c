import assert from "node:assert/strict";
import { namesRead } from "../../../wgsl/read/reflect.ts";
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

Deno.test("a NaN is seen in any member of a struct, however long that is", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const types = {
    "y.total": "total: f32, ids: array<u32>",
    "y.first[40]": "first: array<f32, 50>, ids: array<i32, 50>",
    "y.cells[1].at": "count: u32, cells: array<Cell>",
  };
  submit((pass) => {
    for (const [index, [place, members]] of Object.entries(types).entries()) {
      const structs = `struct Cell { ids: array<i32, 40>, at: f32 } struct All { ${members} }`;
      const body = `if i == 0u { ${place} = (x[0] * 2.0) / (x[0] * x[0]); }`;
      const code = shader(structs + X + Y.replace("array<f32>", "All"), body);
      kernel(`k${index}`, code)(pass, [buffer([0]), buffer(Array(100).fill(0))]);
    }
  });
  assert.deepEqual((await finish()).summary, { k0: BLAMED, k1: BLAMED, k2: BLAMED });
});

Deno.test("a NaN in a texture is traced, and a kernel that reads it there is not blamed", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const usage = GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING;
  const view = device.createTexture({ size: [4, 3], format: "rgba16float", usage }).createView();
  const output = "@group(0) @binding(1) var image: texture_storage_2d<rgba16float, write>;";
  const ratio = "vec4(0.0, 0.0, (x[i] * 2.0) / (x[i] * x[i]), 1.0)";
  const draw = kernel("draw", shader(X + output, `textureStore(image, vec2(i, 2u), ${ratio});`));
  const input = "@group(0) @binding(0) var image: texture_2d<f32>;";
  const read = kernel("read", shader(input + Y, "y[i] = textureLoad(image, vec2(i, 2u), 0).z;"));
  submit((pass) => {
    draw(pass, [buffer([1, 1, 1, 0]), view]);
    read(pass, [view, buffer([0, 0, 0, 0])]);
  });
  const { summary, gaps } = await finish();
  assert.deepEqual([summary, gaps], [{ draw: BLAMED, read: "pass" }, undefined]);
});

Deno.test("the error behind a late NaN is reported too", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const [count, root] = [buffer([3, 3, 3, 3]), buffer([0, 0, 0, 0])];
  const down = kernel("down", shader(Y, "y[i] -= 1.0;"));
  const sqrt = kernel("sqrt", shader(X + Y, "y[i] = sqrt(x[i]);"));
  submit((pass) => {
    for (let call = 0; call < 5; call++) {
      down(pass, [undefined, count]);
      sqrt(pass, [count, root]);
    }
  });
  assert.equal(
    (await finish()).summary.sqrt,
    "fail, error undefined-value 2, warning non-finite 2",
  );
});

Deno.test("a NaN is traced after many waits, by when a kernel's outputs are no longer saved", async () => {
  for (const old of [0, NaN]) {
    const { device, buffer, kernel, submit, finish } = await program();
    const [count, y] = [buffer([9, 9, 9, 9]), buffer([0, 0, 0, 0, ...Array(40_000).fill(old)])];
    const down = kernel("down", shader(Y, "y[i] -= 1.0;"));
    const divide = kernel("divide", shader(X + Y, "y[i] = (x[i] * 2.0) / (x[i] * x[i]);"));
    const resources = [[undefined, count], [count, y]];
    for (let call = 0; call < 12; call++) {
      submit((pass) => [down, divide].forEach((it, at) => it(pass, resources[at])));
      await device.queue.onSubmittedWorkDone();
    }
    const { summary, results } = await finish();
    assert.deepEqual(summary, { down: "pass", divide: BLAMED });
    assert.match(results[1].findings![0].message, /^call 9 writes a NaN: .* 0 \/ 0/);
  }
});

Deno.test("a variable that is only stored to is not among the names read", () => {
  const reads = (body: string) => namesRead(shader(X + Y, body)).has("y");
  const stores = ["y[i] = x[i];", "y[arrayLength(&y) - 1u] = 1.0;", "{ let y = 1; _ = y; }"];
  const loads = ["y[i] += 1.0;", "y[i] = y[0];", "y[u32(y[0])] = 1.0;", "let p = &y; p[0] = p[1];"];
  assert.deepEqual([stores.filter(reads), loads.filter(reads)], [[], loads]);
});
